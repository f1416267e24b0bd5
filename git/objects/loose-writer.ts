import { closeSync, existsSync, openSync, writeFileSync } from "node:fs";
import { inFolderOf, listIfPresent, makeFolders, removeIfPresent } from "../base/disk";
import { errno } from "../base/errors";
import { platform } from "../platform/current";
import { dirname } from "../platform/paths";
import { encodeLoose, type GitObject } from "./object";

/** `git prune` clears files with this prefix, and `git fsck` passes over them. */
export const TEMPORARY_PREFIX = "tmp_obj_mendcode_";

export function loosePath(directory: string, id: string): string {
  return `${directory}/${id.slice(0, 2)}/${id.slice(2)}`;
}

/** The first one goes last: while it is there, the next writer knows that more may be. */
export function removeTemporaryObjects(directory: string): void {
  const names = listIfPresent(directory).filter((name) => name.startsWith(TEMPORARY_PREFIX));
  for (const name of names.sort().reverse()) removeIfPresent(`${directory}/${name}`);
}

function createTemporary(path: string, isFirst: boolean): number {
  try {
    return openSync(path, "wx", 0o444);
  } catch (error) {
    // Writers hold the repository's lock, so the existing file was left by a crash.
    if (errno(error) !== "EEXIST") throw error;
    if (isFirst) removeTemporaryObjects(dirname(path));
    else removeIfPresent(path);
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
    // The first file to be made is the last to be renamed, so a crash that leaves any leaves that one.
    for (const [id, object] of [...objects].reverse()) {
      const temporary = `${directory}/${TEMPORARY_PREFIX}${files.length}`;
      const fd = createTemporary(temporary, files.length === 0);
      files.push({ fd, temporary, path: loosePath(directory, id) });
      const file = encodeLoose(object);
      writeFileSync(fd, file);
      bytes += file.length;
      platform.startSync(fd);
    }
    platform.syncAll(files.map(({ fd }) => fd));
    for (const { temporary, path } of files.toReversed()) {
      // Checked first, since most folders are missing after `git gc`, and a process's first thrown error costs 1 ms.
      if (!existsSync(dirname(path))) makeFolders(dirname(path));
      inFolderOf(path, () => platform.rename(temporary, path));
    }
    return bytes;
  } catch (error) {
    for (const { temporary } of files.toReversed()) removeIfPresent(temporary);
    throw error;
  } finally {
    for (const { fd } of files) closeSync(fd);
  }
}
