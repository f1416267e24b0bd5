/** A turn counts as running only while its agent is alive and at work, and its log shows no end. */
import { noteDropped } from "../agents/binding";
import { conversationsOf } from "../agents/memory";
import { findAdapter } from "../agents/registry";
import { UserError } from "../errors";
import type { Journal } from "../store/journal";
import { sessionHome } from "../store/local";
import { Checkout } from "./checkout";
import { clearTurnFolder, readCheckpoint } from "./checkpoint";
import { type Conversation, conversationOf } from "./conversation";
import { mayBeAlive } from "./processes";
import { endTurn } from "./turns";

export function isAbandoned({ head, repository, id }: Journal): boolean {
  if (!head.running) return false;
  const home = sessionHome.read(repository, id);
  if (!home || (home.owner && !mayBeAlive(home.owner))) return true;
  if (home.driven === head.running.turnId) return false;
  // A sub-agent's call can outlast the end that the log shows.
  if (head.running.activity.open.some(({ actor }) => actor) && head.running.continues) return false;
  const adapter = findAdapter(head.running.agent);
  if (!adapter || home.log === undefined) return false;
  const idleSince = home.owner && adapter.idleSince?.(home.log, home.owner.pid);
  return (idleSince ?? 0) > head.running.at || adapter.hasEnded?.(home.log, head.cursor) === true;
}

/** Ends a turn that will get no end signal, with whatever its agent's log holds. */
export function closeTurn(checkout: Checkout, journal: Journal, nextPromptId?: string, given?: Conversation): void {
  const { running, cursor } = journal.head;
  if (!running) return;
  const { repository, id } = journal;
  const { log, driven } = sessionHome.read(repository, id) ?? {};
  const isDriven = driven === running.turnId;
  const range = {
    from: cursor,
    promptId: running.continues ? undefined : running.promptId,
    until: nextPromptId,
    prompt: running.continues ? undefined : journal.runningPrompt(),
    withHistory: running.number === 1 && !running.continues,
  };
  const conversation =
    given ||
    (log && findAdapter(running.agent)?.readLog?.(log, range)) ||
    (isDriven && (readCheckpoint(repository, id, "hook") ?? readCheckpoint(repository, id, "output"))) ||
    conversationOf();
  endTurn(checkout, journal, { outcome: conversation.outcome ?? "interrupted", conversation, cutOff: true });
  const { dropped = [] } = conversation;
  const latest = dropped.length > 0 ? conversationsOf(journal.repository, journal.id).at(-1) : undefined;
  if (latest) noteDropped(checkout.workspace, journal, latest.key, dropped);
  journal.commit();
  if (isDriven) clearTurnFolder(repository, id);
}

/** Closes the abandoned turns of this worktree, so that they cast no doubt on who changes what from now on. */
export function closeAbandonedTurns(checkout: Checkout, except?: Journal): void {
  for (const journal of checkout.running())
    if (journal !== except && isAbandoned(journal)) closeTurn(checkout, journal);
}

/** Refuses while a turn is really running. */
export function requireIdle(checkout: Checkout, journal: Journal, alternative = ""): void {
  closeAbandonedTurns(checkout);
  // Its worktree is another one, perhaps gone: the files here say nothing about how it ended.
  if (isAbandoned(journal)) closeTurn(Checkout.blind(checkout.workspace), journal);
  const { running } = journal.head;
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
