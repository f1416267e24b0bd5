/** Turns a journal into the lines of a recording, however much of it is damaged. */

import { releaseMemory } from "../../git/objects/memory";
import type { ObjectStore } from "../../git/objects/store";
import { asUserError, unlessDamaged } from "../base/errors";
import type { Event } from "../model/events";
import { commitsIn } from "../model/events";
import {
  parseEvent,
  RECORDING_FORMAT,
  type RecordingHeader,
  type StoredEvent,
  type StoredFingerprint,
  type StoredLoss,
} from "../model/recording-format";
import { type JournalCommit, walkJournal } from "../store/journal-events";
import { readTranscriptAt } from "../store/turn-commit";

const COMMITS_PER_RELEASE = 500;
const EVENTS_PER_RELEASE = 2000;

interface ReadEvent {
  stored: StoredEvent | StoredLoss;
  /** Undefined if this version cannot read it. */
  event?: Event;
}

/** A journal, and the session that it is taken for if its first event is lost. */
export interface JournalTip {
  id?: string;
  tip: string;
}

function lossOf(what: string, error: unknown): ReadEvent {
  const known = asUserError(error);
  if (known?.code !== "damaged") throw error;
  return { stored: { kind: "lost", problem: `${what} cannot be read. ${known.message}` } };
}

function eventsIn({ type, events }: JournalCommit): ReadEvent[] {
  try {
    return events().map(({ type: kind, at, ...data }) => ({
      stored: { at, kind, turn: null, data },
      event: parseEvent({ at, kind, data }).data,
    }));
  } catch (error) {
    return [lossOf(`the events up to ${type}`, error)];
  }
}

/** Oldest first, and as far back as the commits go. */
function readAllEvents(objects: ObjectStore, tip: string): { entries: ReadEvent[]; seal?: string } {
  const commits: ReadEvent[][] = [];
  let seal: string | undefined;
  try {
    for (const commit of walkJournal(objects, tip)) {
      if (commits.length === 0) seal = commit.seal;
      if (commits.push(eventsIn(commit)) % COMMITS_PER_RELEASE === 0) releaseMemory(objects);
    }
  } catch (error) {
    commits.push([lossOf("the journal up to here", error)]);
  }
  return { entries: commits.reverse().flat(), seal };
}

function headerOf(entries: readonly ReadEvent[], id = ""): RecordingHeader {
  const events = entries.flatMap(({ event }) => event ?? []);
  const started = events.find((event) => event.type === "session_started");
  const inherited = events.find((event) => event.type === "history_inherited")?.turns ?? [];
  const results = events.flatMap((event): { model?: string }[] => {
    if (event.type === "turns_imported") return event.turns;
    return "model" in event ? [event] : [];
  });
  return {
    kind: "header",
    format: RECORDING_FORMAT,
    session: started?.id ?? id,
    startedAt: started?.at ?? 0,
    model: results.find(({ model }) => model)?.model,
    history: {
      project: inherited.at(-1)?.projectAfter ?? events.find((event) => event.type === "turn_begun")?.turn.project,
      parent: started?.parent && { session: started.parent.session, atTurn: started.parent.atTurn },
      origin: started?.origin,
      turns: inherited.map(({ number, turnId, preview }) => ({ number, turnId, preview })),
    },
  };
}

/** A conversation that is lost is left out: a damaged session is just what a bug report is for. */
function conversationsOf(objects: ObjectStore, event: Event | undefined): StoredEvent["conversations"] {
  const spans = event ? commitsIn(event).spans : [];
  const found = spans.flatMap(({ commit }) => {
    const transcript = unlessDamaged(() => readTranscriptAt(objects, commit));
    return transcript ? [[commit, transcript] as const] : [];
  });
  return found.length > 0 ? Object.fromEntries(found) : undefined;
}

/** The recording of a journal. `about` is what only this machine can add to the header. */
export function* storedLines(
  objects: ObjectStore,
  { id, tip }: JournalTip,
  about: Pick<RecordingHeader, "version" | "directory" | "config"> = {},
): Generator<RecordingHeader | StoredEvent | StoredLoss | StoredFingerprint> {
  const { entries, seal } = readAllEvents(objects, tip);
  yield { ...headerOf(entries, id), ...about };
  let begun: number | undefined;
  for (const [position, { stored, event }] of entries.entries()) {
    if ((position + 1) % EVENTS_PER_RELEASE === 0) releaseMemory(objects);
    if (event?.type === "turn_begun") begun = event.turn.number;
    const isOfRunningTurn = ["turn_begun", "tool_stepped", "turn_ended"].includes(stored.kind);
    const namedTurn = event && "number" in event ? event.number : undefined;
    const turn = (isOfRunningTurn ? begun : namedTurn) ?? null;
    yield "data" in stored ? { ...stored, turn, conversations: conversationsOf(objects, event) } : stored;
  }
  yield { kind: "fingerprint", sha256: seal ?? null };
}
