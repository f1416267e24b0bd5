import { ptr } from "bun:ffi";
import { closeSync, constants, lstatSync, openSync } from "node:fs";
import { bindLibc } from "../libc";
import { childPath, onDisk } from "../paths";
import { type CachedFolder, HEADER_BYTES } from "./cache-block";
import type { StatCache } from "./cache-file";
import { STAMP_BYTES, sameStamp, sameTime } from "./stamp";

/** Whether a folder and all its files still have the stat data in its block. */
type Check = (folder: CachedFolder) => boolean;

const AT_SYMLINK_NOFOLLOW = 0x100;
const AT_EMPTY_PATH = 0x1000;
/** Where `st_mode` lies in Linux's `struct stat`, in 32-bit words. The other fields agree on both. */
const MODE_WORD: Record<string, number> = { x64: 6, arm64: 4 };

function portableCheck(root: string): Check {
  return (folder) => {
    const [path = "", ...names] = folder.names();
    const holds = (entry: string, position: number) =>
      sameStamp(lstatSync(onDisk(root, entry)), folder.stamp(position));
    try {
      return holds(path, 0) && names.every((name, position) => holds(childPath(path, name), position + 1));
    } catch {
      return false;
    }
  };
}

/** Calls `fstatat` on the names as they lie in the cache: no path is resolved twice, and nothing is allocated. */
function nativeCheck(rootFd: number, data: Buffer): Check | undefined {
  const modeWord = MODE_WORD[process.arch];
  if (process.platform !== "linux" || modeWord === undefined) return undefined;
  const libc = bindLibc({
    openat: { args: ["i32", "ptr", "i32"], returns: "i32" },
    fstatat: { args: ["i32", "ptr", "ptr", "i32"], returns: "i32" },
    close: { args: ["i32"], returns: "i32" },
  });
  if (!libc) return undefined;
  const { openat, fstatat, close } = libc;
  const view = new DataView(data.buffer, data.byteOffset, data.length);
  const stat = new Uint32Array(new ArrayBuffer(256));
  const statAddress = ptr(stat);
  const base = ptr(data);
  const address = (offset: number) => (base + offset) as typeof base;
  const word = (index: number) => stat[index] ?? 0;
  const holds = (at: number) =>
    sameTime(word(22) * 1000 + word(24) / 1e6, view.getFloat64(at, true)) &&
    sameTime(word(26) * 1000 + word(28) / 1e6, view.getFloat64(at + 8, true)) &&
    word(12) + word(13) * 2 ** 32 === view.getFloat64(at + 16, true) &&
    word(2) === view.getUint32(at + 24, true) &&
    word(modeWord) === view.getUint32(at + 28, true);
  const flags = constants.O_RDONLY | constants.O_DIRECTORY | constants.O_NOFOLLOW;

  return ({ at, namesAt, fileCount }) => {
    const fd = openat(rootFd, address(namesAt), flags);
    if (fd < 0) return false;
    let name = namesAt;
    while (data[name] !== 0) name++;
    let stamp = at + HEADER_BYTES;
    let same = fstatat(fd, address(name), statAddress, AT_EMPTY_PATH) === 0 && holds(stamp);
    for (let remaining = fileCount; same && remaining > 0; remaining--) {
      stamp += STAMP_BYTES;
      same = fstatat(fd, address(++name), statAddress, AT_SYMLINK_NOFOLLOW) === 0 && holds(stamp);
      while (data[name] !== 0) name++;
    }
    close(fd);
    return same;
  };
}

/** Compares the whole cache with the disk, and marks the folders that the scan has to visit. */
export function markChangedFolders(root: string, cache: StatCache, portable: boolean): void {
  const rootFd = openSync(root, constants.O_RDONLY | constants.O_DIRECTORY);
  const check = (portable ? undefined : nativeCheck(rootFd, cache.data)) ?? portableCheck(root);
  const mark = (folder: CachedFolder): boolean => {
    folder.stale = !check(folder);
    // A repository's index and excludes lie outside its folder, so its stat data cannot vouch for them.
    folder.dirty = folder.stale || folder.hasScope;
    for (const child of folder.children) if (mark(child)) folder.dirty = true;
    return folder.dirty;
  };
  try {
    mark(cache.root);
  } finally {
    closeSync(rootFd);
  }
}
