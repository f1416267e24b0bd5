import { findAdapter } from "../agents/registry";
import { mayBeAlive } from "../base/processes";
import type { Journal } from "../store/journal";
import { sessionHome } from "../store/local";
import { hasRunner, readQueue } from "../store/queue-state";

export function isAbandoned({ state, repository, id }: Journal): boolean {
  if (!state.running) return false;
  const home = sessionHome.read(repository, id);
  if (!home || (home.owner && !mayBeAlive(home.owner))) return true;
  if (home.driven === state.running.turnId) return false;
  // A sub-agent may still be in a tool call after the main agent's log shows that the turn has ended.
  if (state.running.activity.open.some(({ actor }) => actor) && state.running.continues) return false;
  const adapter = findAdapter(state.running.agent);
  if (!adapter || home.log === undefined) return false;
  const idleSince = home.owner && adapter.idleSince?.(home.log, home.owner.pid);
  return (idleSince ?? 0) > state.running.at || adapter.hasEnded?.(home.log, state.cursor) === true;
}

/** Between the turns of a `send`, and while prompts are held, no turn runs and yet the session is not finished. */
export function hasQueuedWork({ repository, id }: Journal): boolean {
  const queue = readQueue(repository, id);
  return queue.entries.length > 0 || hasRunner(queue);
}

export function isAtWork(journal: Journal): boolean {
  return (journal.state.running !== undefined && !isAbandoned(journal)) || hasQueuedWork(journal);
}
