import { mkdirSync, realpathSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { lstatIfPresent, readIfPresent, removeIfPresent, replaceFile, resolveLinks } from "../base/disk";
import { dataHome, type Environment, homeFolder } from "../base/environment";
import { GitError } from "../base/errors";
import type { Location } from "../base/location";
import { decodeName } from "../base/paths";

export function shortHash(text: string): string {
  return Bun.CryptoHasher.hash("sha256", text, "hex").slice(0, 16);
}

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

function privateLocation(root: string, env: Environment): Location {
  const gitDir = `${dataHome(env)}/mendcode/repositories/${shortHash(root)}`;
  return { root, gitDir, commonDir: gitDir, isPrivate: true };
}

/** A file in a private repository. It says that the folder now has its own `.git`, to which the history was moved. */
export const HANDED_OVER = "handed-over";

export function privateRepositoryOf(root: string, env: Environment): Location | undefined {
  const location = privateLocation(root, env);
  const has = (name: string) => lstatIfPresent(`${location.gitDir}/${name}`) !== undefined;
  return has("HEAD") && !has(HANDED_OVER) ? location : undefined;
}

function isHomeOrRoot(folder: string, env: Environment): boolean {
  const home = homeFolder(env);
  return folder === "/" || (lstatIfPresent(home) !== undefined && folder === realpathSync(home));
}

/** Finds the worktree that holds `directory`. Inherited `GIT_*` variables play no part. */
export function discover(directory: string, env: Environment): Location | undefined {
  // The search stops short of the home folder. A repository there holds dotfiles, and is not the project.
  for (let folder = realpathSync(directory); !isHomeOrRoot(folder, env); folder = dirname(folder)) {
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

/** Gives a folder that is no repository a private one, leaving the folder itself untouched. */
export function createPrivateRepository(directory: string, env: Environment): Location {
  const root = realpathSync(directory);
  if (isHomeOrRoot(root, env)) {
    const what = root === "/" ? "the root folder" : "your home folder";
    throw new GitError("unsupported", `mendcode does not record ${what} (${root}).`, "Run this in a project's folder.");
  }
  const location = privateLocation(root, env);
  mkdirSync(location.gitDir, { recursive: true, mode: 0o700 });
  for (const folder of ["objects", "refs"]) mkdirSync(`${location.gitDir}/${folder}`, { recursive: true });
  replaceFile(`${location.gitDir}/config`, "[core]\n\trepositoryformatversion = 0\n\tbare = true\n");
  replaceFile(`${location.gitDir}/description`, `${root}\n`);
  removeIfPresent(`${location.gitDir}/${HANDED_OVER}`);
  // Last, because HEAD is what makes it discoverable.
  replaceFile(`${location.gitDir}/HEAD`, "ref: refs/heads/main\n");
  return location;
}
