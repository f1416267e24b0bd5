import { fsyncSync } from "node:fs";
import { foldersOfGit } from "./git-folders";
import type { Platform } from "./interface";
import { bindLibc, LINUX_LIBC } from "./libc";
import { linuxEvents } from "./linux-events";
import { linuxProcesses } from "./linux-processes";
import { linuxSituation } from "./linux-situation";
import { bindLinuxStat } from "./linux-stat";
import { bindFlock, posix } from "./posix";

/** Flags of `sync_file_range`. */
const START_WRITING = 2;
const WAIT_UNTIL_WRITTEN = 7;

let syncLibc: { sync_file_range?(fd: number, offset: number, length: number, flags: number): number } | undefined;

/** Hands a file's data to the device, without flushing the device's own cache. False if that was not possible. */
function writeOut(fd: number, flags: number): boolean {
  syncLibc ??= bindLibc(LINUX_LIBC, { sync_file_range: { args: ["i32", "i64", "i64", "u32"], returns: "i32" } }) ?? {};
  return syncLibc.sync_file_range?.(fd, 0, 0, flags) === 0;
}

/** As in git's `core.fsyncMethod=batch`, each file is written out, and a single fsync then flushes the device. */
function syncAll(fds: readonly number[]): void {
  for (const [position, fd] of fds.entries()) {
    const isLast = position === fds.length - 1;
    if (isLast || !writeOut(fd, WAIT_UNTIL_WRITTEN)) fsyncSync(fd);
  }
}

export const linux: Platform = {
  ...posix,
  bindFileLock: () => bindFlock(LINUX_LIBC),
  bindFastStat: () => bindLinuxStat(LINUX_LIBC),
  folderEvents: linuxEvents(LINUX_LIBC),
  situationOf: linuxSituation,
  sync: fsyncSync,
  syncAll,
  startSync: (fd) => void writeOut(fd, START_WRITING),
  processes: linuxProcesses,
  systemGitFolders: foldersOfGit,
  clipboardPrograms: "pbcopy, wl-copy or xclip",
  browserOpener: ["xdg-open"],
};
