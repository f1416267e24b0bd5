/**
 * A question to the user, in a turn whose calls are not announced. Such a turn may write at any time, except while its
 * agent waits for the answer. The caller commits the journal.
 */
import type { Call } from "../model/calls";
import type { Journal } from "../store/journal";
import { observeTurn } from "./observe";
import type { RunningTurns } from "./running-turns";

export function beforeQuestion(runningTurns: RunningTurns, journal: Journal): void {
  const progress = observeTurn(runningTurns, { journal });
  journal.append({ type: "tool_stepped", at: runningTurns.workspace.host.now(), ...progress });
}

/** Only `running` can have written for the turn since the question. Call it before the agent gets the answer. */
export function afterQuestion(runningTurns: RunningTurns, journal: Journal, running: Call[]): void {
  const activity = journal.state.running?.activity;
  if (!activity) return;
  const progress = observeTurn(runningTurns, { journal, activity: { watch: "calls", open: running } });
  journal.append({ type: "tool_stepped", at: runningTurns.workspace.host.now(), ...progress, activity });
}
