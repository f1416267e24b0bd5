/** What `review` and `commit` start from: a turn's own changes to files, and the files as they are now. */
import type { Version, Versions } from "../../git/merge/versions";
import type { Repository } from "../../git/repository/repository";
import type { WorktreeReader } from "../../git/restore/worktree-reader";
import { type Change, isContent, touchesContent } from "../../git/snapshot/compare";
import type { TurnRecord } from "../model/state";
import { turnChangeSet } from "./turn-changes";

export interface Work {
  /** A side that is a folder counts as absent. */
  changes: Change[];
  /** The paths that the turn may have changed besides. */
  doubted: string[];
}

export function workOf(repository: Repository, turn: TurnRecord): Work {
  const { changes, skipped } = turnChangeSet(repository, turn, { direction: "forward", keepUnknown: true });
  const asFile = (entry: Version) => (isContent(entry) ? entry : undefined);
  return {
    changes: changes.filter(touchesContent).map(({ path, from, to }) => ({ path, from: asFile(from), to: asFile(to) })),
    doubted: skipped.flatMap(({ path, reason }) => (reason === "unknown" || reason === "background" ? path : [])),
  };
}

/** Its content can then be read from `versions`. What is no readable file counts as absent. */
export function versionOnDisk(
  { objects }: Repository,
  reader: WorktreeReader,
  versions: Versions,
  path: string,
): Version {
  const entry = reader.entry(path);
  if (entry?.type === "unsaveable" || !isContent(entry)) return undefined;
  if (!objects.has(entry.id)) versions.write("blob", reader.content(path, entry));
  return entry;
}
