/** History can arrive from anywhere, plain `git fetch` included, so its paths are judged before any is written. */
import { GitError } from "../base/errors";
import { isReservedName, lineage, parentPath } from "../base/paths";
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

/** The first path that leaves the worktree, or that lies below a link or file among the same writes. */
export function unsafeWrite(writes: readonly Change[]): string | undefined {
  const leaves = new Set(writes.filter(({ to }) => isContent(to)).map(({ path }) => path));
  return writes.find(
    ({ path, to }) => leavesWorktree(path) || (to && lineage(parentPath(path)).some((folder) => leaves.has(folder))),
  )?.path;
}

export function requireSafeWrites(writes: readonly Change[]): void {
  const path = unsafeWrite(writes);
  if (path !== undefined) throw unsafePath(path);
}
