import { closeSync, fsyncSync, openSync, renameSync, writeFileSync } from "node:fs";
import { inFolderOf, removeIfPresent } from "../disk";
import { errno } from "../errors";
import { bindLibc } from "../libc";
import { encodeLoose, type GitObject } from "./object";

/** `git prune` clears files with this prefix, and `git fsck` passes over them. */
export const TEMPORARY_PREFIX = "tmp_obj_mendcode_";
const START_WRITING = 2;
const WAIT_UNTIL_WRITTEN = 7;

function bindWriteOut() {
  return bindLibc({ sync_file_range: { args: ["i32", "i64", "i64", "u32"], returns: "i32" } })?.sync_file_range;
}

export function loosePath(directory: string, id: string): string {
  return `${directory}/${id.slice(0, 2)}/${id.slice(2)}`;
}

function createTemporary(path: string): number {
  try {
    return openSync(path, "wx", 0o444);
  } catch (error) {
    // Writers hold the repository's lock, so this one was left by a crash.
    if (errno(error) !== "EEXIST") throw error;
    removeIfPresent(path);
    return openSync(path, "wx", 0o444);
  }
}

/**
 * Writes a batch of loose objects: all of them reach the disk under temporary names before any gets its own.
 * As in git's `core.fsyncMethod=batch`, each is written out and a single fsync then flushes the device.
 * They are named in the order given, so a tree that exists has its entries.
 */
export function writeLooseObjects(directory: string, objects: ReadonlyMap<string, GitObject>): void {
  const writeOut = bindWriteOut();
  const files: { fd: number; temporary: string; path: string }[] = [];
  try {
    for (const [id, object] of objects) {
      const temporary = `${directory}/${TEMPORARY_PREFIX}${files.length}`;
      const fd = createTemporary(temporary);
      files.push({ fd, temporary, path: loosePath(directory, id) });
      writeFileSync(fd, encodeLoose(object));
      writeOut?.(fd, 0, 0, START_WRITING);
    }
    for (const [position, { fd }] of files.entries()) {
      if (position === files.length - 1 || writeOut?.(fd, 0, 0, WAIT_UNTIL_WRITTEN) !== 0) fsyncSync(fd);
    }
    for (const { temporary, path } of files) inFolderOf(path, () => renameSync(temporary, path));
  } catch (error) {
    for (const { temporary } of files) removeIfPresent(temporary);
    throw error;
  } finally {
    for (const { fd } of files) closeSync(fd);
  }
}
