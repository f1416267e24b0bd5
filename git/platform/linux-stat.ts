/** `fstatat` through FFI. Unlike `lstat`, it does not resolve the folder again for each file, and allocates nothing. */
import { type Pointer, ptr } from "bun:ffi";
import { constants } from "node:fs";
import type { FastStat } from "./interface";
import { bindLibc } from "./libc";

const AT_FDCWD = -100;
const AT_SYMLINK_NOFOLLOW = 0x100;
const AT_EMPTY_PATH = 0x1000;
const OPEN_FOLDER = constants.O_RDONLY | constants.O_DIRECTORY | constants.O_NOFOLLOW;
const EMPTY_NAME = new Uint8Array(1);

/** Where the fields of `struct stat` lie, in 32-bit words. Only `st_mode` differs between the architectures. */
const INO = 2;
const SIZE = 12;
const MTIME = 22;
const CTIME = 26;
const MODE_BY_ARCH: Record<string, number> = { x64: 6, arm64: 4 };

/** Undefined on another architecture, or with a C library that exports no `fstatat`. */
export function bindLinuxStat(libraries: readonly string[]): FastStat | undefined {
  const modeWord = MODE_BY_ARCH[process.arch];
  if (modeWord === undefined) return undefined;
  const libc = bindLibc(libraries, {
    openat: { args: ["i32", "ptr", "i32"], returns: "i32" },
    fstatat: { args: ["i32", "ptr", "ptr", "i32"], returns: "i32" },
    close: { args: ["i32"], returns: "i32" },
  });
  if (!libc) return undefined;
  const words = new Uint32Array(new ArrayBuffer(256));
  const result = ptr(words);
  return {
    addressOf: (bytes) => ptr(bytes),
    openFolder: (path, parentFd = AT_FDCWD) => libc.openat(parentFd, path as Pointer, OPEN_FOLDER),
    closeFolder: (fd) => void libc.close(fd),
    statFolder: (fd) => libc.fstatat(fd, EMPTY_NAME, result, AT_EMPTY_PATH) === 0,
    statEntry: (folderFd, name) => libc.fstatat(folderFd, name as Pointer, result, AT_SYMLINK_NOFOLLOW) === 0,
    // A time is seconds and then nanoseconds, 64 bits each.
    mtimeMs: () => (words[MTIME] ?? 0) * 1000 + (words[MTIME + 2] ?? 0) / 1e6,
    ctimeMs: () => (words[CTIME] ?? 0) * 1000 + (words[CTIME + 2] ?? 0) / 1e6,
    size: () => (words[SIZE] ?? 0) + (words[SIZE + 1] ?? 0) * 2 ** 32,
    ino: () => words[INO] ?? 0,
    mode: () => words[modeWord] ?? 0,
  };
}
