import { isWithin, lineage, parentPath } from "../base/paths";
import { findRenames } from "../diff/renames";
import type { ObjectStore } from "../objects/store";
import { type Change, isContent, knownChanges, type Skipped, touchesContent } from "../snapshot/compare";
import { type SnapshotEntry, type SnapshotView, sameEntry } from "../snapshot/view";
import { mergeFiles } from "./files";
import type { MarkerLabels } from "./text";

export interface MergeConflict {
  path: string;
  /** `content` conflicts can be shown by markers. For the others, the side that has a file is kept, ours first. */
  kind: "content" | "binary" | "deleted" | "renamed" | "uncaptured" | "occupied";
}

export interface SnapshotMerge {
  /** From our side to the result, with markers where text conflicts. */
  changes: Change[];
  conflicts: MergeConflict[];
  skipped: Skipped[];
}

/** Tells where a file of ours stands in the way of a folder of theirs, or a folder of ours in the way of a file. */
function obstacleTest(ours: SnapshotView, local: readonly Change[], moving: ReadonlyMap<string, string>) {
  const staying = new Set(local.filter(({ path, to }) => isContent(to) && !moving.has(path)).map(({ path }) => path));
  return (path: string, entry: SnapshotEntry): boolean =>
    [...lineage(parentPath(path))].some((folder) => staying.has(folder)) ||
    (isContent(entry) &&
      ours.entry(path)?.type === "folder" &&
      [...staying, ...ours.uncaptured.keys(), ...ours.repositories].some((inner) => isWithin(inner, path)));
}

/** Brings what changed from `base` to `theirs` into `ours`, following renames on either side. */
export function mergeSnapshots(
  objects: ObjectStore,
  base: SnapshotView,
  ours: SnapshotView,
  theirs: SnapshotView,
  labels: MarkerLabels,
): SnapshotMerge {
  const incoming = knownChanges(base, theirs);
  const local = knownChanges(base, ours).changes;
  const touchedBy = (changes: readonly Change[]) => {
    const paths = new Set(changes.map(({ path }) => path));
    return (path: string) => paths.has(path);
  };
  const theirRenames = findRenames(objects, incoming.changes, touchedBy(local));
  const ourRenames = findRenames(objects, local, touchedBy(incoming.changes));
  const renamedTo = new Set(theirRenames.values());
  const results = new Map<string, SnapshotEntry | undefined>();
  const conflicts: MergeConflict[] = [];
  const content = (view: SnapshotView, path: string) => {
    const entry = view.entry(path);
    return isContent(entry) ? entry : undefined;
  };

  const combine = (
    path: string,
    old: SnapshotEntry | undefined,
    mine: SnapshotEntry,
    other: SnapshotEntry,
  ): SnapshotEntry => {
    const { entry, conflict } = mergeFiles(objects, old, mine, other, labels);
    if (conflict) conflicts.push({ path, kind: conflict });
    return entry;
  };
  const isObstructed = obstacleTest(ours, local, theirRenames);
  const merged = (path: string) => results.get(path) ?? content(ours, path);
  /** Puts a file at a path that the base did not have, where we may have put one too. False if there is no room. */
  const add = (path: string, entry: SnapshotEntry): boolean => {
    const isBlind = !ours.entry(path) && ours.blindSpot(path);
    if (isBlind || isObstructed(path, entry)) {
      conflicts.push({ path, kind: isBlind ? "uncaptured" : "occupied" });
      return false;
    }
    const mine = merged(path);
    results.set(path, isContent(mine) ? combine(path, undefined, mine, entry) : entry);
    return true;
  };
  /** Brings over their change to a file of the base. `replacement` is the folder that they put in its place, if any. */
  const carry = (path: string, old: SnapshotEntry, replacement: SnapshotEntry | undefined) => {
    const ourPath = ourRenames.get(path) ?? path;
    const theirPath = theirRenames.get(path) ?? path;
    const mine = merged(ourPath);
    const other = content(theirs, theirPath);
    if (!mine && ours.blindSpot(path)) conflicts.push({ path, kind: "uncaptured" });
    else if (!other) {
      if (!mine || (ourPath === path && sameEntry(mine, old)))
        results.set(path, replacement ?? (mine ? undefined : ours.entry(path)));
      else conflicts.push({ path: ourPath, kind: "deleted" });
    } else if (!mine) {
      conflicts.push({ path: theirPath, kind: "deleted" });
      if (!ours.entry(theirPath)) add(theirPath, other);
    } else if (theirPath === path || theirPath === ourPath) results.set(ourPath, combine(ourPath, old, mine, other));
    else if (ourPath === path) {
      if (add(theirPath, combine(theirPath, old, mine, other))) results.set(path, replacement);
    } else {
      conflicts.push({ path: ourPath, kind: "renamed" });
      add(theirPath, other);
    }
  };

  const folders = incoming.changes.filter(
    (change) => !touchesContent(change) && !(change.to && isObstructed(change.path, change.to)),
  );
  for (const { path, from, to } of incoming.changes.filter(touchesContent)) {
    if (isContent(from)) carry(path, from, isContent(to) ? undefined : to);
    else if (to && !renamedTo.has(path)) add(path, to);
  }
  const files = Array.from(results, ([path, to]) => ({ path, from: ours.entry(path), to }));
  const changes = [...folders, ...files.filter(({ from, to }) => !sameEntry(from, to))];
  return {
    changes,
    conflicts: [...new Map(conflicts.map((conflict) => [conflict.path, conflict])).values()],
    skipped: incoming.skipped,
  };
}
