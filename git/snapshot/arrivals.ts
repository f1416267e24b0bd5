/** Sorts the files whose content a scan found changed by where they came from. */
import { foldedName } from "../base/name-folding";
import { baseName, parentPath } from "../base/paths";
import type { CachedFolder } from "./cache-block";
import { type ArrivalTimes, predatesLastScan } from "./file-clock";
import type { Folder } from "./folder";
import type { PendingFile } from "./walk";
import type { FileVersion, WalkedTree } from "./walked-tree";

export interface Arrival extends FileVersion {
  size: number;
  ino: number;
  /** `moved` came from a place that no snapshot held. The others are a new path, and new content at a known path. */
  how: "moved" | "added" | "rewritten";
}

/** Leaves out empty files, renames of captured files, and files that were there all along but not captured. */
export function findArrivals(
  tree: WalkedTree,
  pending: readonly PendingFile[],
  cached: CachedFolder,
  hashBytes: number,
  scans: Omit<ArrivalTimes, "folderChanged">,
): Arrival[] {
  const skippedNames = new Map<Folder, Set<string>>();
  const wasUncaptured = (before: Folder, name: string) => {
    const names = skippedNames.get(before) ?? new Set(before.skipped.map((entry) => entry.name));
    skippedNames.set(before, names);
    return Boolean(before.skip || before.files.get(name)?.skip) || names.has(name);
  };
  const vanishedNames = new Map<Folder, Set<string>>();
  /** Without birth times, nothing else shows that an ignored `notes.txt` became `NOTES.txt` and was then written to. */
  const respellsUncaptured = ({ before, now, name }: { before: Folder; now: Folder; name: string }) => {
    if (before.skipped.length === 0) return false;
    const names = vanishedNames.get(before) ?? namesOfVanished(before, now);
    vanishedNames.set(before, names);
    return names.size > 0 && names.has(foldedName(name));
  };
  const leftNames = new Map<Folder, Set<string>>();
  /** A captured file or folder that was only respelt is no new path. */
  const respellsCaptured = ({ before, now, name }: { before: Folder; now: Folder; name: string }) => {
    const names = leftNames.getOrInsertComputed(before, () => namesOfLeft(before, now));
    return names.size > 0 && names.has(foldedName(name));
  };
  let capturedInodes: Set<number> | undefined;

  return pending.flatMap(({ path, name, file: { id, stamp }, folder }): Arrival[] => {
    const old = tree.visits.get(folder.path)?.before?.files.get(name);
    if (!id || id === old?.id || stamp.size === 0) return [];
    const entry = entryInKnownFolder(tree, path);
    if (!entry || wasUncaptured(entry.before, entry.name)) return [];
    const ino = stamp.ino >>> 0;
    const arrival: Arrival = {
      path,
      id,
      size: stamp.size,
      ino,
      how: old || respellsCaptured(entry) ? "rewritten" : "added",
    };
    if (old?.stamp.ino === ino) return [arrival];
    if (!old && respellsUncaptured(entry)) return [{ ...arrival, how: "moved" }];
    const stat = tree.stat(path);
    if (typeof stat === "string" || !predatesLastScan(stat, { ...scans, folderChanged: entry.now.stamp.ctimeMs }))
      return [arrival];
    capturedInodes ??= new Set(inodesInChangedFolders(tree, cached, hashBytes));
    if (capturedInodes.has(ino)) return [];
    return [stat.nlink === 1 ? { ...arrival, how: "moved" } : arrival];
  });
}

/** The folded names of what a folder held uncaptured, and no longer does. */
function namesOfVanished(before: Folder, now: Folder): Set<string> {
  const remaining = new Set(now.skipped.map(({ name }) => name));
  return new Set(before.skipped.flatMap(({ name }) => (remaining.has(name) ? [] : [foldedName(name)])));
}

/** The same for what it held captured. */
function namesOfLeft(before: Folder, now: Folder): Set<string> {
  const namesIn = ({ files, subfolders }: Folder) => new Set([...files.keys(), ...subfolders.map(({ name }) => name)]);
  return new Set(namesIn(before).difference(namesIn(now)).values().map(foldedName));
}

/** The nearest folder above `path` that the last scan knew, and the name in it that leads to `path`. */
function entryInKnownFolder(tree: WalkedTree, path: string): { before: Folder; now: Folder; name: string } | undefined {
  const visit = tree.visits.get(parentPath(path));
  if (!visit) return undefined;
  if (visit.before) return { before: visit.before, now: visit.folder, name: baseName(path) };
  return visit.folder.path ? entryInKnownFolder(tree, visit.folder.path) : undefined;
}

/**
 * A rename changes the folder that the file leaves, so the other folders need not be read. But a folder that was only
 * respelt can still be reached by its old name, and so seems unchanged. `hasLeft` says that the walk did not find it.
 */
function* inodesInChangedFolders(
  tree: WalkedTree,
  cached: CachedFolder,
  hashBytes: number,
  hasLeft = false,
): Generator<number> {
  const before = cached.stale || hasLeft ? cached.decode(hashBytes) : undefined;
  for (const { id, stamp } of before?.files.values() ?? []) if (id) yield stamp.ino;
  const staying = new Set(before && tree.visits.get(before.path)?.folder.subfolders.map(({ name }) => name));
  for (const [position, child] of cached.children.entries()) {
    const isGone = before !== undefined && !staying.has(before.subfolders[position]?.name ?? "");
    if (child.dirty || isGone) yield* inodesInChangedFolders(tree, child, hashBytes, isGone);
  }
}
