/**
 * What comes out of a stash is git's, since the stash is gone and its content would go with the turn that popped it.
 * But where the turn that made the stash is moved too, the two belong together:
 *
 *     turn 1: edit a; git stash      turn 2: git stash pop
 *
 * Undoing turn 2 leaves the edit. Undoing both takes it out, and turn 1 then puts back whatever else it had stashed.
 */
import type { GitProgress, TurnRecord } from "../model/state";

/** The stashes that were made during a turn and outlasted it. */
export function stashesLeftBy({ spans }: TurnRecord): NonNullable<GitProgress["stashed"]> {
  return spans.flatMap(({ git }) => git?.stashed ?? []);
}

/** Whether every stash that came back during a turn was made by that turn itself, or by one of those it is `among`. */
export function popsOwnStashes(turn: TurnRecord, among: readonly TurnRecord[] = []): boolean {
  const popped = turn.spans.flatMap(({ git }) => git?.popped ?? []);
  if (popped.length === 0) return false;
  const own = [turn, ...among].flatMap(stashesLeftBy).filter(({ mark }) => !mark);
  return popped.every((stash) => own.some(({ commit }) => commit === stash));
}
