/** History can arrive from anywhere, plain `git fetch` included, so its paths are judged before any is written. */

import { GitError } from "../base/errors";
import { isReservedName, lineage, parentPath } from "../base/paths";
import { whyUnusable } from "../platform/paths";
import { type Change, isContent } from "../snapshot/compare";

/** Whether a path is absolute, climbs with `..` or passes through a spelling of `.git`. */
export function leavesWorktree(path: string): boolean {
  return path.split("/").some(isReservedName);
}

export function unsafePath(path: string): GitError {
  return new GitError(
    "damaged",
    `The history holds an unsafe path: ${JSON.stringify(path)}.`,
    "mendcode never records such a path. Do not trust the place that this session came from.",
  );
}

/** A path that is sound elsewhere may reach another file here, as `a\..\b`, `a:b` and `a.` do on Windows. */
function whyUnusableHere(path: string): string | undefined {
  return path.split("/").map(whyUnusable).find(Boolean);
}

export function isWritablePath(path: string): boolean {
  return !leavesWorktree(path) && whyUnusableHere(path) === undefined;
}

export function requireWritablePath(path: string): void {
  if (leavesWorktree(path)) throw unsafePath(path);
  const reason = whyUnusableHere(path);
  if (reason !== undefined) throw unusablePath(path, reason);
}

export function unusablePath(path: string, reason: string): GitError {
  return new GitError(
    "unsupported",
    `${JSON.stringify(path)} cannot be written here: ${reason}.`,
    "Rename it in a later turn on the system that it came from, or work there.",
  );
}

/** The first path that leaves the worktree, or that lies below a link or file among the same writes. */
export function unsafeWrite(writes: readonly Change[]): string | undefined {
  const leaves = new Set(writes.filter(({ to }) => isContent(to)).map(({ path }) => path));
  return writes.find(
    ({ path, to }) => !isWritablePath(path) || (to && lineage(parentPath(path)).some((folder) => leaves.has(folder))),
  )?.path;
}

export function requireSafeWrites(writes: readonly Change[]): void {
  const path = unsafeWrite(writes);
  if (path === undefined) return;
  requireWritablePath(path);
  throw unsafePath(path);
}
