/** The files of a fork's worktree that no snapshot holds, and that would be missed if it were removed. */

import { baseName, isWithin } from "../../git/base/paths";
import { type GitTarget, runGit } from "../../git/base/system-git";
import { folderKind, isLitter } from "../../git/base/tool-files";
import { STAGING_FOLDER } from "../../git/copy/staging";
import { stampsAt } from "../../git/copy/stamps";
import { hasOwnCommits } from "../../git/copy/submodules";
import { isLog } from "../../git/protect/rules";
import { repositoryAt } from "../../git/repository/discovery";
import type { Repository } from "../../git/repository/repository";
import type { SnapshotView } from "../../git/snapshot/view";
import { copiesIn, forkOfWorktree } from "../store/fork-worktree";
import { agentsState } from "./ignored-files";

/** A file that is not as it was copied, or as the set-up left it. */
export interface Unrecorded {
  path: string;
  /** The uncaptured path that it is, or lies in, and why snapshots leave that out. */
  top: string;
  reason: string;
  isNew: boolean;
}

/** `cache`: nobody would miss it. `rebuildable`: a build or an install makes it again. */
export type Worth = "cache" | "rebuildable" | "work";

export function worthOf({ path, top, isNew }: Omit<Unrecorded, "reason">): Worth {
  const names = path.split("/");
  const folders = names.slice(0, -1).map(folderKind);
  if (names.includes(".git")) return "work";
  if (folders.includes("cache") || isLitter(baseName(path))) return "cache";
  if (isLog(path) || (top !== path && folderKind(baseName(top)) === "output")) return "rebuildable";
  const inDependencies = folders.lastIndexOf("dependencies") + 1;
  // A changed file of a package may be a fix by hand. What starts with a dot beside the packages is the installer's own.
  return inDependencies > 0 && (isNew || names[inDependencies]?.startsWith(".")) ? "rebuildable" : "work";
}

/** `ours` are the files that mendcode writes for the agents, by their whole paths. */
export function unrecordedFiles(
  { root, location }: Repository,
  uncaptured: Iterable<[path: string, reason: string]>,
  ours: ReadonlySet<string>,
): Unrecorded[] {
  const copies = copiesIn(location);
  const disposable = [STAGING_FOLDER, ...agentsState()];
  const isOurs = (path: string) =>
    ours.has(`${root}/${path.replace(/\.mendcode-tmp$/, "")}`) || disposable.some((own) => isWithin(path, own));
  return [...uncaptured].flatMap(([top, reason]): Unrecorded[] => {
    if (reason === "sparse") return [];
    // What cannot be read, or is a worktree itself, is not looked into.
    if (reason === "unreadable" || reason === "worktree") return [{ path: top, top, reason, isNew: true }];
    return Array.from(stampsAt(root, top))
      .filter(([path, stamp]) => copies.get(path) !== stamp && !isOurs(path))
      .map(([path]) => ({ path, top, reason, isNew: !copies.has(path) }));
  });
}

/** Names a folder in place of its files, if it holds several of them. */
export function pathsOf(files: readonly Unrecorded[]): string[] {
  return Array.from(
    Map.groupBy(files, ({ top }) => top),
    ([top, [first, second]]) => (first && !second ? first.path : `${top}/`),
  );
}

/** Whether the index holds content that is neither in HEAD nor in the files. */
export function hasContentOnlyStaged(target: GitTarget): boolean {
  return /^[^ \n][^ \n] /m.test(
    runGit(target, ["--no-optional-locks", "status", "--porcelain", "--untracked-files=no"]),
  );
}

/** The nested repositories, but for the submodules that were copied and have gained nothing of their own. */
export function repositoriesWithWork({ root, location, env }: Repository, now: SnapshotView): string[] {
  const submodules = new Map(Object.entries(forkOfWorktree(location)?.submodules ?? {}));
  return [...now.repositories].filter((path) => {
    const tips = submodules.get(path);
    const nested = repositoryAt(`${root}/${path}`);
    if (!tips || !nested) return true;
    return hasOwnCommits({ location: nested, env }, tips) || hasContentOnlyStaged({ location: nested, env });
  });
}
