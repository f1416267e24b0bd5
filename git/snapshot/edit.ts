import type { ObjectStore } from "../objects/store";
import { EXECUTABLE, editTree, FILE, LINK, type TreeEntry } from "../objects/tree";
import { type Change, isContent } from "./compare";
import { writeMeta } from "./snapshot";
import { readMeta, type SnapshotEntry, SnapshotView } from "./view";

export function treeEntry({ type, id, mode }: SnapshotEntry): TreeEntry {
  if (type === "link") return { id, mode: LINK };
  return { id, mode: mode & 0o100 ? EXECUTABLE : FILE };
}

/** What a snapshot would hold after these writes, for previews. A real scan may give a different `meta/`. */
export function afterWrites(objects: ObjectStore, { snapshot }: SnapshotView, writes: readonly Change[]): SnapshotView {
  const { defaults, ...old } = readMeta(objects, snapshot.meta);
  const written = new Set(writes.map(({ path }) => path));
  const edits = writes.flatMap(({ path, from, to }) =>
    isContent(from) || isContent(to) ? [[path, isContent(to) ? treeEntry(to) : undefined] as const] : [],
  );
  const meta = writeMeta(objects, defaults, {
    ...old,
    emptyFolders: [
      ...old.emptyFolders.filter((path) => !written.has(path)),
      ...writes.filter(({ to }) => to?.type === "folder").map(({ path }) => path),
    ],
    permissions: [
      ...old.permissions,
      ...writes.flatMap(({ path, to }) => (to ? [{ path, mode: to.mode.toString(8) }] : [])),
    ],
  });
  return new SnapshotView(objects, { files: editTree(objects, snapshot.files, edits), meta });
}
