import { compareText } from "../base/paths";
import type { ObjectStore } from "../objects/store";
import { folderEntry, type TreeEntry, writeTree } from "../objects/tree";
import type { Repository } from "../repository/repository";
import { CachedFolder, encodeBlock, hashNotes } from "./cache-block";
import { readCache, type StatCache, writeCache } from "./cache-file";
import { captureFiles } from "./capture";
import { commonestModes } from "./default-modes";
import { notesOf, treeMode } from "./folder";
import { NativeStat } from "./native-stat";
import type { SnapshotPolicy } from "./policy";
import { fingerprint } from "./scope";
import { IndexSeed } from "./seed";
import { type DefaultModes, type Snapshot, type SnapshotMeta, writeMeta } from "./snapshot";
import { markChangedFolders } from "./verify";
import { type Visit, Walk } from "./walk";

export function statCacheFile(repository: Repository): string {
  return `${repository.cacheDir}/stat/${repository.worktreeKey}`;
}

/**
 * Snapshots the worktree. The caller holds the repository's lock.
 * One stat per path finds the folders that have changed; only those are listed, and only they and
 * the folders above them are hashed again.
 */
export function takeSnapshot(repository: Repository, policy: SnapshotPolicy): Snapshot {
  const { objects, root, env } = repository;
  const beganAt = Date.now();
  const policyHash = fingerprint(JSON.stringify([policy, objects.hashName]));
  const cache = usableCache(repository, policyHash);
  const native = env.MENDCODE_PORTABLE_STAT ? undefined : NativeStat.bind();
  if (cache) markChangedFolders(root, cache, native);
  const walk = new Walk(repository, policy, native);
  using seed = cache ? undefined : new IndexSeed(repository, walk.rootScope.index()).lookAhead();
  const top = walk.run(cache?.root);
  captureFiles(repository, policy, walk, seed);
  const files = writeTrees(objects, top) ?? writeTree(objects, []);

  const defaults = commonestModes(top);
  const sameDefaults = Bun.deepEquals(defaults, cache?.summary.defaults);
  const blocks: Buffer[] = [];
  const noted: CachedFolder[] = [];
  let notesHash = 0n;
  const collect = (folder: CachedFolder, hash: bigint) => {
    noted.push(folder);
    notesHash ^= hash;
  };
  const fresh: SnapshotMeta[] = [];
  const encode = (node: Visit | CachedFolder): void => {
    if (node instanceof CachedFolder && sameDefaults) {
      blocks.push(node.bytes());
      node.eachWithNotes(collect);
      return;
    }
    const folder = node instanceof CachedFolder ? node.decode(objects.hashBytes) : node.folder;
    const notes = notesOf(folder, defaults);
    if (notes) {
      fresh.push(notes);
      notesHash ^= hashNotes(notes);
    }
    blocks.push(encodeBlock(folder, notes, objects.hashBytes, beganAt));
    node.children.forEach(encode);
  };
  encode(top);
  const notes = notesHash.toString(36);
  const cachedNotes = () => noted.flatMap((folder) => notesOf(folder.decode(objects.hashBytes), defaults) ?? []);
  const meta =
    sameDefaults && cache?.summary.notes === notes
      ? cache.summary.snapshot.meta
      : joinNotes(objects, defaults, [...fresh, ...cachedNotes()]);
  const snapshot = { files, meta };
  writeCache(statCacheFile(repository), { policy: policyHash, snapshot, defaults, notes }, blocks);
  return snapshot;
}

/**
 * The cache names objects that no ref may hold. Git prunes a tree before or with what only it holds,
 * and we write a tree after its entries, so while the two roots exist, all do.
 */
function usableCache(repository: Repository, policyHash: string): StatCache | undefined {
  const cache = readCache(statCacheFile(repository));
  if (cache?.summary.policy !== policyHash) return undefined;
  const { files, meta } = cache.summary.snapshot;
  return repository.objects.has(files) && repository.objects.has(meta) ? cache : undefined;
}

function writeTrees(objects: ObjectStore, { folder, children }: Visit): string | undefined {
  const entries: [string, TreeEntry][] = [];
  for (const [position, subfolder] of folder.subfolders.entries()) {
    const child = children[position];
    if (child && !(child instanceof CachedFolder)) subfolder.tree = writeTrees(objects, child);
    if (subfolder.tree) entries.push([subfolder.name, folderEntry(subfolder.tree)]);
  }
  for (const [name, { id, stamp }] of folder.files) if (id) entries.push([name, { mode: treeMode(stamp.mode), id }]);
  folder.tree = entries.length > 0 ? writeTree(objects, entries) : undefined;
  return folder.tree;
}

function joinNotes(objects: ObjectStore, defaults: DefaultModes, all: readonly SnapshotMeta[]): string {
  const byPath = (a: { path: string }, b: { path: string }) => compareText(a.path, b.path);
  return writeMeta(objects, defaults, {
    uncaptured: all.flatMap((notes) => notes.uncaptured).sort(byPath),
    emptyFolders: all.flatMap((notes) => notes.emptyFolders).sort(),
    repositories: all.flatMap((notes) => notes.repositories).sort(),
    permissions: all.flatMap((notes) => notes.permissions).sort(byPath),
  });
}
