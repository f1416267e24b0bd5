import { UserError } from "../base/errors";
import { hasQueuedWork } from "../query/activity";
import { requireIdle } from "../record/abandoned";
import type { RunningTurns } from "../record/running-turns";
import type { Journal } from "../store/journal";
import { readQueue } from "../store/queue-state";

export function requireFinished(runningTurns: RunningTurns, journal: Journal, alternative?: string): void {
  requireIdle(runningTurns, journal, alternative);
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
