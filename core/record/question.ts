/** Questions to the user during a turn. The caller commits the journal. */
import { conversationsOf } from "../context/memory";
import type { Call } from "../model/calls";
import type { Journal } from "../store/journal";
import { forgetQuestions, hasQuestions } from "../store/questions";
import type { Workspace } from "../store/workspace";
import { observeTurn } from "./observe";
import type { RunningTurns } from "./running-turns";

/** For a turn whose calls are not announced. It may write at any time, except while its agent waits for the answer. */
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

/** Removes the hooks' notes of the questions in a turn that is ending. */
export function forgetQuestionsOf({ repository, host }: Workspace, session: string): void {
  if (!hasQuestions(repository)) return;
  for (const { agent, binding } of conversationsOf(repository, session))
    if (binding.nativeId) forgetQuestions(repository, { agent, nativeId: binding.nativeId }, host.now());
}
