import { mkdirSync, writeFileSync } from "node:fs";
import { startInBackground } from "../base/background";
import { lstatIfPresent, makeFolders, removeIfPresent } from "../base/disk";
import { platform } from "../platform/current";
import { dirname } from "../platform/paths";
import type { Repository } from "../repository/repository";
import { GAVE_UP, isOwn, isWatching, LOCK, mailboxOf, whyGivenUp } from "./mailbox";

/** The worktrees whose scan in this process has gone without a watcher that it should have had. */
export const unwatched = new Set<string>();

/** Undefined if a watcher can be started. */
export function whyUnwatchable(repository: Repository): string | undefined {
  const mailbox = mailboxOf(repository);
  if (!platform.folderEvents) return "only Linux has a watcher";
  if (!platform.folderEvents.areReliableIn(repository.root)) return "this file system may change without an event";
  if (lstatIfPresent(mailbox) && !isOwn(mailbox)) return "another user's watcher has this worktree";
  return whyGivenUp(mailbox);
}

/** Nobody waits for it, and it takes nothing from this process: no variable, no folder and no descriptor. */
export function startWatcherIfMissed(repository: Repository, program = process.execPath): void {
  if (!unwatched.delete(repository.root)) return;
  const mailbox = mailboxOf(repository);
  try {
    // Run with sudo in a user's project, it would leave a folder that the user cannot remove.
    if (!isOwn(repository.cacheDir) || whyUnwatchable(repository) || isWatching(mailbox)) return;
    makeFolders(dirname(mailbox));
    mkdirSync(mailbox, { recursive: true, mode: 0o700 });
    removeIfPresent(`${mailbox}/${GAVE_UP}`);
    if (!lstatIfPresent(`${mailbox}/${LOCK}`)) writeFileSync(`${mailbox}/${LOCK}`, "");
    const argv = [program, "hook", "--watch-folders", repository.root, mailbox];
    startInBackground(argv, { cwd: "/", env: {} });
  } catch {
    // Scans go on without one, and the next tries again.
  }
}
