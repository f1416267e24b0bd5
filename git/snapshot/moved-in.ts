/**
 * After `mv .env config.txt`, `config.txt` looks like any new file, but no snapshot held `.env`: removing the new file
 * would destroy the only copy. Only the scan that first sees such a file can tell, so it decides, and the cache remembers.
 */
import { findArrivals } from "./arrivals";
import type { StatCache } from "./cache-file";
import { type CopyMemory, trackCopies } from "./copied-files";
import type { Walk } from "./walk";
import type { FileVersion, WalkedTree } from "./walked-tree";

/** The scan that finds more reports them all. Later scans report the newest. */
const MAX_REMEMBERED = 1000;

/** What one scan leaves for the next. */
export interface MoveMemory extends CopyMemory {
  /** By the file system's clock. */
  scanBeganAt: number | undefined;
  /** The inode of a file that was made then, on a disk that `agesByInode`. */
  scanBeganInode?: number;
  movedIn: FileVersion[];
}

export function findMovedIn(
  tree: WalkedTree,
  walk: Walk,
  cache: StatCache | undefined,
  hashBytes: number,
  { at: scanBeganAt, inode }: { at: number | undefined; inode: number | undefined },
): { movedIn: FileVersion[]; memory: MoveMemory } {
  const earlier: MoveMemory = cache?.summary.moves ?? { scanBeganAt: undefined, movedIn: [], sources: [], copies: [] };
  const scans = {
    lastScan: earlier.scanBeganAt,
    thisScan: scanBeganAt,
    lastInode: earlier.scanBeganInode,
    thisInode: inode,
  };
  const arrivals = cache ? findArrivals(tree, walk.pending, cache.root, hashBytes, scans) : [];
  const { orphans, memory } = trackCopies(tree, arrivals, earlier, (path) => walk.judge.isCredential(path));
  const all = [
    ...earlier.movedIn.filter((file) => tree.currentId(file) === file.id),
    ...arrivals.filter(({ how }) => how === "moved"),
    ...orphans,
  ];
  const movedIn = [...new Map(all.map(({ path, id }) => [path, { path, id }])).values()];
  return {
    movedIn,
    memory: { ...memory, scanBeganAt, scanBeganInode: inode, movedIn: movedIn.slice(-MAX_REMEMBERED) },
  };
}
