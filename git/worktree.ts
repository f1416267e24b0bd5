import { rmdirSync, rmSync } from "node:fs";
import { resolve } from "node:path";
import { repositoryAt } from "./discovery";
import { listIfPresent, lstatIfPresent, readIfPresent, removeIfPresent } from "./disk";
import { writeCommit } from "./objects/commit";
import { writeTree } from "./objects/tree";
import type { Repository } from "./repository";
import { runGit } from "./system-git";

/** A linked worktree to be made. With no commit, its branch is one that has none yet. */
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
  const { objects, env } = repository;
  // Git before 2.42 cannot add a worktree without a commit, so it is given one that nothing keeps.
  const start = commit ?? writeCommit(objects, { tree: writeTree(objects, []), parents: [], at: 0, message: "empty" });
  objects.flush();
  const head = branch && commit ? ["--no-track", "-b", branch] : ["--detach"];
  runGit(repository, ["worktree", "add", "--quiet", "--no-checkout", ...head, "--", directory, start]);
  const location = repositoryAt(directory);
  if (!location) throw new Error(`git made no worktree in ${directory}`);
  runGit({ location, env }, commit ? ["read-tree", "HEAD"] : ["symbolic-ref", "HEAD", `refs/heads/${branch}`]);
}

/** Takes back `addEmptyWorktree`, however far it got. A worktree that holds any file is left as it is. */
export function removeEmptyWorktree(repository: Repository, { directory, commit, branch }: NewWorktree): void {
  if (listIfPresent(directory).some((name) => name !== ".git")) return;
  const registry = `${repository.location.commonDir}/worktrees`;
  for (const name of listIfPresent(registry)) {
    const pointer = readIfPresent(`${registry}/${name}/gitdir`)?.toString().trim();
    if (pointer && resolve(registry, name, pointer) === `${directory}/.git`)
      rmSync(`${registry}/${name}`, { recursive: true });
  }
  removeIfPresent(`${directory}/.git`);
  if (lstatIfPresent(directory)) rmdirSync(directory);
  const ref = `refs/heads/${branch}`;
  if (branch && commit && repository.refs.read(ref) === commit) runGit(repository, ["update-ref", "-d", ref, commit]);
}
