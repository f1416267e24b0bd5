import { unlessDamaged, unlessUserError } from "../base/errors";
import type { Progress } from "../base/progress";
import { type CommitMark, commitMarks } from "../changes/committed";
import type { Totals } from "../changes/diff";
import { patchesOfTurn, totalsOf } from "../changes/diff";
import { type ProtectedChangeJson, protectedChangesJson } from "../changes/protected";
import { cachedEntries, type TimelineEntry } from "../index/timelines";
import type { RunningTurn, TurnRecord } from "../model/state";
import { titleOf } from "../model/state";
import { findTurn, turnsBetween } from "../store/find-turn";
import type { Journal } from "../store/journal";
import type { TurnJson } from "./turn-json";
import { turnJson } from "./turn-json";

export const DEFAULT_PAGE = 50;

/** Up to this many turns, reading them from git is faster than opening the cache. */
const MAX_UNCACHED = 10;

export interface TimelineRange {
  limit?: number;
  before?: string;
  after?: string;
}

/** A turn whose files cannot be read has no totals. */
export type TimelineTurn = TurnJson &
  (Totals | { files?: undefined }) &
  CommitMark & { protected?: ProtectedChangeJson[] };

export interface TimelineJson {
  session: string;
  title: string;
  /** Oldest first. */
  turns: TimelineTurn[];
  /** The range has more turns: older ones, or with `after` newer ones. */
  more: boolean;
  running?: Pick<RunningTurn, "number" | "turnId" | "at" | "preview">;
}

function entryOf({ repository }: Journal, turn: TurnRecord): TimelineEntry {
  const patches = unlessDamaged(() => patchesOfTurn(repository.objects, turn));
  return patches ? { turn, totals: totalsOf(patches) } : { turn };
}

/** The newest `limit` turns of the range, or with `after` the oldest. */
function entriesIn(
  journal: Journal,
  { limit = DEFAULT_PAGE, before, after }: TimelineRange,
  progress?: Progress,
): { entries: TimelineEntry[]; more: boolean } {
  const first = after === undefined ? 1 : findTurn(journal, after).number + 1;
  const last = (before === undefined ? journal.state.nextNumber : findTurn(journal, before).number) - 1;
  if (first > last) return { entries: [], more: false };
  const forwards = after !== undefined;
  const from = forwards ? first : last;
  const to = forwards ? last : first;
  // One more than the limit, to learn whether there are more.
  const count = limit + 1;
  const describe = (turn: TurnRecord) => {
    progress?.(Math.abs(turn.number - from), Math.min(count, last - first + 1));
    return entryOf(journal, turn);
  };
  const found =
    last - first < MAX_UNCACHED
      ? turnsBetween(journal, from, to).take(count).map(describe).toArray()
      : cachedEntries(journal, { from, to, count }, describe);
  const page = found.slice(0, limit);
  return { entries: forwards ? page : page.reverse(), more: found.length > limit };
}

export function queryTimeline(journal: Journal, range: TimelineRange, progress?: Progress): TimelineJson {
  const { entries, more } = entriesIn(journal, range, progress);
  const { state } = journal;
  // Late work on a turn that has ended is not a new turn, and that turn is listed already.
  const running = state.running?.continues ? undefined : state.running;
  const live = entries.map(({ turn }) => turn).filter(({ undone }) => !undone);
  const marks = unlessUserError(() => commitMarks(journal.repository, live));
  return {
    session: journal.id,
    title: titleOf(state),
    turns: entries.map(({ turn, totals }) => ({
      ...turnJson(turn),
      ...(totals ?? { files: undefined }),
      ...marks?.get(turn.number),
      protected: protectedChangesJson(journal.repository, [turn]),
    })),
    more,
    running: running && { number: running.number, turnId: running.turnId, at: running.at, preview: running.preview },
  };
}
