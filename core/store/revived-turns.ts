/**
 * A fork at an undone turn revives it, with the undone turns that led to it. They stay undone in the parent.
 *
 *   1 ── 4                the parent, which undid 2 and 3
 *   └─── 2 ── 3 ── 4'     a fork at 3, in which 2 and 3 are live
 */
import { liveTurns, type Session, type TurnRecord } from "../model/state";

/** The record that `fork` starts with for a turn that its parent has undone. */
export function revive(turn: TurnRecord, fork: string): TurnRecord {
  return { ...turn, undone: false, revivedBy: [...(turn.revivedBy ?? []), fork] };
}

/** Given two sessions' records of one turn: whether the first has been revived since the second was copied or made. */
export function isRevivedSince(turn: TurnRecord, other: TurnRecord): boolean {
  return (turn.revivedBy?.length ?? 0) > (other.revivedBy?.length ?? 0);
}

/** The live turns that this fork revived itself, oldest first. */
export function revivedTurns(fork: Session): TurnRecord[] {
  return [...liveTurns(fork)].filter((turn) => turn.revivedBy?.at(-1) === fork.state.id).reverse();
}
