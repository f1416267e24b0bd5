import { asUserError } from "../errors";
import type { TurnRecord } from "../model/state";
import type { Journal } from "../store/journal";
import { patchesOfTurn, type Totals, totalsOf } from "./diff";
import { findTurn, turnsBetween } from "./find-turn";

export const DEFAULT_PAGE = 50;

export interface Page {
  limit?: number;
  before?: string;
  after?: string;
}

export interface TimelineEntry {
  turn: TurnRecord;
  /** Absent if the turn's files cannot be read. */
  totals?: Totals;
}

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
): { entries: TimelineEntry[]; more: boolean } {
  const first = after === undefined ? 1 : findTurn(journal, after).number + 1;
  const last = (before === undefined ? journal.head.nextNumber : findTurn(journal, before).number) - 1;
  if (first > last) return { entries: [], more: false };
  const forwards = after !== undefined;
  const turns = (forwards ? turnsBetween(journal, first, last) : turnsBetween(journal, last, first))
    .take(limit + 1)
    .toArray();
  const page = turns.slice(0, limit).map((turn) => entryOf(journal, turn));
  return { entries: forwards ? page : page.reverse(), more: turns.length > limit };
}
