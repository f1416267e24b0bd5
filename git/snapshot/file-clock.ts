/** Tells a file's age by the file system's clock, which need not agree with the process's. */
import { closeSync, constants, fstatSync, lstatSync, openSync, type Stats, writeFileSync } from "node:fs";
import { inFolderOf, removeIfPresent } from "../base/disk";
import { errno } from "../base/errors";

/** Where times are whole seconds, they may have been rounded down by this much. */
const COARSE_TICK_MS = 2000;
/** A file that is made, written and renamed in one go takes less than this. */
const CLEAR_GAP_MS = 2000;

/** The file system's time now, read by emptying a file. Undefined if the file cannot be written. */
export function readFileClock(cacheDir: string): number | undefined {
  const file = `${cacheDir}/clock`;
  const { O_WRONLY, O_CREAT, O_TRUNC, O_NOFOLLOW, O_NONBLOCK } = constants;
  try {
    const fd = inFolderOf(file, () => openSync(file, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_NONBLOCK));
    try {
      return fstatSync(fd).ctimeMs;
    } finally {
      closeSync(fd);
    }
  } catch (error) {
    if (!errno(error)) throw error;
    return undefined;
  }
}

/** The inode that the disk gives a new file now. Undefined if none can be made. */
export function readInodeClock(cacheDir: string): number | undefined {
  const file = `${cacheDir}/inode-clock`;
  try {
    removeIfPresent(file);
    inFolderOf(file, () => writeFileSync(file, ""));
    return lstatSync(file).ino;
  } catch (error) {
    if (!errno(error)) throw error;
    return undefined;
  }
}

/** File-system times around a file's arrival at its path. */
export interface ArrivalTimes {
  /** When the last scan began. It did not find the file there. */
  lastScan: number | undefined;
  thisScan: number | undefined;
  /** What `readInodeClock` gave at those two moments. */
  lastInode?: number;
  thisInode?: number;
  /** The latest change to the folder that received the file, or that received the file's new folder. */
  folderChanged: number;
}

/** Whether the file already existed, somewhere else, when the last scan began. */
export function predatesLastScan(
  file: Pick<Stats, "birthtimeMs" | "mtimeMs" | "ctimeMs" | "ino">,
  { lastScan, thisScan, lastInode, thisInode, folderChanged }: ArrivalTimes,
): boolean {
  // On APFS, unpacking an archive gives each file an old birth time. Its inode shows that it is new.
  if (lastInode !== undefined && thisInode !== undefined && lastInode < file.ino && file.ino < thisInode) return false;
  // Without birth times, an unpacked archive looks old too. That errs on the side that keeps data.
  const born = file.birthtimeMs || file.mtimeMs;
  const tick = born % 1000 === 0 ? COARSE_TICK_MS : 0;
  const clockRanForward =
    lastScan !== undefined && thisScan !== undefined && thisScan >= lastScan && folderChanged + tick >= lastScan;
  return clockRanForward ? born + tick < lastScan : file.ctimeMs - born > CLEAR_GAP_MS;
}
