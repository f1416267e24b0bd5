import { statSync } from "node:fs";
import { listIfPresent, lstatIfPresent, readIfPresent, realPath, resolveLinks } from "../base/disk";
import { type Environment, findHome } from "../base/environment";
import { GitError } from "../base/errors";
import type { Location } from "../base/location";
import { decodeName } from "../base/paths";
import { dirname, resolve } from "../platform/paths";
import { initPrivateRepository, nextPrivateLocation, privateRepositoryOf } from "./private";

/** The repository whose worktree starts exactly at `root`, if there is one. */
export function repositoryAt(root: string): Location | undefined {
  let gitDir = `${root}/.git`;
  if (!lstatIfPresent(gitDir)) return undefined;
  const pointer = /^gitdir: ([^\0\r\n]+)/.exec(decodeName(readIfPresent(gitDir) ?? Buffer.alloc(0)))?.[1];
  if (pointer) gitDir = resolve(root, pointer);
  if (!lstatIfPresent(`${gitDir}/HEAD`)) return undefined;
  gitDir = resolveLinks(gitDir);
  const common = readIfPresent(`${gitDir}/commondir`)?.toString().trimEnd();
  return { root, gitDir, commonDir: common ? resolve(gitDir, common) : gitDir, isPrivate: false };
}

/** Where git has registered the repository's worktrees, the main one first. Some may be gone. */
export function worktreeRoots({ commonDir }: Location): string[] {
  const linked = listIfPresent(`${commonDir}/worktrees`).map((name) => {
    const admin = `${commonDir}/worktrees/${name}`;
    return resolve(admin, readIfPresent(`${admin}/gitdir`)?.toString().trim() ?? ".");
  });
  return [commonDir, ...linked].map((gitFile) => dirname(gitFile));
}

/** The repository's other worktrees that are still there. */
export function otherWorktrees(location: Location): Location[] {
  return worktreeRoots(location)
    .flatMap((root) => repositoryAt(root) ?? [])
    .filter(({ commonDir, root }) => commonDir === location.commonDir && root !== location.root);
}

function isHomeOrRoot(folder: string, env: Environment): boolean {
  const home = findHome(env);
  return (
    folder === dirname(folder) ||
    (home !== undefined && lstatIfPresent(home) !== undefined && folder === realPath(home))
  );
}

/** Finds the worktree that holds `directory`. Inherited `GIT_*` variables play no part. */
export function discover(directory: string, env: Environment): Location | undefined {
  // The search stops short of the home folder. A repository there holds dotfiles, and is not the project.
  for (let folder = realPath(directory); !isHomeOrRoot(folder, env); folder = dirname(folder)) {
    const found = repositoryAt(folder);
    if (found) return found;
    if (statSync(`${folder}/.git`, { throwIfNoEntry: false })?.isFile()) {
      const message = `${folder}/.git points to a repository that is not there.`;
      throw new GitError("damaged", message, "If the repository was moved, run `git worktree repair` in it.");
    }
    if (lstatIfPresent(`${folder}/HEAD`) && lstatIfPresent(`${folder}/objects`) && lstatIfPresent(`${folder}/refs`)) {
      throw new GitError("unsupported", `${folder} is a git directory, not a worktree.`, "Run this in a worktree.");
    }
    const privateRepository = privateRepositoryOf(folder, env);
    if (privateRepository) return privateRepository;
  }
  return undefined;
}

function recordableFolder(directory: string, env: Environment): string {
  const root = realPath(directory);
  if (isHomeOrRoot(root, env)) {
    const what = root === dirname(root) ? "the root folder" : "your home folder";
    throw new GitError("unsupported", `mendcode does not record ${what} (${root}).`, "Run this in a project's folder.");
  }
  return root;
}

/** Gives a folder that is no repository a private one, leaving the folder itself untouched. */
export function createPrivateRepository(directory: string, env: Environment): Location {
  return initPrivateRepository(recordableFolder(directory, env), env);
}

/** What `createPrivateRepository` would return. Nothing is made. */
export function planPrivateRepository(directory: string, env: Environment): Location {
  return nextPrivateLocation(recordableFolder(directory, env), env);
}
