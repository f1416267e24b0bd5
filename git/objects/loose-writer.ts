import { closeSync, existsSync, mkdirSync, openSync, renameSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { inFolderOf, removeIfPresent } from "../base/disk";
import { errno } from "../base/errors";
import { platform } from "../platform/current";
import { encodeLoose, type GitObject } from "./object";

/** `git prune` clears files with this prefix, and `git fsck` passes over them. */
export const TEMPORARY_PREFIX = "tmp_obj_mendcode_";

export function loosePath(directory: string, id: string): string {
  return `${directory}/${id.slice(0, 2)}/${id.slice(2)}`;
}

function createTemporary(path: string): number {
  try {
    return openSync(path, "wx", 0o444);
  } catch (error) {
    // Writers hold the repository's lock, so the existing file was left by a crash.
    if (errno(error) !== "EEXIST") throw error;
    removeIfPresent(path);
    return openSync(path, "wx", 0o444);
  }
}

/**
 * Writes a batch of loose objects: all of them reach the disk under temporary names before any is renamed.
 * They are renamed in the order given, so a tree never exists before its entries do. Returns the bytes written.
 */
export function writeLooseObjects(directory: string, objects: ReadonlyMap<string, GitObject>): number {
  let bytes = 0;
  const files: { fd: number; temporary: string; path: string }[] = [];
  try {
    for (const [id, object] of objects) {
      const temporary = `${directory}/${TEMPORARY_PREFIX}${files.length}`;
      const fd = createTemporary(temporary);
      files.push({ fd, temporary, path: loosePath(directory, id) });
      const file = encodeLoose(object);
      writeFileSync(fd, file);
      bytes += file.length;
      platform.startSync(fd);
    }
    platform.syncAll(files.map(({ fd }) => fd));
    for (const { temporary, path } of files) {
      // Checked first, since most folders are missing after `git gc`, and a process's first thrown error costs 1 ms.
      if (!existsSync(dirname(path))) mkdirSync(dirname(path), { recursive: true });
      inFolderOf(path, () => renameSync(temporary, path));
    }
    return bytes;
  } catch (error) {
    for (const { temporary } of files) removeIfPresent(temporary);
    throw error;
  } finally {
    for (const { fd } of files) closeSync(fd);
  }
}
