import { diff3Merge } from "node-diff3";
import type { ObjectStore } from "../objects/store";
import type { Entry } from "../snapshot/view";
import { byteLines, isBinary } from "../text";

export interface MarkerLabels {
  ours: string;
  theirs: string;
}

export interface FileMerge {
  /** With a conflict: the text with markers, or else our side. */
  entry: Entry;
  conflict?: "content" | "binary";
}

/** The side that differs from the base. Undefined if both do, each in its own way. */
function pick<T>(base: T | undefined, ours: T, theirs: T): T | undefined {
  return ours === base || ours === theirs ? theirs : theirs === base ? ours : undefined;
}

/** A three-way merge of lines, with git's markers around each collision. */
export function mergeText(
  base: Buffer,
  ours: Buffer,
  theirs: Buffer,
  labels: MarkerLabels,
): { merged: Buffer; isClean: boolean } {
  const ourLines = byteLines(ours);
  const regions = diff3Merge(ourLines, byteLines(base), byteLines(theirs), { excludeFalseConflicts: true });
  const end = ourLines[0]?.endsWith("\r\n") ? "\r\n" : "\n";
  const side = (lines: string[]) => lines.join("").replace(/[^\n]$/, `$&${end}`);
  const text = regions.map(({ ok = [], conflict }) =>
    conflict
      ? `<<<<<<< ${labels.ours}${end}${side(conflict.a)}=======${end}${side(conflict.b)}>>>>>>> ${labels.theirs}${end}`
      : ok.join(""),
  );
  return { merged: Buffer.from(text.join(""), "latin1"), isClean: !regions.some(({ conflict }) => conflict) };
}

/** Merges content and permissions. With no base, both sides added the file. `readOurs` is for content not yet stored. */
export function mergeFiles(
  objects: ObjectStore,
  base: Entry | undefined,
  ours: Entry,
  theirs: Entry,
  labels: MarkerLabels = { ours: "ours", theirs: "theirs" },
  readOurs = () => objects.read(ours.id, "blob"),
): FileMerge {
  const unmergeable: FileMerge = { entry: ours, conflict: "binary" };
  if ([base ?? ours, ours, theirs].some(({ type }) => type !== "file")) {
    const key = (entry: Entry | undefined) => entry && `${entry.type} ${entry.id} ${entry.mode}`;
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
