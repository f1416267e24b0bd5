import { fsyncSync } from "node:fs";
import { foldersOfMacGit } from "./git-folders";
import type { Platform, ProcessTable } from "./interface";
import { bindLibc } from "./libc";
import { bindMacProcesses } from "./macos-processes";
import { bindFlock, posix } from "./posix";

const LIBC = ["libSystem.B.dylib"];
const F_FULLFSYNC = 51;

let syncLibc: { fcntl?(fd: number, command: number): number } | undefined;

/** Apple's `fsync` leaves the data in the drive's cache, in any order. Some network disks can do no more than that. */
function sync(fd: number): void {
  // `fcntl` is variadic, which FFI cannot call on arm64. This command takes no further argument.
  syncLibc ??= bindLibc(LIBC, { fcntl: { args: ["i32", "i32"], returns: "i32" } }) ?? {};
  if (syncLibc.fcntl?.(fd, F_FULLFSYNC) !== 0) fsyncSync(fd);
}

/** One flush of the drive serves every file that was handed to it before. */
function syncAll(fds: readonly number[]): void {
  for (const [position, fd] of fds.entries()) (position === fds.length - 1 ? sync : fsyncSync)(fd);
}

let processes: ProcessTable | undefined;

export const macos: Platform = {
  ...posix,
  bindFileLock: () => bindFlock(LIBC),
  bindFastStat: () => undefined,
  sync,
  syncAll,
  startSync: () => undefined,
  get processes() {
    processes ??= bindMacProcesses(LIBC);
    return processes;
  },
  systemGitFolders: (git, env) => foldersOfMacGit(git, env.DEVELOPER_DIR),
  clipboardPrograms: "pbcopy",
  browserOpener: ["open"],
};
