import { rmdirSync } from "node:fs";
import { listIfPresent, lstatIfPresent, makeFolders, readIfPresent, removeIfPresent, resolveLinks } from "../base/disk";
import { giveNewFilesIn } from "../base/ownership";
import { runGit } from "../base/system-git";
import { writeCommit } from "../objects/commit";
import { writeTree } from "../objects/tree";
import { platform } from "../platform/current";
import { basename, dirname, resolve } from "../platform/paths";
import { repositoryAt } from "../repository/discovery";
import type { Repository } from "../repository/repository";

/** All that a worktree's registration holds until its `gitdir` has been written. */
const EARLY_FILES = new Set(["locked", "gitdir"]);

/** Git passes over a registration without `gitdir`, so renaming that file ends it in one step. */
const RETIRED_GITDIR = "gitdir-retired";

/** A linked worktree to be made. Without `commit`, its branch is unborn. */
export interface NewWorktree {
  directory: string;
  commit?: string;
  branch?: string;
}

export function isValidBranchName(repository: Repository, name: string): boolean {
  const checked = runGit(repository, ["check-ref-format", "--normalize", `refs/heads/${name}`], { accept: [1] });
  return checked.trim() === `refs/heads/${name}` && !name.startsWith("-") && name !== "HEAD";
}

/** Registers a worktree with its HEAD and index, and no files: git would convert their content. */
export function addEmptyWorktree(repository: Repository, { directory, commit, branch }: NewWorktree): void {
  const { projectObjects: objects, env } = repository;
  // Git before 2.42 cannot add a worktree without a commit, so it gets an empty commit that no ref holds.
  const start = commit ?? writeCommit(objects, { tree: writeTree(objects, []), parents: [], at: 0, message: "empty" });
  objects.flush();
  const head = branch && commit ? ["--no-track", "-b", branch] : ["--detach"];
  makeFolders(directory);
  using _given = giveNewFilesIn(directory);
  runGit(repository, ["worktree", "add", "--quiet", "--no-checkout", ...head, "--", directory, start]);
  const location = repositoryAt(directory);
  if (!location) throw new Error(`git made no worktree in ${directory}`);
  runGit({ location, env }, commit ? ["read-tree", "HEAD"] : ["symbolic-ref", "HEAD", `refs/heads/${branch}`]);
  // Otherwise git would take every file that a sparse checkout leaves out for deleted.
  if (commit && repository.config.flag("core.sparsecheckout"))
    runGit({ location, env }, ["sparse-checkout", "reapply"]);
}

/** Removes the repository's linked worktree, with all that is in it. */
export function removeWorktree({ location, env }: Repository): void {
  const { root, gitDir, commonDir } = location;
  try {
    // From outside, since Windows cannot remove a folder that a process is in.
    const outside = { root: commonDir, gitDir: commonDir, commonDir, isPrivate: true };
    runGit({ location: outside, env }, ["worktree", "remove", "--force", "--", root]);
  } catch (error) {
    // If that process is the user's shell, git has done all else.
    if (lstatIfPresent(gitDir) || listIfPresent(root).length > 0) throw error;
  }
}

/** The folders in which git has registered a worktree at `directory`, or had begun to. */
function registrations(registry: string, directory: string): string[] {
  return listIfPresent(registry).flatMap((name) => {
    const read = (file: string) => readIfPresent(`${registry}/${name}/${file}`)?.toString().trim();
    const pointer = read("gitdir") ?? read(RETIRED_GITDIR);
    const isMatch = pointer
      ? resolve(registry, name, pointer) === `${directory}/.git`
      : name.startsWith(basename(directory)) &&
        listIfPresent(`${registry}/${name}`).every((file) => EARLY_FILES.has(file));
    return isMatch ? [`${registry}/${name}`] : [];
  });
}

/** Whether a folder holds nothing but, at most, the `.git` file that ties it to the registry. */
function isUnused(registry: string, directory: string): boolean {
  const found = lstatIfPresent(directory);
  if (found && (!found.isDirectory() || listIfPresent(directory).some((name) => name !== ".git"))) return false;
  if (lstatIfPresent(`${directory}/.git`)?.isFile() === false) return false;
  const pointer = readIfPresent(`${directory}/.git`)?.toString().trim();
  return !pointer || dirname(resolve(directory, pointer.replace(/^gitdir: /, ""))) === registry;
}

/**
 * Takes back `addEmptyWorktree`, even if a crash interrupted that call or an earlier removal.
 * A worktree that holds any file is left as it is.
 */
export function removeEmptyWorktree(repository: Repository, worktree: NewWorktree, keepsFolder = false): void {
  const { directory, commit, branch } = worktree;
  const { commonDir } = repository.location;
  const registry = resolveLinks(`${commonDir}/worktrees`);
  if (!isUnused(registry, directory)) return;
  for (const folder of registrations(registry, directory)) {
    // That file goes last, since it is what tells whose folder this is.
    if (readIfPresent(`${folder}/gitdir`)?.length) platform.rename(`${folder}/gitdir`, `${folder}/${RETIRED_GITDIR}`);
    for (const name of listIfPresent(folder)) if (name !== RETIRED_GITDIR) platform.removeTree(`${folder}/${name}`);
    platform.removeTree(folder);
  }
  removeIfPresent(`${directory}/.git`);
  if (!keepsFolder && lstatIfPresent(directory)) rmdirSync(directory);
  if (!branch || !commit) return;
  const ref = `refs/heads/${branch}`;
  const held = repository.refs.read(ref);
  // The git that was killed while making the branch left its lock, which would refuse the name for good.
  if (!held) removeIfPresent(`${commonDir}/${ref}.lock`);
  else if (held === commit) runGit(repository, ["update-ref", "-d", ref, commit]);
}
