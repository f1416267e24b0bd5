/**
 * Root often works in another user's checkout, as an agent in a container does. A folder that it left in `.git` would
 * make that user's own git fail. So whatever root creates goes to the owner of the folder that it is created in.
 */
import { lchownSync, lstatSync, readdirSync, type Stats, statSync } from "node:fs";
import { platform } from "../platform/current";
import { dirname } from "../platform/paths";
import { errno, GitError, isAbsent } from "./errors";
import { forSystem } from "./paths";

/** File times come from a coarser clock than ours. */
const CLOCK_SLACK_MS = 2000;

/** The folder's stat data, if we are root and it is someone else's. */
function othersFolder(folder: string): Stats | undefined {
  const stat = platform.isRootUser() ? statSync(forSystem(folder), { throwIfNoEntry: false }) : undefined;
  return stat?.uid ? stat : undefined;
}

/** A file with a second name may be one of root's own, from elsewhere. */
function isRoots(stat: Stats | undefined): stat is Stats {
  return stat?.uid === 0 && (stat.isDirectory() || stat.nlink === 1);
}

function give(path: string, { uid, gid }: Stats): void {
  try {
    lchownSync(forSystem(path), uid, gid);
  } catch (error) {
    if (isAbsent(error)) return;
    if (errno(error) !== "EPERM" && errno(error) !== "EINVAL") throw error;
    throw new GitError(
      "unsupported",
      `${dirname(path)} belongs to user ${uid}, and root may not give new files to that user here.`,
      `Run mendcode as that user, as with \`docker run --user ${uid}\`, or grant the capability CHOWN.`,
    );
  }
}

/** Call this for a path that was just created. */
export function giveToFolderOwner(path: string): void {
  const folder = othersFolder(dirname(path));
  if (folder && isRoots(lstatSync(forSystem(path), { throwIfNoEntry: false }))) give(path, folder);
}

function giveAllIn(folder: string, since: number): void {
  try {
    const owner = othersFolder(folder);
    if (!owner) return;
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      const path = `${folder}/${entry.name}`;
      const stat = owner.ctimeMs >= since ? lstatSync(path, { throwIfNoEntry: false }) : undefined;
      if (isRoots(stat) && stat.ctimeMs >= since) give(path, owner);
      if (entry.isDirectory()) giveAllIn(path, since);
    }
  } catch (error) {
    if (!isAbsent(error)) throw error;
  }
}

/** For another program's work, such as git's: gives away all that appears in `folder` until the result is disposed of. */
export function giveNewFilesIn(folder: string): Disposable {
  const since = Date.now() - CLOCK_SLACK_MS;
  return { [Symbol.dispose]: () => giveAllIn(folder, since) };
}
