import { closeSync, constants, openSync } from "node:fs";
import { inFolderOf, lstatIfPresent } from "../base/disk";
import { GitError } from "../base/errors";
import { platform } from "../platform/current";
import type { Repository } from "./repository";
import { shareNewFiles } from "./shared-permissions";

/** How long to wait for a lock: less than the 30 seconds that agents give a hook. */
const PATIENCE_MS = 25_000;

/** A kernel lock, so it dies with its process and can never be stale. */
function lockFile(repository: Repository, name: string): Disposable {
  const tryLock = platform.bindFileLock();
  if (!tryLock) throw new GitError("unsupported", "This system has no file locks.", "Use Linux, macOS or WSL.");
  const path = `${repository.cacheDir}/${name}`;
  using _shared = shareNewFiles(repository.config);
  const fd = inFolderOf(path, () => openSync(path, constants.O_RDONLY | constants.O_CREAT));
  const deadline = performance.now() + PATIENCE_MS;
  while (!tryLock(fd)) {
    if (performance.now() > deadline) {
      closeSync(fd);
      throw new GitError("busy", "Another mendcode command is still writing.", "Try again when it has finished.");
    }
    Bun.sleepSync(2);
  }
  repository.refresh();
  return { [Symbol.dispose]: () => closeSync(fd) };
}

/** Lets one process at a time do a long job. Hooks do not wait for these locks. */
export function lockJob(repository: Repository, job: "pack" | "count" | "import" | "share"): Disposable {
  return lockFile(repository, `${job}-lock`);
}

export function isJobRunning({ cacheDir }: Repository, job: "pack" | "import" | "share" | "count"): boolean {
  const path = `${cacheDir}/${job}-lock`;
  if (!lstatIfPresent(path)) return false;
  const fd = openSync(path, constants.O_RDONLY);
  try {
    return platform.bindFileLock()?.(fd) === false;
  } finally {
    closeSync(fd);
  }
}

/** The lock that every writer of a repository holds, in whichever worktree. No ref moves without one. */
export class RepositoryLock implements Disposable {
  private file: Disposable | undefined;

  /** Waits until the lock is free, and takes it. */
  constructor(repository: Repository) {
    this.file = lockFile(repository, "lock");
  }

  assertHeld(): void {
    if (!this.file) throw new Error("the repository's lock was used after its release");
  }

  [Symbol.dispose](): void {
    this.file?.[Symbol.dispose]();
    this.file = undefined;
  }
}
