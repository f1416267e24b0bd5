/** Which turns a name stands for when the running turn may be among them. */
import { UserError } from "../base/errors";
import type { RunningTurn, TurnRecord } from "../model/state";
import { findTurns, isRange } from "../store/find-turn";
import type { Journal } from "../store/journal";

export interface TurnSelection {
  /** Oldest first. */
  ended: TurnRecord[];
  /** It follows the ended ones. */
  running?: RunningTurn;
}

/**
 * A running turn is named by its number, alone or as an end of a range. `last` and `A..` reach only ended turns.
 * With `prefersRunning`, no name means the running turn too, and a turn that has gone back to work is read with that work.
 */
export function selectTurns(journal: Journal, name: string | undefined, prefersRunning = false): TurnSelection {
  const { running, last } = journal.state;
  if (!running || (running.continues && !prefersRunning)) return { ended: findTurns(journal, name) };
  if (name === undefined) return prefersRunning ? { ended: [], running } : { ended: findTurns(journal, name) };
  const number = String(running.number);
  const [from, to] = isRange(journal, name) ? name.split("..") : [name, name];
  const isAlone = from === number ? to === number || to === "" : from === "" && to === number && last === 0;
  if (isAlone) return { ended: [], running };
  if (to !== number) return { ended: findTurns(journal, name) };
  const ended = findTurns(journal, `${from}..${last || "last"}`);
  return { ended: ended.filter((turn) => turn.number !== running.number), running };
}

export function requireRunning({ state }: Journal): RunningTurn {
  if (state.running) return state.running;
  throw new UserError("not_found", "No turn is running in this session.", "Leave out --running for the newest turn.");
}
