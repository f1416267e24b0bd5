import { fsyncSync } from "node:fs";
import { bindLibc } from "../platform/libc";

const START_WRITING = 2;
const WAIT_UNTIL_WRITTEN = 7;

let libc: ReturnType<typeof bind> | undefined;

function bind() {
  return { ...bindLibc({ sync_file_range: { args: ["i32", "i64", "i64", "u32"], returns: "i32" } }) };
}

function writeOut(fd: number, flags: number): boolean {
  libc ??= bind();
  return libc.sync_file_range?.(fd, 0, 0, flags) === 0;
}

/** Lets the disk work on a file while the next is being written. */
export function startSync(fd: number): void {
  writeOut(fd, START_WRITING);
}

/** As in git's `core.fsyncMethod=batch`, each file is written out, and a single fsync then flushes the device. */
export function syncAll(fds: readonly number[]): void {
  for (const [position, fd] of fds.entries())
    if (position === fds.length - 1 || !writeOut(fd, WAIT_UNTIL_WRITTEN)) fsyncSync(fd);
}
