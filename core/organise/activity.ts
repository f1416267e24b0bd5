import { hasRunner, readQueue } from "../drive/queue-state";
import { UserError } from "../errors";
import { isAbandoned, requireIdle } from "../record/abandoned";
import type { Checkout } from "../record/checkout";
import type { Journal } from "../store/journal";

/** Between the turns of a `send`, and while prompts are held, no turn runs and yet the session is not finished. */
function hasQueuedWork({ repository, id }: Journal): boolean {
  const queue = readQueue(repository, id);
  return queue.entries.length > 0 || hasRunner(queue);
}

export function isAtWork(journal: Journal): boolean {
  return (journal.head.running !== undefined && !isAbandoned(journal)) || hasQueuedWork(journal);
}

export function requireFinished(checkout: Checkout, journal: Journal, alternative?: string): void {
  requireIdle(checkout, journal, alternative);
  if (hasQueuedWork(journal)) throw stillQueued(journal);
}

export function requireEmptyQueue(journal: Journal): void {
  if (readQueue(journal.repository, journal.id).entries.length > 0) throw stillQueued(journal);
}

function stillQueued(journal: Journal): UserError {
  return new UserError(
    "busy",
    `Session ${journal.id} still has prompts to send.`,
    `Let them run, or drop them with \`mendcode queue drop --all -s ${journal.id}\`.`,
  );
}
