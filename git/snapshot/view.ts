import { damaged } from "../base/errors";
import { lineage } from "../base/paths";
import * as is from "../base/schema";
import { parseStored } from "../base/stored-json";
import { readCommit } from "../objects/commit";
import type { ObjectStore } from "../objects/store";
import { EXECUTABLE, FOLDER, LINK, readTree, type TreeEntry, TreeReader } from "../objects/tree";
import { type DefaultModes, META_FILE, type Snapshot, type SnapshotMeta } from "./snapshot";

/** What is at a path. A folder has no id, and a link no permissions. */
export interface SnapshotEntry {
  type: "file" | "link" | "folder";
  id: string;
  mode: number;
}

export function sameEntry(a: SnapshotEntry | undefined, b: SnapshotEntry | undefined): boolean {
  return a?.type === b?.type && a?.id === b?.id && a?.mode === b?.mode;
}

/** `holder` is a commit, or a tree that is laid out like a commit's. */
export function snapshotOf(objects: ObjectStore, holder: string): Snapshot {
  const tree = readTree(objects, objects.find(holder)?.type === "tree" ? holder : readCommit(objects, holder).tree);
  const files = tree.get("worktree")?.id;
  const meta = tree.get("meta")?.id;
  if (!files || !meta) throw damaged(`The git object ${holder} holds no snapshot.`);
  return { files, meta };
}

function metaSchema() {
  const mode = is.string(/^[0-7]{1,4}$/);
  return is.object({
    defaults: is.object({ file: mode, executable: mode, folder: mode }),
    uncaptured: is.array(is.object({ path: is.string(), reason: is.string() })),
    emptyFolders: is.array(is.string()),
    repositories: is.array(is.string()),
    permissions: is.array(is.object({ path: is.string(), mode })),
  });
}

/** Built on first use: a hook seldom needs it, and a walk through history needs it at every step. */
let schema: ReturnType<typeof metaSchema> | undefined;

export function readMeta(objects: ObjectStore, meta: string): SnapshotMeta & { defaults: DefaultModes } {
  schema ??= metaSchema();
  const blob = readTree(objects, meta).get(META_FILE)?.id ?? "";
  return parseStored(schema, objects.read(blob, "blob"), "A snapshot's description");
}

/** A snapshot's `worktree/` and `meta/`, read as one. */
export class SnapshotView {
  readonly trees: TreeReader;
  readonly defaults: DefaultModes;
  readonly uncaptured: ReadonlyMap<string, string>;
  readonly emptyFolders: ReadonlySet<string>;
  readonly repositories: ReadonlySet<string>;
  readonly permissions: ReadonlyMap<string, string>;

  constructor(
    objects: ObjectStore,
    readonly snapshot: Snapshot,
  ) {
    const meta = readMeta(objects, snapshot.meta);
    this.trees = new TreeReader(objects);
    this.defaults = meta.defaults;
    this.uncaptured = new Map(meta.uncaptured.map(({ path, reason }) => [path, reason]));
    this.emptyFolders = new Set(meta.emptyFolders);
    this.repositories = new Set(meta.repositories);
    this.permissions = new Map(meta.permissions.map(({ path, mode }) => [path, mode]));
  }

  static of(objects: ObjectStore, holder: string): SnapshotView {
    return new SnapshotView(objects, snapshotOf(objects, holder));
  }

  entry(
    path: string,
    found: TreeEntry | undefined = this.trees.find(this.snapshot.files, path),
  ): SnapshotEntry | undefined {
    const mode = (kind: keyof DefaultModes) => Number.parseInt(this.permissions.get(path) ?? this.defaults[kind], 8);
    if (found ? found.mode === FOLDER : this.emptyFolders.has(path))
      return { type: "folder", id: "", mode: mode("folder") };
    if (!found) return undefined;
    if (found.mode === LINK) return { type: "link", id: found.id, mode: 0 };
    return { type: "file", id: found.id, mode: mode(found.mode === EXECUTABLE ? "executable" : "file") };
  }

  /** The uncaptured path at or above `path`, if any. Then a missing entry does not prove that `path` was absent. */
  blindSpot(path: string): { path: string; reason: string } | undefined {
    for (const current of lineage(path)) {
      const reason = this.uncaptured.get(current);
      if (reason) return { path: current, reason };
    }
    return undefined;
  }
}
