/**
 * What the recorder needs to know of the world outside history, kept from the moment of a hook that could not get the
 * lock. Each function here answers for that moment while such a hook is being recorded, and otherwise for now.
 */
import { lstatIfPresent } from "../../git/base/disk";
import { lineage, onDisk } from "../../git/base/paths";
import * as is from "../../git/base/schema";
import { type GitPosition, gitPosition, stashCommits } from "../../git/history/position";
import type { ProjectHead } from "../../git/refs/store";
import type { Repository } from "../../git/repository/repository";
import { Owner } from "../base/processes";

const text = is.optional(is.string());

/** By the file system's clock. A deleted path has no birth, and its folder's time of change. */
const FileTimes = is.object({ changedAt: is.optional(is.number()), bornAt: is.optional(is.number()) });
export type FileTimes = is.Infer<typeof FileTimes>;

export const WorktreeMoment = is.object({
  /** The worktree's key. */
  key: is.string(),
  /** Absent if snapshots are off, or after a `failure`. */
  snapshot: is.optional(
    is.object({
      files: is.string(),
      meta: is.string(),
      movedIn: is.array(is.object({ path: is.string(), id: is.string() })),
    }),
  ),
  failure: text,
  /** Of the paths that had changed since the snapshot before. */
  times: is.record(FileTimes),
  head: is.object({ commit: text, branch: text }),
  position: is.object({ commit: text, logSize: is.optional(is.number()), unfinished: text }),
  stashes: is.array(is.string()),
  /** The newest restore that was over before the scan began. The snapshot may show a part of any later one. */
  afterRestore: text,
});
export type WorktreeMoment = is.Infer<typeof WorktreeMoment>;

export const Moment = is.object({
  at: is.number(),
  /** The length of each agent's log that a running turn may have. */
  logSizes: is.record(is.number()),
  /** Those agents' processes that had ended. */
  ended: is.array(Owner),
  worktrees: is.array(WorktreeMoment),
});
export type Moment = is.Infer<typeof Moment>;

/** A workspace, as far as this file needs one. */
interface Viewpoint {
  repository: Repository;
  past?: Moment;
}

export function pastWorktree({ repository, past }: Viewpoint): WorktreeMoment | undefined {
  return past?.worktrees.find(({ key }) => key === repository.worktreeKey);
}

export function fileTimes(viewpoint: Viewpoint, path: string): FileTimes {
  const past = pastWorktree(viewpoint);
  if (past) return past.times[path] ?? {};
  for (const nearest of [...lineage(path), ""]) {
    const stat = lstatIfPresent(onDisk(viewpoint.repository.root, nearest));
    if (stat) return { changedAt: stat.ctimeMs, bornAt: nearest === path ? stat.birthtimeMs : undefined };
  }
  return {};
}

export function headOf(viewpoint: Viewpoint): ProjectHead {
  return pastWorktree(viewpoint)?.head ?? viewpoint.repository.refs.head();
}

export function positionOf(viewpoint: Viewpoint, earlier?: GitPosition): GitPosition {
  return pastWorktree(viewpoint)?.position ?? gitPosition(viewpoint.repository, earlier);
}

export function stashesOf(viewpoint: Viewpoint): string[] {
  return pastWorktree(viewpoint)?.stashes ?? stashCommits(viewpoint.repository);
}
