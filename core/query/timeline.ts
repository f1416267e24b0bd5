import { asUserError } from "../base/errors";
import type { Progress } from "../base/progress";
import { patchesOfTurn, totalsOf } from "../changes/diff";
import { cachedEntries, type TimelineEntry } from "../index/timelines";
import type { TurnRecord } from "../model/state";
import { findTurn, turnsBetween } from "../store/find-turn";
import type { Journal } from "../store/journal";

export const DEFAULT_PAGE = 50;

/** So few turns are read from git sooner than a database is opened and written. */
const MAX_UNCACHED = 10;

export interface Page {
  limit?: number;
  before?: string;
  after?: string;
}

export type { TimelineEntry };

function entryOf({ repository }: Journal, turn: TurnRecord): TimelineEntry {
  try {
    return { turn, totals: totalsOf(patchesOfTurn(repository.objects, turn)) };
  } catch (error) {
    if (asUserError(error)?.code !== "damaged") throw error;
    return { turn };
  }
}

/** Oldest first. A page is the newest turns in range, or with `after` the oldest; `more` looks that way. */
export function timeline(
  journal: Journal,
  { limit = DEFAULT_PAGE, before, after }: Page,
  progress?: Progress,
): { entries: TimelineEntry[]; more: boolean } {
  const first = after === undefined ? 1 : findTurn(journal, after).number + 1;
  const last = (before === undefined ? journal.state.nextNumber : findTurn(journal, before).number) - 1;
  if (first > last) return { entries: [], more: false };
  const forwards = after !== undefined;
  const [from, to, count] = forwards ? [first, last, limit + 1] : [last, first, limit + 1];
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
