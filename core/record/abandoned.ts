/** Ending the turns that will get no end signal, because their agent has gone or was interrupted. */

import { UserError } from "../base/errors";
import { conversationsOf } from "../context/memory";
import type { Conversation } from "../model/conversation";
import { isAbandoned } from "../query/activity";
import { conversationSoFar } from "../query/running-turn";
import { clearTurnFolder } from "../store/checkpoint";
import type { Journal } from "../store/journal";
import { sessionHome } from "../store/local";
import { noteDropped } from "./binding";
import { joinFamily } from "./join-family";
import { RunningTurns } from "./running-turns";
import { endTurn } from "./turns";

/** Ends a turn that will get no end signal, with whatever its agent's log holds. */
export function closeTurn(
  runningTurns: RunningTurns,
  journal: Journal,
  nextPromptId?: string,
  given?: Conversation,
): void {
  const { running } = journal.state;
  if (!running) return;
  const { repository, id } = journal;
  const isDriven = sessionHome.read(repository, id)?.driven === running.turnId;
  const logged = given ?? conversationSoFar(journal, running, nextPromptId);
  const { conversation, finish } = joinFamily(runningTurns.workspace, journal, logged);
  endTurn(runningTurns, journal, { outcome: conversation.outcome ?? "interrupted", conversation, cutOff: true });
  const { dropped = [] } = conversation;
  const latest = dropped.length > 0 ? conversationsOf(journal.repository, journal.id).at(-1) : undefined;
  if (latest) noteDropped(runningTurns.workspace, journal, latest.key, dropped);
  journal.commit(runningTurns.workspace);
  finish?.();
  if (isDriven) clearTurnFolder(repository, id);
}

/** Closes the abandoned turns of this worktree, so that they cast no doubt on who changes what from now on. */
export function closeAbandonedTurns(runningTurns: RunningTurns, except?: Journal): void {
  for (const journal of runningTurns.journals())
    if (journal !== except && isAbandoned(journal, runningTurns.spooledAt)) closeTurn(runningTurns, journal);
}

/** Refuses while a turn is really running. */
export function requireIdle(runningTurns: RunningTurns, journal: Journal, alternative = ""): void {
  closeAbandonedTurns(runningTurns);
  // Its worktree is another one, perhaps gone: the files here say nothing about how it ended.
  if (isAbandoned(journal)) closeTurn(RunningTurns.withoutSnapshot(runningTurns.workspace), journal);
  const { running } = journal.state;
  if (!running) return;
  const advice =
    sessionHome.read(journal.repository, journal.id)?.driven === running.turnId
      ? `Wait for it with \`mendcode wait\`, or stop it with \`mendcode cancel -s ${journal.id}\`.`
      : `Wait for it, interrupt it, or end it with \`mendcode turn end -s ${journal.id}\`.`;
  throw new UserError(
    "busy",
    `Turn ${running.number} of session ${journal.id} is still running.`,
    `${advice} ${alternative}`.trim(),
  );
}
