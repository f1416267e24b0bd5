import { closeSync, constants, openSync } from "node:fs";
import { inFolderOf, lstatIfPresent, resolveLinks } from "../base/disk";
import { GitError } from "../base/errors";
import { platform } from "../platform/current";
import { basename } from "../platform/paths";
import type { Repository } from "./repository";
import { shareNewFiles } from "./shared-permissions";

/** A wait that is shorter than this is not worth a word. */
const SILENT_MS = 1000;

/** Long enough for an ordinary hook to finish, and too short for a person to notice. */
export const BRIEF_WAIT_MS = 200;

/** How this process waits for a lock that it cannot do without. */
export const lockWaits: { patienceMs: number; announce?(holder: string): void } = { patienceMs: 25_000 };

/** For a process that an agent is waiting for, or that only reads. */
export function waitOnlyBriefly(): void {
  lockWaits.patienceMs = SILENT_MS;
}

export interface LockHolder {
  pid: number;
  /** The program and its first argument. The other arguments may be a prompt or a secret. */
  command: string;
  /** As by Ctrl-Z. */
  stopped: boolean;
}

/** Work that one process at a time may do, beside the repository's writer. */
type Job = "pack" | "count" | "import" | "share" | "spool" | "drain";

function lockPath({ cacheDir }: Repository, job?: Job): string {
  // Each user of a shared repository has a spool to drain.
  if (job === "drain") return `${cacheDir}/drain-${platform.userId()}-lock`;
  return `${cacheDir}/${job ? `${job}-lock` : "lock"}`;
}

/** Undefined if the lock is free, or its holder cannot be seen: another user's process, or one in another container. */
export function lockHolder(repository: Repository, job?: Job): LockHolder | undefined {
  const holders = platform.processes.holdingLock(resolveLinks(lockPath(repository, job))).flatMap((pid) => {
    const facts = platform.processes.inspect(pid);
    const [program = "", first = ""] = facts?.argv ?? [];
    return facts ? [{ pid, command: `${basename(program)} ${first}`.trim(), stopped: facts.isStopped }] : [];
  });
  // Children share the lock of a parent that leaves its file open to them.
  return holders.find(({ stopped }) => stopped) ?? holders[0];
}

/** Such as `mendcode undo (process 4711, stopped)`. */
export function nameHolder(holder: LockHolder | undefined): string {
  return holder ? `${holder.command} (process ${holder.pid}${holder.stopped ? ", stopped" : ""})` : "another process";
}

export function adviceOnHolder(holder: LockHolder | undefined): string {
  return holder?.stopped
    ? `Let it go on with \`fg\` or \`kill -CONT ${holder.pid}\`, or end it. Then try again.`
    : "Try again when it has finished.";
}

/** A kernel lock, so it dies with its process and can never be stale. Returns the open file that holds it. */
function tryLockFile(repository: Repository, job: Job | undefined, waitMs: number): number | undefined {
  const tryLock = platform.bindFileLock();
  if (!tryLock) throw new GitError("unsupported", "This system has no file locks.", "Use Linux, macOS or Windows.");
  const path = lockPath(repository, job);
  using _shared = shareNewFiles(repository.config);
  for (const deadline = performance.now() + waitMs; ; Bun.sleepSync(2)) {
    const fd = inFolderOf(path, () => openSync(path, constants.O_RDONLY | constants.O_CREAT));
    let isKept = false;
    try {
      if (tryLock(fd)) {
        repository.refresh();
        isKept = true;
        return fd;
      }
    } finally {
      // A waiter closes it too, since some systems tell only who has a file open.
      if (!isKept) closeSync(fd);
    }
    if (performance.now() >= deadline) return undefined;
  }
}

function lockFile(repository: Repository, job?: Job): number {
  const { patienceMs, announce } = lockWaits;
  const silentMs = Math.min(patienceMs, SILENT_MS);
  let fd = tryLockFile(repository, job, silentMs);
  if (fd === undefined && patienceMs > silentMs) {
    announce?.(nameHolder(lockHolder(repository, job)));
    fd = tryLockFile(repository, job, patienceMs - silentMs);
  }
  if (fd !== undefined) return fd;
  const holder = lockHolder(repository, job);
  const problem = job ? "This has to wait for" : "The repository is locked by";
  throw new GitError("busy", `${problem} ${nameHolder(holder)}.`, adviceOnHolder(holder));
}

function closing(fd: number): Disposable {
  return { [Symbol.dispose]: () => closeSync(fd) };
}

/** Lets one process at a time do a job. Only `spool` is taken by hooks, and only for an instant. */
export function lockJob(repository: Repository, job: Job): Disposable {
  return closing(lockFile(repository, job));
}

/** Undefined if another process is at the job for all of `waitMs`. */
export function tryLockJob(repository: Repository, job: Job, waitMs: number): Disposable | undefined {
  const fd = tryLockFile(repository, job, waitMs);
  return fd === undefined ? undefined : closing(fd);
}

export function isJobRunning(repository: Repository, job: Job): boolean {
  const path = lockPath(repository, job);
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
  private isHeld = true;

  /** Waits until the lock is free, and takes it. Or is given the open file by which it is held already. */
  constructor(
    repository: Repository,
    readonly fd = lockFile(repository),
  ) {}

  /** Undefined if another process holds the lock for all of `waitMs`. */
  static within(repository: Repository, waitMs: number): RepositoryLock | undefined {
    const fd = tryLockFile(repository, undefined, waitMs);
    return fd === undefined ? undefined : new RepositoryLock(repository, fd);
  }

  assertHeld(): void {
    if (!this.isHeld) throw new Error("the repository's lock was used after its release");
  }

  [Symbol.dispose](): void {
    if (this.isHeld) closeSync(this.fd);
    this.isHeld = false;
  }
}
