/**
 * The private repositories of folders that are no repository, in the user's data directory:
 *
 *   repositories/NAME/folder   the identity of the folder that it belongs to
 *   folders/INODE/NAME         an empty file, by which a folder that has moved finds it
 *
 * NAME is a hash of the folder's first path. It never changes, since the worktrees of forks point there.
 */

import {
  listIfPresent,
  lstatIfPresent,
  makeFolders,
  readIfPresent,
  removeIfEmpty,
  removeIfPresent,
  replaceFile,
  resolveLinks,
} from "../base/disk";
import { dataHome, type Environment, findDataHome } from "../base/environment";
import type { Location } from "../base/location";
import { shortHash } from "../base/short-hash";
import { parseStored } from "../base/stored-json";
import { platform } from "../platform/current";
import { basename } from "../platform/paths";
import { initBareRepository } from "./bare";
import {
  FolderIdentity,
  identityOf,
  isNewerThanHistory,
  isSameFolder,
  isStillInPlace,
  settleIdentity,
} from "./folder-identity";

function repositories(env: Environment): string {
  return `${dataHome(env)}/mendcode/repositories`;
}

function inodeIndex({ inode }: FolderIdentity, env: Environment): string {
  return `${dataHome(env)}/mendcode/folders/${inode}`;
}

export function privateLocation(root: string, name: string, env: Environment): Location {
  const gitDir = `${repositories(env)}/${name}`;
  return { root, gitDir, commonDir: gitDir, isPrivate: true };
}

/** Whether a worktree belongs to a plain folder's repository: it is that folder, or the worktree of one of its forks. */
export function isInDataHome({ commonDir, isPrivate }: Location, env: Environment): boolean {
  return isPrivate || privateRepositories(env).some(({ gitDir }) => resolveLinks(gitDir) === resolveLinks(commonDir));
}

function exists({ gitDir }: Location): boolean {
  return lstatIfPresent(`${gitDir}/HEAD`) !== undefined;
}

/** Undefined for a private repository of format 1, and for a record that a power cut has left empty. */
function recordedFolder({ gitDir }: Location): FolderIdentity | undefined {
  const text = readIfPresent(`${gitDir}/folder`)?.toString();
  return text ? parseStored(FolderIdentity, text, `${gitDir}/folder`) : undefined;
}

/** Makes a private repository that of the folder at its `root`. */
export function bindToFolder({ root, gitDir }: Location, env: Environment): void {
  settleIdentity(root);
  const folder = identityOf(root);
  if (!folder) return;
  const write = (file: string, text: string) => {
    try {
      replaceFile(file, text);
    } catch (error) {
      // Hooks of parallel calls get here together, and one may have renamed the other's temporary file.
      if (readIfPresent(file)?.toString() !== text) throw error;
    }
  };
  write(`${inodeIndex(folder, env)}/${basename(gitDir)}`, "");
  write(`${gitDir}/description`, `${root}\n`);
  write(`${gitDir}/folder`, JSON.stringify(folder));
}

function belongsTo(location: Location, recorded: FolderIdentity | undefined, folder: FolderIdentity): boolean {
  if (!recorded) {
    const lastWritten = lstatIfPresent(`${location.gitDir}/refs/mendcode/journal`)?.ctimeMs ?? Number.POSITIVE_INFINITY;
    return lastPathOf(location) === folder.path && !isNewerThanHistory(folder, lastWritten);
  }
  // A file system's snapshot of a folder has the same inode and birth time. The history stays with the original.
  return isSameFolder(recorded, folder) && (recorded.path === folder.path || !isStillInPlace(recorded));
}

export function lastPathOf({ gitDir }: Location): string {
  return readIfPresent(`${gitDir}/description`)?.toString().replace(/\n$/, "") ?? "";
}

/** The private repository of the folder at `root`. If the folder has moved, its new path is noted. */
export function privateRepositoryOf(root: string, env: Environment): Location | undefined {
  const folder = findDataHome(env) && lstatIfPresent(repositories(env)) && identityOf(root);
  if (!folder) return undefined;
  const index = inodeIndex(folder, env);
  const names = [...(lstatIfPresent(index) ? listIfPresent(index) : []), shortHash(root)];
  for (const location of names.map((name) => privateLocation(root, name, env)).filter(exists)) {
    const recorded = recordedFolder(location);
    if (!belongsTo(location, recorded, folder)) continue;
    if (recorded?.path !== root || recorded.inode !== folder.inode) bindToFolder(location, env);
    return location;
  }
  return undefined;
}

/** Where a new private repository for the folder at `root` would go. */
export function nextPrivateLocation(root: string, env: Environment): Location {
  let location = privateLocation(root, shortHash(root), env);
  // Earlier folders at this path keep theirs.
  for (let count = 2; exists(location); count++) location = privateLocation(root, `${shortHash(root)}-${count}`, env);
  return location;
}

/** Makes the private repository of the folder at `root`, unless another process has just done so. */
export function initPrivateRepository(root: string, env: Environment): Location {
  const location = nextPrivateLocation(root, env);
  const made = privateRepositoryOf(root, env);
  if (made) return made;
  makeFolders(location.gitDir, 0o700);
  bindToFolder(location, env);
  // Last, because its HEAD is what makes it discoverable.
  initBareRepository(location.gitDir, "sha1");
  return location;
}

/** Where a private repository lies while it is being deleted. */
function trash(env: Environment): string {
  return `${dataHome(env)}/mendcode/deleting`;
}

/** One rename takes the repository out of use, so no command ever finds half of it. `emptyTrash` does the rest. */
export function discardPrivateRepository({ gitDir }: Location, env: Environment): void {
  const target = `${trash(env)}/${basename(gitDir)}`;
  platform.removeTree(target);
  makeFolders(trash(env));
  platform.rename(gitDir, target);
}

/** Deletes the discarded repositories, and the entries that led to them. */
export function emptyTrash(env: Environment): void {
  const folders = `${dataHome(env)}/mendcode/folders`;
  const discarded = listIfPresent(trash(env)).filter((name) => !exists(privateLocation("", name, env)));
  for (const inode of discarded.length > 0 ? listIfPresent(folders) : []) {
    for (const name of discarded) removeIfPresent(`${folders}/${inode}/${name}`);
    removeIfEmpty(`${folders}/${inode}`);
  }
  platform.removeTree(trash(env));
  for (const folder of [folders, repositories(env)]) removeIfEmpty(folder);
}

/** Every private repository, each with the path at which its folder was last seen. */
export function privateRepositories(env: Environment): Location[] {
  if (!findDataHome(env)) return [];
  return listIfPresent(repositories(env))
    .map((name) => privateLocation("", name, env))
    .filter(exists)
    .map((location) => ({ ...location, root: lastPathOf(location) }));
}

/** Whether the folder of a private repository is no longer where it was last seen. */
export function hasLostItsFolder(location: Location): boolean {
  const root = lastPathOf(location);
  const folder = identityOf(root);
  return exists(location) && !(folder && belongsTo(location, recordedFolder(location), folder));
}

/**
 * Private repositories that have lost their folder, which the one at `root` may be: restored from a backup, moved to
 * another disk, or moved where there are no birth times. Only the user can tell.
 */
export function strandedRepositories(root: string, env: Environment): Location[] {
  const folder = identityOf(root);
  const hasItsInode = (recorded?: FolderIdentity) => recorded && !recorded.born && recorded.inode === folder?.inode;
  return privateRepositories(env)
    .filter((location) => basename(location.root) === basename(root) || hasItsInode(recordedFolder(location)))
    .filter(hasLostItsFolder);
}
