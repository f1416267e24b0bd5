import { diff3Merge, type MergeRegion } from "node-diff3";
import { byteLines, isBinary } from "../base/text";
import type { ObjectStore } from "../objects/store";
import type { SnapshotEntry } from "../snapshot/view";

export interface MarkerLabels {
  ours: string;
  theirs: string;
}

export interface FileMerge {
  /** With a conflict: the text with markers, or else our side. */
  entry: SnapshotEntry;
  conflict?: "content" | "binary";
}

/** The side that differs from the base. Undefined if both do, each in its own way. */
function pick<T>(base: T | undefined, ours: T, theirs: T): T | undefined {
  if (ours === base || ours === theirs) return theirs;
  return theirs === base ? ours : undefined;
}

const textOf = (regions: readonly MergeRegion<string>[]) => regions.flatMap(({ ok = [] }) => ok);
const hasNoConflict = (regions: readonly MergeRegion<string>[]) => regions.every(({ conflict }) => !conflict);

/** One conflict over all the lines from the first in which the sides differ to the last. */
function asOneConflict(ours: string[], theirs: string[]): MergeRegion<string>[] {
  const shared = (a: string[], b: string[]) => {
    const differsAt = a.findIndex((line, position) => line !== b[position]);
    return differsAt < 0 ? a.length : differsAt;
  };
  const start = shared(ours, theirs);
  const tail = shared(ours.slice(start).reverse(), theirs.slice(start).reverse());
  const a = ours.slice(start, ours.length - tail);
  const b = theirs.slice(start, theirs.length - tail);
  const conflict = { a, aIndex: start, b, bIndex: start, o: [], oIndex: start };
  return [{ ok: ours.slice(0, start) }, { conflict }, { ok: ours.slice(ours.length - tail) }];
}

/**
 * Among repeated lines an edit can be placed in several ways, and a merge that depends on the choice may drop or
 * double a line. So a clean result counts only if merging from the last line upwards gives it too.
 */
function mergeLines(base: string[], ours: string[], theirs: string[]): MergeRegion<string>[] {
  const options = { excludeFalseConflicts: true };
  const down = diff3Merge(ours, base, theirs, options);
  if (!hasNoConflict(down)) return down;
  const up = diff3Merge(ours.toReversed(), base.toReversed(), theirs.toReversed(), options);
  if (hasNoConflict(up)) return Bun.deepEquals(textOf(up).reverse(), textOf(down)) ? down : asOneConflict(ours, theirs);
  return up
    .reverse()
    .map(({ ok = [], conflict }) =>
      conflict
        ? { conflict: { ...conflict, a: conflict.a.toReversed(), b: conflict.b.toReversed() } }
        : { ok: ok.toReversed() },
    );
}

/** A three-way merge of lines, with git's markers around each collision. */
export function mergeText(
  base: Buffer,
  ours: Buffer,
  theirs: Buffer,
  labels: MarkerLabels,
): { merged: Buffer; isClean: boolean } {
  const ourLines = byteLines(ours);
  const regions = mergeLines(byteLines(base), ourLines, byteLines(theirs));
  const end = ourLines[0]?.endsWith("\r\n") ? "\r\n" : "\n";
  const side = (lines: string[]) => lines.join("").replace(/[^\n]$/, `$&${end}`);
  const text = regions.map(({ ok = [], conflict }) =>
    conflict
      ? `<<<<<<< ${labels.ours}${end}${side(conflict.a)}=======${end}${side(conflict.b)}>>>>>>> ${labels.theirs}${end}`
      : ok.join(""),
  );
  return { merged: Buffer.from(text.join(""), "latin1"), isClean: hasNoConflict(regions) };
}

/** Merges content and permissions. With no base, both sides added the file. `readOurs` is for unstored content. */
export function mergeFiles(
  objects: ObjectStore,
  base: SnapshotEntry | undefined,
  ours: SnapshotEntry,
  theirs: SnapshotEntry,
  labels: MarkerLabels = { ours: "ours", theirs: "theirs" },
  readOurs = () => objects.read(ours.id, "blob"),
): FileMerge {
  const unmergeable: FileMerge = { entry: ours, conflict: "binary" };
  if ([base ?? ours, ours, theirs].some(({ type }) => type !== "file")) {
    const key = (entry: SnapshotEntry | undefined) => entry && `${entry.type} ${entry.id} ${entry.mode}`;
    const picked = pick(key(base), key(ours), key(theirs));
    return picked ? { entry: picked === key(ours) ? ours : theirs } : unmergeable;
  }
  const mode = pick(base?.mode, ours.mode, theirs.mode);
  if (mode === undefined) return unmergeable;
  const id = pick(base?.id, ours.id, theirs.id);
  if (id) return { entry: { type: "file", id, mode } };
  const sides = [
    base ? objects.read(base.id, "blob") : Buffer.alloc(0),
    readOurs(),
    objects.read(theirs.id, "blob"),
  ] as const;
  if (sides.some(isBinary)) return unmergeable;
  const { merged, isClean } = mergeText(...sides, labels);
  return {
    entry: { type: "file", id: objects.write("blob", merged), mode },
    conflict: isClean ? undefined : "content",
  };
}
