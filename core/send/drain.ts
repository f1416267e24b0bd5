import { asUserError, UserError } from "../base/errors";
import { guardAgainstCrash } from "../drivers/shared/orphans";
import type { TurnSummary } from "../query/turn-summary";
import { locked } from "../record/lock";
import { makeCurrent } from "../resume/resume";
import { changeQueue, type QueuedPrompt, RELEASED, readQueue } from "../store/queue-state";
import { forgetOriginal } from "../store/unsent";
import { reopened, type Workspace } from "../store/workspace";
import { loadAgent } from "./agents";
import { type Observer, QueuedTurn } from "./turn";

/** Finding the queue empty and letting go of it are one step, so that no prompt is left behind between them. */
function nextOrRelease(workspace: Workspace, session: string, last: TurnSummary | undefined, observer: Observer) {
  return locked(workspace, (writer): QueuedPrompt | undefined => {
    const { entries, stop } = readQueue(workspace.repository, session);
    // Prompts that wait were written on the assumption that the turn before them would succeed.
    const isHeld = stop === "cancel" || observer.signal?.aborted || (last && last.outcome !== "completed" && !stop);
    const next = isHeld ? undefined : entries[0];
    changeQueue(writer, session, () => (next ? { stop: undefined } : RELEASED));
    return next;
  });
}

/** Checks again what `send` did: the prompt may have waited long, or come from a terminal with another environment. */
async function runNext(
  workspace: Workspace,
  session: string,
  { agent: name, model, prompt }: QueuedPrompt,
  observer: Observer,
) {
  const agent = await loadAgent(workspace.config, name);
  await agent.check(workspace, model, { text: prompt.text, attachments: [] });
  for (const text of makeCurrent(workspace, session)) observer.report?.({ type: "notice", text });
  const engagement = await agent.engage(workspace, session);
  return new QueuedTurn(workspace, session, { agent: name, model }, observer).run(engagement);
}

function release(workspace: Workspace, session: string, dropped?: string): void {
  locked(workspace, (writer) =>
    changeQueue(writer, session, ({ entries }) => {
      forgetOriginal(workspace.repository, session, entries.find(({ id }) => id === dropped)?.prompt ?? {});
      return { ...RELEASED, entries: entries.filter(({ id }) => id !== dropped) };
    }),
  );
}

/**
 * Runs a session's queue until it is empty or held. This process has to be its runner already. It throws if no turn
 * can begin for the prompt `own`, and takes that out again. Any other that cannot begin stays, and holds the queue.
 */
export async function drainQueue(
  home: Workspace,
  session: string,
  observer: Observer,
  own?: string,
): Promise<TurnSummary[]> {
  const turns: TurnSummary[] = [];
  let workspace = home;
  let next: QueuedPrompt | undefined;
  try {
    using _guard = guardAgainstCrash(workspace, session);
    next = nextOrRelease(workspace, session, undefined, observer);
    while (next) {
      const summary = await runNext(workspace, session, next, observer);
      if (summary) turns.push(summary);
      workspace = await reopened(workspace);
      next = nextOrRelease(workspace, session, summary, observer);
    }
  } catch (error) {
    const known = asUserError(error);
    const isWaiting = readQueue(workspace.repository, session).entries.some(({ id }) => id === next?.id);
    const isAnothers = known && isWaiting && next?.id !== own;
    release(workspace, session, isAnothers ? undefined : own);
    if (!isAnothers) throw error;
    const message = `Queued prompt ${next?.id} cannot be sent. ${known.message}`;
    const hint = `${known.hint} \`mendcode queue drop ${next?.id}\` removes it.`;
    if (own === undefined && turns.length === 0) throw new UserError(known.code, message, hint);
    observer.report?.({ type: "notice", text: `${message} ${hint}` });
  }
  return turns;
}
