/** Moves loose objects into packs and merges small packs, in batches, so that memory does not grow with history. */

import { removeIfPresent } from "../base/disk";
import { findGit, runGit } from "../base/system-git";
import { loosePath } from "../objects/loose-writer";
import { releaseMemory } from "../objects/memory";
import type { Pack } from "../objects/pack";
import type { ObjectStore } from "../objects/store";
import type { Repository } from "../repository/repository";
import {
  hasManyLooseObjects,
  isLarge,
  isLargePack,
  type LooseObject,
  localPacks,
  looseObjects,
  OUR_PACKS,
  packHolds,
} from "./inventory";
import { idsKeptWhole, namesByCommits, packLargeFiles } from "./large-files";
import { type FileNamer, nameObjects } from "./names";
import { packWithoutGit, removePacks, writePackWithGit } from "./packing";
import { type PackedStore, replaceablePacks } from "./stores";

/** What one run of git is given. A pack of half as much is not merged again. */
const BATCH = { count: 100_000, bytes: 256 << 20 };
/** Small loose objects of this size together are worth a pack, however few they are. */
const WORTH_PACKING_BYTES = 4 << 20;
/** Each background run adds a pack. Merging them is worth its time at this many. */
const MERGE_FROM = 8;
/** While large files are changing, their copies would pile up during a merge, so it is put off. */
const MERGE_FROM_WHEN_BUSY = 24;

interface Size {
  count: number;
  bytes: number;
}

/** Splits `items`, in order, so that no batch of more than one exceeds the limit. */
export function inBatches<T extends Size>(items: readonly T[], limit: Size): T[][] {
  const batches: T[][] = [];
  let room: Size = { count: 0, bytes: 0 };
  for (const item of items) {
    if (item.count > room.count || item.bytes > room.bytes) {
      batches.push([]);
      room = { ...limit };
    }
    batches.at(-1)?.push(item);
    room.count -= item.count;
    room.bytes -= item.bytes;
  }
  return batches;
}

type Source = Size & ({ pack: Pack } | { id: string });

function packWithGit(repository: Repository, ids: ReadonlySet<string>, nameOf: FileNamer): string[] {
  const args = ["--no-replace-objects", "cat-file", "--batch-check=%(objecttype) %(objectname)", "--buffer"];
  const commits =
    runGit(repository.history, args, { input: `${[...ids].join("\n")}\n` }).match(/(?<=^commit )\w+/gm) ?? [];
  const names = nameObjects(repository.objects, ids, commits, nameOf);
  const lines = Array.from(names, ([id, name]) => `${id} ${name.replaceAll("\n", " ").slice(-64)}`);
  for (const id of ids) if (!names.has(id)) lines.push(id);
  return writePackWithGit(repository, lines, OUR_PACKS);
}

function forGit({ repository }: PackedStore): Repository | undefined {
  return repository && findGit(repository.env) ? repository : undefined;
}

/** Returns how many loose objects it packed. An old copy goes only once the new pack is seen to hold all of it. */
function packBatch(store: PackedStore, batch: readonly Source[], nameOf: FileNamer): number {
  const { objects } = store;
  const repository = forGit(store);
  Bun.gc(true);
  const merged = batch.flatMap((source) => ("pack" in source ? source.pack : []));
  const loose = batch.flatMap((source) => ("id" in source && isSound(objects, source.id) ? source.id : []));
  const ids = new Set(loose);
  for (const { index } of merged) for (const id of index.ids()) ids.add(id);
  if (ids.size === 0) return 0;
  const paths = repository ? packWithGit(repository, ids, nameOf) : packWithoutGit(objects, ids);
  const made = localPacks(objects).filter(({ path }) => paths.includes(path));
  const isPacked = (id: string) => made.some((pack) => packHolds(pack, id));
  removePacks(
    objects,
    merged.filter(({ path, index }) => !paths.includes(path) && index.ids().every(isPacked)),
  );
  const packed = loose.filter(isPacked);
  for (const id of packed) removeIfPresent(loosePath(objects.directory, id));
  return packed.length;
}

/** Git gives up a whole pack over one damaged object. */
function isSound(objects: ObjectStore, id: string): boolean {
  const object = objects.find(id);
  if (object && object.content.length > WORTH_PACKING_BYTES) releaseMemory(objects);
  return object !== undefined;
}

function mergeablePacks(store: PackedStore): Source[] {
  // Without git, a merge would undo the deltas of a pack that git made.
  const canMerge = forGit(store) ? () => true : (pack: Pack) => !pack.hasDeltas();
  return replaceablePacks(store)
    .filter((pack) => !isLargePack(pack))
    .map((pack) => ({ pack, count: pack.index.count, bytes: pack.fileSize() }))
    .filter(({ pack, count, bytes }) => count < BATCH.count / 2 && bytes < BATCH.bytes / 2 && canMerge(pack))
    .sort((a, b) => b.count - a.count);
}

function packSources(
  store: PackedStore,
  packs: readonly Source[],
  loose: readonly LooseObject[],
  nameOf: FileNamer,
): number {
  const sources = [...packs, ...loose.map(({ id, bytes }) => ({ id, bytes, count: 1 }))];
  return inBatches(sources, BATCH).reduce((sum, batch) => sum + packBatch(store, batch, nameOf), 0);
}

/**
 * Packs all that a pack makes smaller, and returns how many loose objects that was. It needs the packing lock. Nothing
 * is dropped, reachable or not: git does not store an object again that one of our packs holds, so the user's own
 * commits may rely on any of them.
 */
export function packEverything(store: PackedStore, nameOf: FileNamer): number {
  const { objects } = store;
  const loose = looseObjects(objects);
  const large = packLargeFiles(store, loose, namesByCommits(store, loose, nameOf));
  const whole = idsKeptWhole(store);
  const rest = looseObjects(objects).filter(({ id }) => !whole.has(id));
  return large + packSources(store, mergeablePacks(store), rest, nameOf);
}

/** The same, but only for what has piled up. A large file's first version stays loose, for the next to build on. */
export function packWhatPiledUp(store: PackedStore, nameOf: FileNamer): number {
  const { objects } = store;
  // One listing serves both, so that no large file's commit is packed before the file has been given its name.
  const loose = looseObjects(objects);
  const large = packLargeFiles(store, loose, namesByCommits(store, loose, nameOf));
  const small = loose.filter((object) => !isLarge(object));
  const bytes = small.reduce((sum, object) => sum + object.bytes, 0);
  if (bytes < WORTH_PACKING_BYTES && !hasManyLooseObjects(objects)) return large;
  const packs = mergeablePacks(store);
  const isMerging = packs.length >= (large > 0 ? MERGE_FROM_WHEN_BUSY : MERGE_FROM);
  return large + packSources(store, isMerging ? packs : [], small, nameOf);
}
