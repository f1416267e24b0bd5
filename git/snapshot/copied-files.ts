/**
 * `cp .env x; rm .env` is a move too, but `x` is a new file. Uncaptured files are never read, so all that links the two
 * is their size: a scan remembers the sizes of some uncaptured files, and which files arrived with one of those sizes.
 */
import { childPath } from "../base/paths";
import type { Arrival } from "./arrivals";
import type { FileVersion, WalkedTree } from "./walked-tree";

const MAX_SOURCES = 200;
const MAX_NEW_SOURCES_A_FOLDER = 16;
const MAX_COPIES = 200;

/** An uncaptured file. */
interface Source {
  path: string;
  size: number;
  ino: number;
  isCredential: boolean;
}

/** A file that may be a copy of the uncaptured file at `source`. */
interface Copy extends FileVersion {
  source: string;
}

export interface CopyMemory {
  sources: Source[];
  copies: Copy[];
}

/** `orphans` are the likely copies of the uncaptured files that have vanished since the last scan. */
export function trackCopies(
  tree: WalkedTree,
  arrivals: readonly Arrival[],
  earlier: CopyMemory,
  isCredential: (path: string) => boolean,
): { orphans: FileVersion[]; memory: CopyMemory } {
  const { remaining, vanished } = checkSources(tree, earlier.sources);
  const fresh = newSources(tree, isCredential);
  const copies = earlier.copies.flatMap((copy) => {
    const id = tree.currentId(copy);
    return id ? [{ ...copy, id }] : [];
  });

  // A source whose inode has turned up elsewhere was renamed, and left no copy to look for.
  const moved = new Set(arrivals.flatMap(({ how, ino }) => (how === "moved" ? [ino] : [])));
  const lost = vanished.filter(
    ({ ino, size }) => !moved.has(ino) && !fresh.some((source) => source.ino === ino && source.size === size),
  );
  const sourcesBySize = Map.groupBy([...remaining, ...lost], ({ size }) => size);
  for (const { path, id, size, how } of arrivals) {
    for (const source of sourcesBySize.get(size) ?? []) {
      if (how === "added" || (how === "rewritten" && source.isCredential))
        copies.push({ path, id, source: source.path });
    }
  }

  const lostPaths = new Set(lost.map(({ path }) => path));
  const orphans: FileVersion[] = copies.filter(({ source }) => lostPaths.has(source));
  // After `mv .env x; sed -i … x`, neither inode nor size is left to go by.
  const isUnexplained = lost.some(({ path, isCredential }) => isCredential && !copies.some((it) => it.source === path));
  const added = isUnexplained ? arrivals.filter(({ how }) => how === "added") : [];

  const sources = mostValuable([...fresh, ...remaining]);
  const watched = new Set(sources.map(({ path }) => path));
  const memory = { sources, copies: copies.filter(({ source }) => watched.has(source)).slice(-MAX_COPIES) };
  return { orphans: [...orphans, ...added], memory };
}

function mostValuable<T extends { isCredential: boolean }>(files: T[]): T[] {
  return files.sort((a, b) => Number(b.isCredential) - Number(a.isCredential)).slice(0, MAX_SOURCES);
}

function checkSources(tree: WalkedTree, sources: readonly Source[]): { remaining: Source[]; vanished: Source[] } {
  const remaining: Source[] = [];
  const vanished: Source[] = [];
  for (const source of sources) {
    if (tree.visitedId(source.path)) continue;
    const stat = tree.isUntouched(source.path) ? "untouched" : tree.stat(source.path);
    if (stat === "absent") {
      if (source.size > 0) vanished.push(source);
    } else if (typeof stat === "string") remaining.push(source);
    else remaining.push({ ...source, size: stat.size, ino: stat.ino >>> 0 });
  }
  return { remaining, vanished };
}

/** The uncaptured files that the last scan did not list. */
function newSources(tree: WalkedTree, isCredential: (path: string) => boolean): Source[] {
  const found: Pick<Source, "path" | "isCredential">[] = [];
  for (const { folder, before } of tree.visits.values()) {
    if (folder.skipped.length === 0) continue;
    const known = new Set(before?.skipped.map(({ name }) => name));
    const files = folder.skipped.filter(({ name, isFolder }) => !isFolder && !known.has(name));
    for (const [position, { name }] of files.entries()) {
      const path = childPath(folder.path, name);
      const file = { path, isCredential: isCredential(path) };
      if (file.isCredential || position < MAX_NEW_SOURCES_A_FOLDER) found.push(file);
    }
  }
  return mostValuable(found).flatMap((file) => {
    const stat = tree.stat(file.path);
    return typeof stat !== "string" && stat.isFile() ? [{ ...file, size: stat.size, ino: stat.ino >>> 0 }] : [];
  });
}
