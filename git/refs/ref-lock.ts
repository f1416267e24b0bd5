import { openSync } from "node:fs";
import { inFolderOf, lstatIfPresent, removeIfPresent } from "../base/disk";
import { errno, GitError } from "../base/errors";

/**
 * Our writers exclude each other by the repository's lock, and git holds a ref's lock for milliseconds.
 * So a lock on one of our refs that is this old was left by a crash.
 */
export const STALE_LOCK_MS = 2000;

/** Creates one of git's `.lock` files, and returns it open. */
export function takeLock(lock: string, mayBreak: boolean): number {
  const started = Date.now();
  for (;;) {
    try {
      return inFolderOf(lock, () => openSync(lock, "wx"));
    } catch (error) {
      if (errno(error) !== "EEXIST") throw error;
    }
    const since = Math.min(started, lstatIfPresent(lock)?.mtimeMs ?? started);
    if (Date.now() - since < STALE_LOCK_MS) Bun.sleepSync(5);
    else if (mayBreak) removeIfPresent(lock);
    else throw new GitError("busy", `${lock} exists.`, "Wait for git to finish, or remove the file if git crashed.");
  }
}
