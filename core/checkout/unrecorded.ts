/** The files of a fork's worktree that no snapshot holds, and that would be missed if it were removed. */

import { existsSync } from "node:fs";
import { finishedPath, lstatIfPresent } from "../../git/base/disk";
import { baseName, isWithin, onDisk } from "../../git/base/paths";
import { type GitTarget, runGit } from "../../git/base/system-git";
import { folderKind, isLitter } from "../../git/base/tool-files";
import { STAGING_FOLDER } from "../../git/copy/staging";
import { stampsAt } from "../../git/copy/stamps";
import { hasOwnCommits } from "../../git/copy/submodules";
import { databaseOf } from "../../git/protect/changes";
import { isLog } from "../../git/protect/rules";
import { repositoryAt } from "../../git/repository/discovery";
import type { Repository } from "../../git/repository/repository";
import type { SnapshotView } from "../../git/snapshot/view";
import { agentsState } from "../agents/registry";
import { isCredentialFile } from "../secrets/credential-files";
import { forkOfWorktree, providedFiles } from "../store/fork-worktree";

/** An uncaptured file that is more than a copy of one that still exists. */
export interface Unrecorded {
  path: string;
  /** The uncaptured path that it is, or lies in, and why snapshots leave that out. */
  top: string;
  reason: string;
  /** `made`: it is as the set-up left it. `last_copy`: it is as it was copied, and the original has gone since. */
  state: "new" | "changed" | "made" | "last_copy";
}

/** `cache`: nobody would miss it. `rebuildable`: a build or an install makes it again. */
export type Worth = "cache" | "rebuildable" | "work";

export function worthOf({ path, top, state }: Omit<Unrecorded, "reason">): Worth {
  const names = path.split("/");
  if (state === "made" || names.includes("__pycache__")) return "cache";
  if (names.includes(".git")) return "work";
  // Deeper down, in a folder such as `data`, a name says little about what a file is to the user.
  const depth = Math.min(top.split("/").length, names.length - 1);
  const kinds = names.slice(0, -1).map(folderKind);
  const inDependencies = kinds.slice(0, depth).includes("dependencies") ? kinds.lastIndexOf("dependencies") + 1 : 0;
  const isLoose = top === path;
  if (kinds.slice(0, inDependencies > 0 ? undefined : depth).includes("cache")) return "cache";
  if (isLoose && isLitter(baseName(path)) && !/\.sw[op]$/.test(path)) return "cache";
  if (inDependencies > 0) {
    // A changed file of a package may be a fix by hand. What starts with a dot beside the packages is the installer's.
    return state !== "changed" || names[inDependencies]?.startsWith(".") ? "rebuildable" : "work";
  }
  if (isCredentialFile(path)) return "work";
  const isOutput = !isLoose && folderKind(baseName(top)) === "output";
  return isOutput || (isLog(path) && (isLoose || /^logs?$/.test(baseName(top)))) ? "rebuildable" : "work";
}

/** `ours` are the files that mendcode writes for the agents, by their whole paths. */
export function unrecordedFiles(
  { root, location }: Repository,
  uncaptured: Iterable<[path: string, reason: string]>,
  ours: ReadonlySet<string>,
): Unrecorded[] {
  const [copied, made] = [providedFiles(location, "copied"), providedFiles(location, "made")];
  const { source, project } = forkOfWorktree(location) ?? {};
  const disposable = [STAGING_FOLDER, ...agentsState()];
  const isOurs = (path: string) =>
    ours.has(`${root}/${finishedPath(path)}`) || disposable.some((own) => isWithin(path, own));
  const hasOriginal = (path: string) => [source, project].some((from) => from && existsSync(onDisk(from, path)));
  const stateOf = (path: string, stamp: string, top: string): Unrecorded["state"] | undefined => {
    if (made.get(path) === stamp) return "made";
    if (copied.get(path) !== stamp) return copied.has(path) || made.has(path) ? "changed" : "new";
    // A database's journal comes and goes.
    const mayBeMissed = worthOf({ path, top, state: "last_copy" }) === "work" && databaseOf(path) === path;
    return mayBeMissed && !hasOriginal(path) && !lstatIfPresent(onDisk(root, path))?.isSymbolicLink()
      ? "last_copy"
      : undefined;
  };
  return [...uncaptured].flatMap(([top, reason]): Unrecorded[] => {
    if (reason === "sparse") return [];
    // What cannot be read, or is a worktree itself, is not looked into.
    if (reason === "unreadable" || reason === "worktree") return [{ path: top, top, reason, state: "new" }];
    return [...stampsAt(root, top)].flatMap(([path, stamp]) => {
      const state = stateOf(path, stamp, top);
      return state && !isOurs(path) ? [{ path, top, reason, state }] : [];
    });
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
