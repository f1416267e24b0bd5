import { lstatIfPresent } from "../../git/base/disk";

/** The coarsest clock that a file system keeps. */
const TICK_MS = 2000;

/**
 * Text that changes when one of these files does, or when a file in one of these folders is made, replaced or removed.
 * Undefined so soon after a change that another could follow without moving the time.
 */
export function stampOf(paths: readonly string[]): string | undefined {
  const times = paths.map((path) => lstatIfPresent(path)?.ctimeMs ?? 0);
  return times.some((time) => Math.abs(Date.now() - time) < TICK_MS) ? undefined : times.join();
}
