import { lstatSync, renameSync, utimesSync, writeFileSync } from "node:fs";
import { inFolderOf } from "../base/disk";
import { errno } from "../base/errors";

const LONG_AGO = new Date("2001-01-01");

/**
 * Whether a rename moves its folder's times. On some disks it does not, and a folder's stat data then cannot show that
 * its listing still holds. This is tried in `cacheDir`, since nothing may be written in the worktree.
 */
export function renamesMoveFolderTimes(root: string, cacheDir: string): boolean {
  const folder = `${cacheDir}/probe`;
  const file = `${folder}/before`;
  const worktree = lstatSync(root);
  // The disks that are known to fail also keep only whole seconds.
  const guess = worktree.ctimeMs % 1000 !== 0 || worktree.mtimeMs % 1000 !== 0;
  try {
    if (lstatSync(cacheDir).dev !== worktree.dev) return guess;
    inFolderOf(file, () => writeFileSync(file, ""));
    utimesSync(folder, LONG_AGO, LONG_AGO);
    const before = lstatSync(folder).mtimeMs;
    renameSync(file, `${folder}/after`);
    return lstatSync(folder).mtimeMs !== before;
  } catch (error) {
    if (!errno(error)) throw error;
    return guess;
  }
}
