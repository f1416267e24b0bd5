import type { ObjectStore } from "../objects/store";
import { blobEntry, folderEntry, type TreeEntry, writeTree } from "../objects/tree";

/** The same files have to give the same snapshot in every version, or an upgrade would look like an edit. */
const META_FORMAT = 1;

export const META_FILE = "snapshot.json";

/** The state of a worktree: the ids of a commit's `worktree/` and `meta/` trees. */
export interface Snapshot {
  files: string;
  meta: string;
}

export type SkipReason =
  "credentials" | "excluded" | "ignored" | "reserved" | "sparse" | "special" | "too_large" | "unreadable" | "worktree";

/** Octal permissions. */
export interface DefaultModes {
  file: string;
  executable: string;
  folder: string;
}

export const USUAL_MODES: DefaultModes = { file: "644", executable: "755", folder: "755" };

/** What a git tree cannot say. */
export interface SnapshotMeta {
  uncaptured: { path: string; reason: string }[];
  /** Folders with no captured file anywhere below them. */
  emptyFolders: string[];
  /** Folders that hold a `.git` of their own. */
  repositories: string[];
  permissions: { path: string; mode: string }[];
}

export function emptyMeta(): SnapshotMeta {
  return { uncaptured: [], emptyFolders: [], repositories: [], permissions: [] };
}

export function writeMeta(objects: ObjectStore, defaults: DefaultModes, meta: SnapshotMeta): string {
  const text = `${JSON.stringify({ format: META_FORMAT, defaults, ...meta }, null, 2)}\n`;
  return writeTree(objects, [[META_FILE, blobEntry(objects.write("blob", text))]]);
}

export function emptySnapshot(objects: ObjectStore): Snapshot {
  return { files: writeTree(objects, []), meta: writeMeta(objects, USUAL_MODES, emptyMeta()) };
}

export function sameSnapshot(a: Snapshot, b: Snapshot): boolean {
  return a.files === b.files && a.meta === b.meta;
}

/** The entries under which a commit's tree holds a snapshot. */
export function snapshotEntries({ files, meta }: Snapshot): [string, TreeEntry][] {
  return [
    ["worktree", folderEntry(files)],
    ["meta", folderEntry(meta)],
  ];
}
