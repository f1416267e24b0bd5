import { liveTurns, type TurnRecord } from "../model/state";
import { familyOf } from "../store/family";
import { allTurns } from "../store/find-turn";
import { mismatchOf } from "../store/held-turns";
import type { Journal } from "../store/journal";

/** The records of turns of a session's family, oldest first. One whose session is gone is left to count as edits. */
function recordsOf(journal: Journal, turnIds: readonly string[] | undefined): TurnRecord[] {
  const wanted = new Set(turnIds);
  const found: TurnRecord[] = [];
  const search = (member: Journal) => found.push(...allTurns(member).filter(({ turnId }) => wanted.delete(turnId)));
  if (wanted.size > 0) search(journal);
  for (const member of wanted.size > 0 ? familyOf(journal.repository, journal) : [])
    if (wanted.size > 0) search(member);
  return found.sort((a, b) => a.at - b.at);
}

/** The turns whose files a session kept. */
export function keptTurns(journal: Journal): TurnRecord[] {
  return recordsOf(journal, journal.state.keptTurns);
}

/** Puts kept turns among live ones where they happened. Both are oldest first. */
export function withKept(live: readonly TurnRecord[], kept: readonly TurnRecord[]): TurnRecord[] {
  const turns = [...live];
  for (const turn of kept) turns.splice(turns.findLastIndex(({ at }) => at <= turn.at) + 1, 0, turn);
  return turns;
}

/** The turns whose changes make up a session's files, oldest first: the live ones, and those whose files it kept. */
export function appliedTurns(journal: Journal): TurnRecord[] {
  return withKept([...liveTurns(journal)].reverse(), keptTurns(journal));
}

/** The turns whose changes are in the worktree that shows this session, oldest first. */
export function heldTurns(shown: Journal): TurnRecord[] {
  const mismatch = mismatchOf(shown.repository, shown.state);
  const lacking = new Set(mismatch?.lacking);
  const own = appliedTurns(shown).filter(({ turnId }) => !lacking.has(turnId));
  const extra = new Set(mismatch?.extra).difference(new Set(own.map(({ turnId }) => turnId)));
  return withKept(own, recordsOf(shown, [...extra]));
}
