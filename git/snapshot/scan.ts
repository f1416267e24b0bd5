import { compareText } from "../base/paths";
import type { ObjectStore } from "../objects/store";
import { folderEntry, type TreeEntry, writeTree } from "../objects/tree";
import type { RepositoryLock } from "../repository/lock";
import type { Repository } from "../repository/repository";
import { type Block, CachedFolder, DamagedCache, encodeBlock } from "./cache-block";
import { type CacheHead, CacheWriter, readHead } from "./cache-file";
import { captureFiles } from "./capture";
import { commonestModes } from "./default-modes";
import { probeDisk, stillTrue } from "./disk-traits";
import { readFileClock, readInodeClock } from "./file-clock";
import { metaOf, treeMode } from "./folder";
import { findMovedIn } from "./moved-in";
import { NativeStat } from "./native-stat";
import type { SnapshotPolicy } from "./policy";
import { modeRulesOf } from "./recorded-modes";
import { fingerprint } from "./scope";
import { IndexSeed } from "./seed";
import { type DefaultModes, type Snapshot, type SnapshotMeta, writeMeta } from "./snapshot";
import { modeOf } from "./stamp";
import { foundLate, type OpenedCache, openCache, rememberWatch } from "./suspects";
import { markChangedFolders, requireNothingMissed } from "./verify";
import { type Visit, Walk } from "./walk";
import { type FileVersion, WalkedTree } from "./walked-tree";

/** Change it with the fields of `CacheSummary`: a cache of another version is rebuilt. */
const SUMMARY_VERSION = 2;

export interface ScannedSnapshot extends Snapshot {
  /** Captured files whose content came from a place that no snapshot held, and is gone from there. */
  movedIn: readonly FileVersion[];
  /** Set if some files went unchecked, on a watcher's word. */
  isByWatcher?: true;
  /** Files whose change an earlier scan has missed. Their times are those of that change. */
  foundLate?: ReadonlySet<string>;
}

export function statCacheFile(repository: Repository): string {
  return `${repository.cacheDir}/stat/${repository.worktreeKey}`;
}

/** Snapshots the worktree. Without the lock, see `aside.ts`. */
export function takeSnapshot(repository: Repository, lock: RepositoryLock, policy: SnapshotPolicy): ScannedSnapshot {
  lock.assertHeld();
  return scanWorktree(repository, policy);
}

/**
 * No other process may be writing to the repository's objects or stat cache.
 * One stat per path, or per path that a watcher suspects, finds the folders that have changed; only those are listed,
 * and only they and the folders above them are hashed again.
 */
export function scanWorktree(repository: Repository, policy: SnapshotPolicy): ScannedSnapshot {
  try {
    return scanFrom(readHead(statCacheFile(repository)), repository, policy);
  } catch (error) {
    if (!(error instanceof DamagedCache)) throw error;
    return scanFrom(undefined, repository, policy);
  }
}

function scanFrom(stored: CacheHead | undefined, repository: Repository, policy: SnapshotPolicy): ScannedSnapshot {
  const { objects, root, env, config } = repository;
  const beganAt = Date.now();
  const beganOnDisk = readFileClock(repository.cacheDir);
  const disk = stillTrue(stored?.summary.disk, root) ?? probeDisk(root, `${repository.cacheDir}/probe`, config);
  const modeRules = modeRulesOf(disk, config);
  const settings = [
    { ...policy, watch: undefined, trust: undefined },
    objects.hashName,
    SUMMARY_VERSION,
    ...(modeRules ? [modeRules] : []),
  ];
  const policyHash = fingerprint(JSON.stringify(settings));
  const began = { at: beganOnDisk, inode: disk.agesByInode ? readInodeClock(repository.cacheDir) : undefined };
  const native = env.MENDCODE_PORTABLE_STAT ? undefined : NativeStat.bind();
  const file = statCacheFile(repository);
  const { cache, suspects }: OpenedCache =
    stored && isUsable(stored, objects, policyHash) ? openCache(repository, policy, file, stored) : {};
  if (cache) markChangedFolders(root, cache, native, suspects?.folders);
  if (cache && suspects?.folders && env.MENDCODE_CHECK_WATCHER) requireNothingMissed(root, cache, native);
  const walk = new Walk(repository, policy, native, disk.renamesMoveFolderTimes, modeRules);
  using seed = cache ? undefined : new IndexSeed(repository, walk.rootScope.index()).lookAhead();
  const top = walk.run(cache?.root);
  captureFiles(repository, policy, walk, seed);
  const files = writeTrees(objects, top) ?? writeTree(objects, []);
  const tree = new WalkedTree(root, top);
  const watch = rememberWatch(repository, policy, suspects, { entered: tree.visits.keys(), paths: walk.pathCount });
  const { movedIn, memory } = findMovedIn(tree, walk, cache, objects.hashBytes, began);

  const defaults = commonestModes(top);
  const sameDefaults = Bun.deepEquals(defaults, cache?.summary.defaults);
  const writer = new CacheWriter(sameDefaults ? cache : undefined);
  const untouched: CachedFolder[] = [];
  const freshParts: SnapshotMeta[] = [];
  const encoding = { hashBytes: objects.hashBytes, scanBeganAt: beganAt };
  const encode = (node: Visit | CachedFolder): Block => {
    if (node instanceof CachedFolder && sameDefaults) {
      untouched.push(node);
      return writer.keep(node);
    }
    const folder = node instanceof CachedFolder ? node.decode(objects.hashBytes) : node.folder;
    const part = metaOf(folder, defaults);
    if (part) freshParts.push(part);
    return writer.add(encodeBlock(folder, part, node.children.map(encode), encoding));
  };
  const { at, checksum, metaHash } = encode(top);
  const notes = metaHash.toString(36);
  const cachedParts = () =>
    untouched.flatMap((it) => it.withMeta()).flatMap((it) => metaOf(it.decode(objects.hashBytes), defaults) ?? []);
  const meta =
    sameDefaults && cache?.summary.notes === notes
      ? cache.summary.snapshot.meta
      : writeJoinedMeta(objects, defaults, [...freshParts, ...cachedParts()]);
  const snapshot = { files, meta };
  writer.write(file, {
    policy: policyHash,
    root: { at, checksum },
    snapshot,
    defaults,
    notes,
    moves: memory,
    disk,
    watch,
  });
  const late = foundLate(cache, walk.pending);
  return {
    ...snapshot,
    movedIn,
    ...(suspects?.folders && { isByWatcher: true }),
    ...(late.length > 0 && { foundLate: new Set(late) }),
  };
}

/**
 * The cache may name objects that no ref holds, which git can prune. Checking its two root trees is enough: we write
 * a tree after its entries, and git never prunes an entry before the tree that holds it.
 */
function isUsable({ summary }: CacheHead, objects: ObjectStore, policyHash: string): boolean {
  return summary.policy === policyHash && objects.has(summary.snapshot.files) && objects.has(summary.snapshot.meta);
}

function writeTrees(objects: ObjectStore, { folder, children }: Visit): string | undefined {
  const entries: [string, TreeEntry][] = [];
  for (const [position, subfolder] of folder.subfolders.entries()) {
    const child = children[position];
    if (child && !(child instanceof CachedFolder)) subfolder.tree = writeTrees(objects, child);
    if (subfolder.tree) entries.push([subfolder.name, folderEntry(subfolder.tree)]);
  }
  for (const [name, { id, stamp }] of folder.files) if (id) entries.push([name, { mode: treeMode(modeOf(stamp)), id }]);
  folder.tree = entries.length > 0 ? writeTree(objects, entries) : undefined;
  return folder.tree;
}

function writeJoinedMeta(objects: ObjectStore, defaults: DefaultModes, all: readonly SnapshotMeta[]): string {
  const byPath = (a: { path: string }, b: { path: string }) => compareText(a.path, b.path);
  return writeMeta(objects, defaults, {
    uncaptured: all.flatMap((part) => part.uncaptured).sort(byPath),
    emptyFolders: all.flatMap((part) => part.emptyFolders).sort(),
    repositories: all.flatMap((part) => part.repositories).sort(),
    permissions: all.flatMap((part) => part.permissions).sort(byPath),
  });
}
