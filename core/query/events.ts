/** A session's event log, a page at a time. */

import { type Batch, EventLog } from "../store/event-log";
import { Journal } from "../store/journal";
import type { AnyEvent } from "../store/journal-commit";

export const DEFAULT_EVENTS = 200;
export const MAX_EVENTS = 1000;

/** Any other event that belongs to a turn has that turn's `number`. */
const OF_RUNNING_TURN = ["turn_begun", "tool_stepped", "turn_ended"];

/** The event as it is stored, with its place in the log. */
export type LoggedEvent = AnyEvent & {
  /** From 1 up, counting the events that a page leaves out. */
  seq: number;
  /** The turn that it belongs to. */
  turnNumber?: number;
  /** True or absent. That turn is undone now. */
  undone?: boolean;
};

/** What `session events` prints with `--json`. */
export interface EventsJson {
  session: string;
  /** Oldest first. */
  events: LoggedEvent[];
  /** Null on an empty page. */
  firstSeq: number | null;
  lastSeq: number | null;
  /** There are further events in the direction of the paging: older ones, or with `after` newer ones. */
  more: boolean;
  sessionLastSeq: number;
}

export interface EventsRequest {
  limit?: number;
  before?: number;
  after?: number;
  withUndone?: boolean;
}

/** A commit holds the events of at most one turn. The state after them has that turn running, or as its newest. */
function turnOfCommit({ repository, id }: Journal, commit: string): number {
  const { running, last } = new Journal(repository, id, commit).state;
  return running?.number ?? last;
}

function numbered(journal: Journal, { commit, last, events }: Batch): LoggedEvent[] {
  const isOfRunningTurn = ({ type }: AnyEvent) => OF_RUNNING_TURN.includes(type);
  const running = events.some(isOfRunningTurn) ? turnOfCommit(journal, commit) : undefined;
  return events.map((event, position) => {
    const named = typeof event.number === "number" ? event.number : undefined;
    const turnNumber = isOfRunningTurn(event) ? running : named;
    const undone = (turnNumber !== undefined && journal.turn(turnNumber)?.undone) || undefined;
    return { seq: last - events.length + position + 1, turnNumber, undone, ...event };
  });
}

/** Newest first. */
function* eventsBackFrom(journal: Journal, log: EventLog, from: number): Generator<LoggedEvent> {
  if (from < 1) return;
  for (const batch of log.batchesBackFrom(from))
    yield* numbered(journal, batch)
      .filter(({ seq }) => seq <= from)
      .reverse();
}

/** Oldest first. The log can only be read backward, so this reads a `stretch` of it at a time. */
function* eventsAfter(journal: Journal, log: EventLog, after: number, stretch: number): Generator<LoggedEvent> {
  const total = journal.state.events;
  for (let done = after; done < total; done += stretch) {
    const end = Math.min(done + stretch, total);
    yield* eventsBackFrom(journal, log, end)
      .take(end - done)
      .toArray()
      .reverse();
  }
}

export function queryEvents(journal: Journal, request: EventsRequest = {}): EventsJson {
  const { limit = DEFAULT_EVENTS, before = Number.POSITIVE_INFINITY, after, withUndone } = request;
  const log = new EventLog(journal);
  const sessionLastSeq = journal.state.events;
  const inOrder =
    after === undefined
      ? eventsBackFrom(journal, log, Math.min(before - 1, sessionLastSeq))
      : eventsAfter(journal, log, after, Math.max(limit + 1, DEFAULT_EVENTS));
  const found = inOrder
    .filter(({ undone }) => withUndone || !undone)
    .take(limit + 1)
    .toArray();
  const events = found.slice(0, limit).sort((a, b) => a.seq - b.seq);
  return {
    session: journal.id,
    events,
    firstSeq: events[0]?.seq ?? null,
    lastSeq: events.at(-1)?.seq ?? null,
    more: found.length > limit,
    sessionLastSeq,
  };
}
