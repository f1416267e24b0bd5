import { isAbandoned, requireIdle } from "../record/abandoned";
import type { Checkout } from "../record/checkout";
import type { Journal } from "../store/journal";

export function isRunning(journal: Journal): boolean {
  return journal.head.running !== undefined && !isAbandoned(journal);
}

export function isAtWork(journal: Journal): boolean {
  return isRunning(journal);
}

export function requireFinished(checkout: Checkout, journal: Journal, alternative?: string): void {
  requireIdle(checkout, journal, alternative);
}
