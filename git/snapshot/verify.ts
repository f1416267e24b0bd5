import { closeSync, constants, lstatSync, openSync } from "node:fs";
import { childPath, onDisk } from "../base/paths";
import type { CachedFolder } from "./cache-block";
import type { StatCache } from "./cache-file";
import type { NativeStat } from "./native-stat";
import { SecondThread } from "./second-thread";
import { sameStamp } from "./stamp";

/** The portable way to tell whether a folder and all its files still have the stat data in its block. */
function isUnchanged(root: string, folder: CachedFolder): boolean {
  const [path = "", ...names] = folder.names();
  const holds = (entry: string, position: number) => sameStamp(lstatSync(onDisk(root, entry)), folder.stamp(position));
  try {
    return holds(path, 0) && names.every((name, position) => holds(childPath(path, name), position + 1));
  } catch {
    return false;
  }
}

function markStale(folders: readonly CachedFolder[], root: string, { data }: StatCache, native: NativeStat): void {
  const rootFd = openSync(root, constants.O_RDONLY | constants.O_DIRECTORY);
  try {
    const check = native.checker(rootFd, data);
    const paths = folders.reduce((sum, { fileCount }) => sum + fileCount + 1, 0);
    using thread =
      data.buffer instanceof SharedArrayBuffer && SecondThread.isWorthStarting("folders", paths)
        ? new SecondThread(
            { kind: "folders", rootFd, data, blocks: Uint32Array.from(folders, ({ at }) => at) },
            folders.length,
          )
        : undefined;
    for (const [position, folder] of folders.entries()) folder.stale = !(thread?.take(position) ?? check(folder.at));
  } finally {
    closeSync(rootFd);
  }
}

/** Compares the `suspects` with the disk, or else the whole cache, and marks the folders that the scan has to visit. */
export function markChangedFolders(
  root: string,
  cache: StatCache,
  native: NativeStat | undefined,
  suspects?: readonly CachedFolder[],
): void {
  const folders = suspects ?? cache.root.inOrder();
  if (native) markStale(folders, root, cache, native);
  else for (const folder of folders) folder.stale = !isUnchanged(root, folder);
  for (const folder of folders) if (folder.stale) folder.markDirty();
  // A repository's top folder is always visited, since its stat data does not show a change to the index or excludes.
  for (const folder of cache.root.withScope()) folder.markDirty();
}

/** For after the watcher's suspects have been marked: checks all the other folders too. */
export function requireNothingMissed(root: string, cache: StatCache, native: NativeStat | undefined): void {
  const trusted = cache.root.inOrder().filter(({ stale }) => !stale);
  markChangedFolders(root, cache, native, trusted);
  const missed = trusted.find(({ stale }) => stale);
  if (missed) throw new Error(`The watcher has missed a change in "${missed.path()}".`);
}
