import { isBinary } from "../base/text";
import type { ObjectStore } from "../objects/store";
import type { SnapshotEntry } from "../snapshot/view";
import { type MarkerLabels, mergeText } from "./text";

export interface FileMerge {
  /** With a conflict: the text with markers if `labels` were given for them, or else our side. */
  entry: SnapshotEntry;
  conflict?: "content" | "binary";
}

/** The side that differs from the base. Undefined if both do, each in its own way. */
function pick<T>(base: T | undefined, ours: T, theirs: T): T | undefined {
  if (ours === base || ours === theirs) return theirs;
  return theirs === base ? ours : undefined;
}

/** Merges content and permissions. With no base, both sides added the file. `readOurs` is for unstored content. */
export function mergeFiles(
  objects: Pick<ObjectStore, "read" | "write">,
  base: SnapshotEntry | undefined,
  ours: SnapshotEntry,
  theirs: SnapshotEntry,
  labels?: MarkerLabels,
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
  const { merged, isClean } = mergeText(...sides, labels ?? { ours: "ours", theirs: "theirs" });
  if (!isClean && !labels) return { entry: ours, conflict: "content" };
  return {
    entry: { type: "file", id: objects.write("blob", merged), mode },
    conflict: isClean ? undefined : "content",
  };
}
