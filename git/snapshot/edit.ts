import type { ObjectStore } from "../objects/store";
import { EXECUTABLE, editTree, FILE, LINK, type TreeEntry } from "../objects/tree";
import { type Change, isContent } from "./compare";
import { writeMeta } from "./snapshot";
import { readMeta, type SnapshotEntry, SnapshotView } from "./view";

export function treeEntry({ type, id, mode }: SnapshotEntry): TreeEntry {
  return { id, mode: type === "link" ? LINK : mode & 0o100 ? EXECUTABLE : FILE };
}

/** What a snapshot would hold after these writes, for looking ahead. It is not in the form that a scan would store. */
export function afterWrites(objects: ObjectStore, { snapshot }: SnapshotView, writes: readonly Change[]): SnapshotView {
  const { defaults, ...notes } = readMeta(objects, snapshot.meta);
  const written = new Set(writes.map(({ path }) => path));
  const edits = writes.flatMap(({ path, from, to }) =>
    isContent(from) || isContent(to) ? [[path, isContent(to) ? treeEntry(to) : undefined] as const] : [],
  );
  const meta = writeMeta(objects, defaults, {
    ...notes,
    emptyFolders: [
      ...notes.emptyFolders.filter((path) => !written.has(path)),
      ...writes.filter(({ to }) => to?.type === "folder").map(({ path }) => path),
    ],
    permissions: [
      ...notes.permissions,
      ...writes.flatMap(({ path, to }) => (to ? [{ path, mode: to.mode.toString(8) }] : [])),
    ],
  });
  return new SnapshotView(objects, { files: editTree(objects, snapshot.files, edits), meta });
}
