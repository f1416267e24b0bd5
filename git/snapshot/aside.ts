/**
 * Snapshots that are taken without the repository's lock. Its holder may be deleting objects, and git prunes those
 * that no ref holds, so such a snapshot is kept in a folder of its own until it is brought in.
 *
 *     shelf/objects/   all of each snapshot that HEAD lacks, as hard links where the repository has it already
 *     shelf/stat/      the stat caches of the newest snapshots
 *     shelf/DESK/      the same two, for a scan that is still going on. So scans need not wait for each other.
 */

import { copyFileSync, linkSync, writeFileSync } from "node:fs";
import { inFolderOf, listIfPresent, lstatIfPresent, makeFolders, removeIfPresent } from "../base/disk";
import { damaged, errno } from "../base/errors";
import { readCommit } from "../objects/commit";
import { loosePath } from "../objects/loose-writer";
import { ObjectStore } from "../objects/store";
import { FOLDER, readTree } from "../objects/tree";
import { platform } from "../platform/current";
import { basename, dirname, relative } from "../platform/paths";
import { Repository } from "../repository/repository";
import type { SnapshotPolicy } from "./policy";
import { type ScannedSnapshot, scanWorktree, statCacheFile } from "./scan";
import type { Snapshot } from "./snapshot";

/** A repository whose new objects and caches go to `folder`. */
export class RepositoryAside extends Repository {
  private readonly ownObjects: ObjectStore;
  override readonly cacheDir: string;

  constructor(repository: Repository, folder: string) {
    super(repository.location, repository.env);
    this.ownObjects = new ObjectStore(`${folder}/objects`, repository.objects.hashName);
    this.cacheDir = folder;
  }

  override get objects(): ObjectStore {
    return this.ownObjects;
  }
}

/** Makes a folder for a scan, which sees the objects of the shelf that it is on, and those of the repository. */
export function makeDesk({ objects, projectObjects }: Repository, desk: string): void {
  const own = `${desk}/objects`;
  makeFolders(`${own}/info`);
  const seen = new Set([`${dirname(desk)}/objects`, objects.directory, projectObjects.directory]);
  const others = Array.from(seen, (directory) => relative(own, directory));
  writeFileSync(`${own}/info/alternates`, `${others.join("\n")}\n`);
}

/** Where no link can be made, the object stays the repository's alone. `bringIn` notices if it is then lost. */
function link(from: string, to: string): void {
  if (!lstatIfPresent(from) || lstatIfPresent(to)) return;
  try {
    inFolderOf(to, () => linkSync(from, to));
  } catch (error) {
    if (!errno(error)) throw error;
  }
}

/** The objects of `tree` that `base` does not have at the same path. */
function* objectsBeyond(objects: ObjectStore, tree: string, base: string | undefined): Generator<string> {
  if (tree === base) return;
  const known = base && objects.has(base) ? readTree(objects, base) : undefined;
  for (const [name, { mode, id }] of readTree(objects, tree)) {
    const old = known?.get(name);
    if (mode === FOLDER) yield* objectsBeyond(objects, id, old?.mode === FOLDER ? old.id : undefined);
    else if (id !== old?.id) yield id;
  }
  yield tree;
}

function shelve(repository: Repository, desk: RepositoryAside, snapshot: Snapshot, earlier?: Snapshot): void {
  const { objects } = desk;
  const shelf = `${dirname(desk.cacheDir)}/objects`;
  const head = earlier ? undefined : repository.refs.head().commit;
  const kept = earlier?.files ?? (head && objects.has(head) ? readCommit(objects, head).tree : undefined);
  const ids = [...objectsBeyond(objects, snapshot.files, kept), ...objectsBeyond(objects, snapshot.meta, undefined)];
  objects.flush();
  const stores = new Set([objects, repository.objects, repository.projectObjects]);
  for (const id of ids) {
    for (const { directory } of stores) link(loosePath(directory, id), loosePath(shelf, id));
  }
  objects.rescan();
  for (const { path } of objects.packs()) {
    for (const kind of ["pack", "idx"]) link(`${path}.${kind}`, `${shelf}/pack/${basename(path)}.${kind}`);
  }
  const lost = ids.find((id) => !objects.has(id));
  if (lost) throw damaged(`The git object ${lost} was deleted during a snapshot.`);
}

/** Snapshots the worktree at a desk, and puts the objects on its shelf. `earlier` is a snapshot that is there already. */
export function takeSnapshotAside(
  repository: Repository,
  desk: RepositoryAside,
  policy: SnapshotPolicy,
  earlier: Snapshot | undefined,
): ScannedSnapshot {
  const cache = statCacheFile(desk);
  const shelved = `${dirname(desk.cacheDir)}/stat/${basename(cache)}`;
  const newest = [shelved, statCacheFile(repository)].find((file) => lstatIfPresent(file));
  const scan = () => {
    const snapshot = scanWorktree(desk, policy);
    shelve(repository, desk, snapshot, earlier);
    return snapshot;
  };
  try {
    if (newest) inFolderOf(cache, () => copyFileSync(newest, cache));
    return scan();
  } catch {
    // `purge` and `gc` delete the cache, and objects that it names. Any other failure will come again.
    removeIfPresent(cache);
    desk.refresh();
    return scan();
  }
}

/** Lets the next scans begin where those at this desk ended. */
export function shelveStatCaches(desk: string): void {
  for (const name of listIfPresent(`${desk}/stat`)) {
    const shelved = `${dirname(desk)}/stat/${name}`;
    makeFolders(dirname(shelved));
    platform.rename(`${desk}/stat/${name}`, shelved);
  }
}

/** Copies what the repository lacks of a snapshot from the shelf, each tree after its entries. */
export function bringIn({ objects }: Repository, shelf: string, { files, meta }: Snapshot): void {
  const shelved = new ObjectStore(`${shelf}/objects`, objects.hashName);
  const copy = (id: string, type: "tree" | "blob"): void => {
    objects.keep(id);
    if (objects.holds(id)) return;
    for (const entry of type === "tree" ? readTree(shelved, id).values() : [])
      copy(entry.id, entry.mode === FOLDER ? "tree" : "blob");
    objects.add(id, { type, content: shelved.read(id, type) });
  };
  try {
    for (const tree of [files, meta]) copy(tree, "tree");
  } finally {
    shelved.rescan();
  }
}
