/** Tells a folder from another that is later made at its path, without writing anything into it. */
import { chownSync, statfsSync, statSync } from "node:fs";
import * as is from "../base/schema";

/** There is no device number, since that can change at each boot. */
export const FolderIdentity = is.object({
  path: is.string(),
  inode: is.string(),
  /** In milliseconds, with their fraction. Unset where the file system keeps no birth times. */
  born: is.optional(is.string()),
});
export type FolderIdentity = is.Infer<typeof FolderIdentity>;

export function identityOf(path: string): FolderIdentity | undefined {
  const stat = statSync(path, { throwIfNoEntry: false });
  return stat && { path, inode: String(stat.ino), born: stat.birthtimeMs > 0 ? String(stat.birthtimeMs) : undefined };
}

const OVERLAY_FILE_SYSTEM = 0x794c7630;

/**
 * In a container, a folder that came with the image is born again when something in it is first written. Changing its
 * owner to the one that it has makes that happen now, before its identity is recorded.
 */
export function settleIdentity(path: string): void {
  try {
    if (statfsSync(path).type === OVERLAY_FILE_SYSTEM) chownSync(path, -1, -1);
  } catch {
    // A folder that cannot be written keeps the identity that it has.
  }
}

/**
 * A new folder often gets a deleted one's inode, and some file systems number inodes anew at each mount. So the birth
 * time has to agree, and either the inode or the path. Without birth times, both of those have to.
 */
export function isSameFolder(recorded: FolderIdentity, seen: FolderIdentity): boolean {
  const isSameInode = recorded.inode === seen.inode;
  const isSamePath = recorded.path === seen.path;
  if (!recorded.born || !seen.born) return isSameInode && isSamePath;
  return recorded.born === seen.born && (isSameInode || isSamePath);
}

export function isStillInPlace(recorded: FolderIdentity): boolean {
  const seen = identityOf(recorded.path);
  return seen !== undefined && isSameFolder(recorded, seen);
}

/** A backup that holds both a folder and its history may restore the history first. */
const RESTORE_MS = 60_000;

/** For a history that recorded only its folder's path: a folder made after its last event is another one. */
export function isNewerThanHistory({ born }: FolderIdentity, lastWrittenMs: number): boolean {
  return born !== undefined && Number(born) > lastWrittenMs + RESTORE_MS;
}
