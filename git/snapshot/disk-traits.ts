/** What a worktree's disk can do. It is tried out in the cache's folder, since nothing may be written in the worktree. */

import { chmodSync, lstatSync, rmSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { lstatIfPresent, makeFolders } from "../base/disk";
import { errno } from "../base/errors";
import { platform } from "../platform/current";
import { dirname } from "../platform/paths";
import type { GitConfig } from "../repository/config";

export interface DiskTraits {
  /** Without this, a folder's stat data cannot show that its listing still holds. */
  renamesMoveFolderTimes: boolean;
  /** What `chmod` can change: all of a mode, only whether a file is read-only, or nothing. */
  keeps: "modes" | "read_only" | "nothing";
  makesLinks: boolean;
  /** As on APFS, an old modification time pulls the birth time back, and each new file has a higher inode. */
  agesByInode: boolean;
  /** Where these were tried out, by `placeOf`. Absent from a guess. */
  triedAt?: string;
}

const LONG_AGO = new Date("2001-01-01");

/** Git turns `core.symlinks` off where it finds that it can make no link. */
export function gitMakesLinks(config: GitConfig): boolean {
  return config.get("core.symlinks") === undefined || config.flag("core.symlinks");
}

/** Differs once the worktree has been copied to another disk, or is seen from another system. */
function placeOf(root: string): string {
  const stat = lstatIfPresent(root);
  return `${platform.name} ${stat?.dev} ${stat?.ino} ${stat?.birthtimeMs}`;
}

/** `traits`, if they were tried out for this very worktree. */
export function stillTrue(traits: DiskTraits | undefined, root: string): DiskTraits | undefined {
  return traits?.triedAt === placeOf(root) ? traits : undefined;
}

/** For a worktree on another disk than the cache. It trusts the modes, since a wrong doubt would widen them. */
function guessTraits(root: string, config: GitConfig): DiskTraits {
  const stat = lstatIfPresent(root);
  return {
    // The disks that are known to fail also keep only whole seconds.
    renamesMoveFolderTimes: !stat || stat.ctimeMs % 1000 !== 0 || stat.mtimeMs % 1000 !== 0,
    keeps: platform.hasPermissionBits ? "modes" : "read_only",
    makesLinks: gitMakesLinks(config),
    agesByInode: false,
  };
}

/** A disk may refuse what it cannot do, or pretend to do it. Any other failure proves nothing. */
function attempt(change: () => void): void {
  try {
    change();
  } catch (error) {
    if (!["ENOSYS", "ENOTSUP", "EOPNOTSUPP", "EPERM", "EACCES", "EINVAL"].includes(errno(error) ?? "")) throw error;
  }
}

function tryTraits(folder: string): DiskTraits {
  const file = `${folder}/file`;
  const modeAfter = (mode: number) => {
    attempt(() => chmodSync(file, mode));
    return lstatSync(file).mode & 0o777;
  };
  writeFileSync(`${folder}/first`, "");
  attempt(() => utimesSync(folder, LONG_AGO, LONG_AGO));
  const before = lstatSync(folder).mtimeMs;
  platform.rename(`${folder}/first`, file);
  const renamesMoveFolderTimes = lstatSync(folder).mtimeMs !== before;

  attempt(() => utimesSync(file, LONG_AGO, LONG_AGO));
  const { birthtimeMs, ino } = lstatSync(file);
  const keepsReadOnly = !(modeAfter(0o444) & 0o200);
  const keepsModes = modeAfter(0o755) === 0o755 && modeAfter(0o644) === 0o644;
  rmSync(file);
  writeFileSync(file, "");
  attempt(() => symlinkSync("file", `${folder}/link`));
  return {
    renamesMoveFolderTimes,
    keeps: (keepsModes && "modes") || (keepsReadOnly && "read_only") || "nothing",
    makesLinks: lstatIfPresent(`${folder}/link`)?.isSymbolicLink() === true,
    agesByInode: birthtimeMs === LONG_AGO.getTime() && lstatSync(file).ino > ino,
  };
}

/** No other process may be using `folder`. */
export function probeDisk(root: string, folder: string, config: GitConfig): DiskTraits {
  try {
    if (lstatSync(dirname(folder)).dev !== lstatSync(root).dev) return guessTraits(root, config);
    platform.removeTree(folder);
    makeFolders(folder);
    try {
      return { ...tryTraits(folder), triedAt: placeOf(root) };
    } finally {
      platform.removeTree(folder);
    }
  } catch (error) {
    if (!errno(error)) throw error;
    return guessTraits(root, config);
  }
}
