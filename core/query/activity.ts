import { findAdapter } from "../agents/registry";
import { mayBeAlive, type Owner } from "../base/processes";
import type { Journal } from "../store/journal";
import { sessionHome } from "../store/local";
import type { Moment } from "../store/moment";
import { hasRunner, readQueue } from "../store/queue-state";
import { spoolLength } from "../store/spool";

/** Whether the running turn will get no end signal. With `past`, as far as could be told at that moment. */
export function isAbandoned(journal: Journal, past?: Moment): boolean {
  // Its end may be waiting in the spool.
  return seemsAbandoned(journal, past) && (past !== undefined || spoolLength(journal.repository) === 0);
}

function seemsAbandoned({ state, repository, id }: Journal, past: Moment | undefined): boolean {
  if (!state.running) return false;
  const home = sessionHome.read(repository, id);
  const hasEnded = (owner: Owner) => (past ? past.ended.some((it) => Bun.deepEquals(it, owner)) : !mayBeAlive(owner));
  if (!home || (home.owner && hasEnded(home.owner))) return true;
  if (home.driven === state.running.turnId) return false;
  // A sub-agent may still be in a tool call after the main agent's log shows that the turn has ended.
  if (state.running.activity.open.some(({ actor }) => actor) && state.running.continues) return false;
  const adapter = findAdapter(state.running.agent);
  if (!adapter || home.log === undefined) return false;
  const idleSince = (home.owner && adapter.idleSince?.(home.log, home.owner.pid)) ?? 0;
  const isIdle = idleSince > state.running.at && idleSince <= (past?.at ?? idleSince);
  return isIdle || adapter.hasEnded?.(home.log, state.cursor) === true;
}

/** Between the turns of a `send`, and while prompts are held, no turn runs and yet the session is not finished. */
export function hasQueuedWork({ repository, id }: Journal): boolean {
  const queue = readQueue(repository, id);
  return queue.entries.length > 0 || hasRunner(queue);
}

export function isAtWork(journal: Journal): boolean {
  return (journal.state.running !== undefined && !isAbandoned(journal)) || hasQueuedWork(journal);
}
