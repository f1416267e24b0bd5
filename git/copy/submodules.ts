/**
 * A snapshot holds a submodule's files, and nothing of its repository. Each worktree has its own git directories for
 * its submodules, so a new one gets copies of the old checkout's.
 */
import { constants, cpSync, writeFileSync } from "node:fs";
import { lstatIfPresent, makeFolders, resolveLinks } from "../base/disk";
import type { Environment } from "../base/environment";
import type { Location } from "../base/location";
import { giveNewFilesIn, giveToFolderOwner } from "../base/ownership";
import { compareText, isWithin } from "../base/paths";
import { type GitTarget, runGit } from "../base/system-git";
import { dirname, relative } from "../platform/paths";
import { repositoryAt } from "../repository/discovery";

/** The commits of HEAD, the branches, the tags and the stash. */
function tipsOf(target: GitTarget): string[] {
  const args = ["rev-list", "--no-walk", "--ignore-missing", "HEAD", "--branches", "--tags", "refs/stash"];
  return runGit(target, args).split("\n").filter(Boolean);
}

/** Whether a submodule has gained a commit that it alone holds, since it had these tips. */
export function hasOwnCommits(target: GitTarget, earlierTips: readonly string[]): boolean {
  const input = [...tipsOf(target), ...earlierTips.map((tip) => `^${tip}`)].map((line) => `${line}\n`).join("");
  const args = ["rev-list", "--max-count=1", "--ignore-missing", "--stdin", "--not", "--remotes"];
  return runGit(target, args, { input }) !== "";
}

/** The commit that the outer repository has for a submodule. Undefined if it has none in that folder. */
function pinnedCommit(outer: GitTarget, root: string): string | undefined {
  const path = relative(outer.location.root, root);
  const entries = runGit(outer, ["--literal-pathspecs", "ls-files", "--stage", "-z", "--", path]);
  return entries.matchAll(/160000 (\w+) 0\t([^\0]*)\0/g).find(([, , listed]) => listed === path)?.[1];
}

/** The registry of its own worktrees would make the copy claim them, and nested submodules are copied in their turn. */
function copyGitDirectory(from: string, to: string): void {
  const left = new Set([`${from}/modules`, `${from}/worktrees`]);
  const filter = (path: string) => !left.has(path) && !path.endsWith(".lock") && !path.endsWith(".ipc");
  makeFolders(dirname(to));
  cpSync(from, to, { recursive: true, mode: constants.COPYFILE_FICLONE, verbatimSymlinks: true, filter });
}

function makeSubmodule(original: Location, outer: GitTarget, root: string, commit: string | undefined): GitTarget {
  const { env } = outer;
  const gitDir = `${outer.location.gitDir}/modules/${nameOf(outer, root)}`;
  using _given = giveNewFilesIn(outer.location.gitDir);
  copyGitDirectory(original.gitDir, gitDir);
  // First of all, since the copy still names the old checkout as its worktree.
  runGit(outer, ["config", "--file", `${gitDir}/config`, "core.worktree", root]);
  runGit(outer, ["config", "--file", `${gitDir}/config.worktree`, "--unset", "core.worktree"], { accept: [5] });
  writeFileSync(`${root}/.git`, `gitdir: ${gitDir}\n`, { flag: "wx" });
  giveToFolderOwner(`${root}/.git`);
  const made = { location: { root, gitDir, commonDir: gitDir, isPrivate: false }, env };
  const lookUp = (name: string) =>
    runGit(made, ["rev-parse", "--verify", "--quiet", `${name}^{commit}`], { accept: [1] }).trim();
  const head = (commit && lookUp(commit)) || lookUp("HEAD");
  if (head) runGit(made, ["update-ref", "--no-deref", "HEAD", head]);
  runGit(made, ["read-tree", head || "--empty"]);
  return made;
}

/** Git keeps a submodule's repository under its name, which is its path unless `.gitmodules` says otherwise. */
function nameOf(outer: GitTarget, root: string): string {
  const path = relative(outer.location.root, root);
  const args = ["config", "--file", ".gitmodules", "--null", "--get-regexp", "^submodule\\..*\\.path$"];
  const entries = runGit(outer, args, { accept: [1, 128] }).matchAll(/submodule\.([^\n]+)\.path\n([^\0]*)\0/g);
  const name = entries.find(([, , named]) => named === path)?.[1];
  // Recorded files may be anyone's, and a name with `..` would lead out of the git directory.
  return name && !name.split(/[/\\]/).includes("..") ? name : path;
}

export interface SubmoduleJob {
  /** The root of the old checkout. */
  from: string;
  to: Location;
  env: Environment;
  /** The folders of the new checkout that held a repository when they were recorded. */
  paths: Iterable<string>;
  /** Its files are those of the old checkout now, so each submodule stays at the commit that it has there. */
  isAsItIsNow: boolean;
}

export interface Submodules {
  /** By path, the commits at which the HEAD and the refs of each began. */
  made: Record<string, string[]>;
  /** Submodules of which the old checkout has no repository to copy, and repositories that are no submodules. */
  plain: { path: string; isSubmodule: boolean }[];
}

export function makeSubmodules({ from, to, env, paths, isAsItIsNow }: SubmoduleJob): Submodules {
  const result: Submodules = { made: {}, plain: [] };
  const top = { location: to, env };
  const outers: GitTarget[] = [];
  for (const path of [...paths].sort(compareText)) {
    const root = `${to.root}/${path}`;
    if (resolveLinks(root) !== root || !lstatIfPresent(root)?.isDirectory()) continue;
    const outer = outers.findLast(({ location }) => isWithin(root, location.root)) ?? top;
    const pinned = pinnedCommit(outer, root);
    const original = pinned === undefined ? undefined : repositoryAt(`${from}/${path}`);
    if (!original || original.gitDir !== original.commonDir) {
      result.plain.push({ path, isSubmodule: pinned !== undefined });
      continue;
    }
    const made = makeSubmodule(original, outer, root, isAsItIsNow ? undefined : pinned);
    outers.push(made);
    result.made[path] = tipsOf(made);
  }
  return result;
}
