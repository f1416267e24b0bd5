import { makeCurrent } from "../agents/resume";
import { forgetOriginal } from "../store/originals";
import { locked, reopened, type Workspace } from "../workspace";
import { loadAgent } from "./agents";
import { guardAgainstCrash } from "./orphans";
import { changeQueue, type Entry, readQueue } from "./queue-state";
import type { TurnSummary } from "./result";
import { type Observer, QueuedTurn } from "./turn";

const RELEASED = { runner: undefined, mark: undefined, stop: undefined };

/** Finding the queue empty and letting go of it are one step, so that no prompt is left behind between them. */
function nextOrRelease(workspace: Workspace, session: string, last: TurnSummary | undefined, observer: Observer) {
  return locked(workspace, (): Entry | undefined => {
    const { entries, stop } = readQueue(workspace.repository, session);
    // Prompts that wait were written on the assumption that the turn before them would succeed.
    const isHeld = stop === "cancel" || observer.signal?.aborted || (last && last.outcome !== "completed" && !stop);
    const next = isHeld ? undefined : entries[0];
    changeQueue(workspace, session, () => (next ? { stop: undefined } : RELEASED));
    return next;
  });
}

/**
 * Runs a session's queue until it is empty or held. This process has to be its runner already.
 * If no turn can begin for the prompt `own`, that is taken out again: its sender sees the error.
 */
export async function drainQueue(
  home: Workspace,
  session: string,
  observer: Observer,
  own?: string,
): Promise<TurnSummary[]> {
  const turns: TurnSummary[] = [];
  let workspace = home;
  try {
    using _guard = guardAgainstCrash(workspace, session);
    for (let next = nextOrRelease(workspace, session, undefined, observer); next; ) {
      const { agent, model } = next;
      for (const text of makeCurrent(workspace, session)) observer.report?.({ type: "notice", text });
      const engagement = await (await loadAgent(workspace.config, agent)).engage(workspace, session);
      const summary = await new QueuedTurn(workspace, session, { agent, model }, observer).run(engagement);
      if (summary) turns.push(summary);
      workspace = await reopened(workspace);
      next = nextOrRelease(workspace, session, summary, observer);
    }
    return turns;
  } catch (error) {
    locked(workspace, () =>
      changeQueue(workspace, session, ({ entries }) => {
        forgetOriginal(workspace.repository, session, entries.find(({ id }) => id === own)?.prompt ?? {});
        return { ...RELEASED, entries: entries.filter(({ id }) => id !== own) };
      }),
    );
    throw error;
  }
}
