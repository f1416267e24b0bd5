/**
 * Keeps a large file that changes again and again from costing a whole copy each time. A loose version is stored as a
 * delta against the version before it. The first version, and one that shares too little with the last, stays loose:
 * a pack would save nothing, and would have to be copied.
 */

import { lstatIfPresent, readIfPresent, removeIfPresent, replaceFile } from "../base/disk";
import * as is from "../base/schema";
import { parseStored } from "../base/stored-json";
import { loosePath } from "../objects/loose-writer";
import type { Pack } from "../objects/pack";
import { isLarge, isLargePack, type LooseObject, packHolds } from "./inventory";
import { type FileNamer, nameObjects } from "./names";
import { removePacks } from "./packing";
import { type PackedStore, replaceablePacks } from "./stores";
import { VersionPack } from "./version-pack";

/** A pack takes in further files until it has this size. */
const SHARED_PACK_BYTES = 32 << 20;
/** Adding to a pack copies it, so past this size a file starts afresh, unless the pack is mostly whole copies. */
const FULL_PACK_BYTES = 128 << 20;
const FULL_PACK_COPIES = 4;
/** No commit of ours is larger on disk, so larger objects need not be opened in the search for commits. */
const COMMIT_BYTES = 64 << 10;

const LargeFile = is.object({
  name: is.string(),
  /** The newest version seen. */
  last: is.string(),
  /** Earlier versions that stayed loose, since the next one shared too little with them. */
  whole: is.array(is.string()),
});
type LargeFile = is.Infer<typeof LargeFile>;

/** Without the list, each file's next version is a whole copy. */
function readLargeFiles(store: PackedStore): LargeFile[] {
  const text = readIfPresent(store.largeFilesList);
  try {
    return text ? parseStored(is.array(LargeFile), text, "The list of large files") : [];
  } catch {
    return [];
  }
}

export function forgetLargeFiles(store: PackedStore): void {
  removeIfPresent(store.largeFilesList);
}

/** The loose objects on which a delta has been tried in vain. */
export function idsKeptWhole(store: PackedStore): Set<string> {
  return new Set(readLargeFiles(store).flatMap(({ whole, last }) => (whole.length > 0 ? [...whole, last] : [])));
}

export interface WholeCopies {
  path: string;
  copies: number;
  bytes: number;
}

/** The files that are stored whole at each change, largest first. Copies that git has packed since are not counted. */
export function wholeCopies(store: PackedStore): WholeCopies[] {
  const files = readLargeFiles(store).flatMap(({ name, whole, last }) => {
    const sizes = [...whole, last].flatMap((id) => lstatIfPresent(loosePath(store.objects.directory, id))?.size ?? []);
    return sizes.length > 1 ? { path: name, copies: sizes.length, bytes: sizes.reduce((a, b) => a + b) } : [];
  });
  return files.sort((a, b) => b.bytes - a.bytes);
}

interface Changed {
  file: LargeFile;
  /** Oldest first. */
  versions: LooseObject[];
}

/** Gives the file that each loose object is a version of, by id. */
type FindNames = () => ReadonlyMap<string, string>;

/** For a store whose commits say which file an object is a version of. */
export function namesByCommits({ objects }: PackedStore, loose: readonly LooseObject[], nameOf: FileNamer): FindNames {
  return () => {
    const commits = loose.flatMap(({ id, bytes }) =>
      bytes < COMMIT_BYTES && objects.find(id)?.type === "commit" ? id : [],
    );
    return nameObjects(objects, new Set(loose.map(({ id }) => id)), commits, nameOf);
  };
}

/** A version whose commit has not been written yet has no name, and waits for the next run. */
function findChanged(loose: readonly LooseObject[], files: Map<string, LargeFile>, findNames: FindNames): Changed[] {
  const seen = new Set([...files.values()].flatMap(({ last, whole }) => [last, ...whole]));
  const fresh = loose.filter((object) => isLarge(object) && !seen.has(object.id));
  if (fresh.length === 0) return [];
  const names = findNames();
  const changed: Changed[] = [];
  for (const [name, versions] of Map.groupBy(fresh, ({ id }) => names.get(id))) {
    if (!name) continue;
    const file = files.get(name) ?? { name, last: versions.shift()?.id ?? "", whole: [] };
    files.set(name, file);
    if (versions.length > 0) changed.push({ file, versions });
  }
  return changed;
}

/** Updates `file` to what has been stored. `isAtHand` says whether a chain may start with a version. */
function addVersions(pack: VersionPack, { file, versions }: Changed, isAtHand: (id: string) => boolean): void {
  let chain = isAtHand(file.last) ? pack.chainOf(file.last) : undefined;
  for (const version of versions) {
    const longer = chain && pack.append(chain, version);
    if (!longer && chain && chain.links[0]?.offset === undefined) file.whole.push(file.last);
    chain = longer ?? pack.chainOf(version.id);
    file.last = version.id;
    // Each round leaves several copies of the file behind.
    Bun.gc(true);
  }
}

function hasRoom(pack: Pack, changed: readonly Changed[]): boolean {
  const oneCopy = changed.reduce((sum, { versions }) => sum + (versions[0]?.bytes ?? 0), 0);
  return pack.fileSize() < Math.max(FULL_PACK_BYTES, FULL_PACK_COPIES * oneCopy);
}

/** A crash after a pack was copied to be added to leaves the old one, all of which the copy holds. */
function removeOutgrown({ objects }: PackedStore, packs: readonly Pack[]): void {
  const isOutgrown = ({ index }: Pack) =>
    packs.some((other) => other.index.count > index.count && index.ids().every((id) => packHolds(other, id)));
  removePacks(objects, packs.filter(isOutgrown));
}

/** Needs the packing lock. `loose` is oldest first. Returns how many of them were packed. */
export function packLargeFiles(store: PackedStore, loose: readonly LooseObject[], findNames: FindNames): number {
  const { objects } = store;
  const files = new Map(readLargeFiles(store).map((file) => [file.name, file]));
  const changed = findChanged(loose, files, findNames);
  if (files.size === 0) return 0;
  const looseIds = new Set(loose.map(({ id }) => id));
  const largePacks = () => replaceablePacks(store).filter(isLargePack);
  removeOutgrown(store, largePacks());
  const before = largePacks();
  const homeless: Changed[] = [];
  let packed = 0;

  for (const [home, residents] of Map.groupBy(changed, ({ file }) =>
    before.find((pack) => packHolds(pack, file.last)),
  )) {
    if (!home || !hasRoom(home, residents)) {
      homeless.push(...residents);
      continue;
    }
    using pack = new VersionPack(objects, home);
    for (const resident of residents) addVersions(pack, resident, () => true);
    packed += pack.publish();
  }
  while (homeless.length > 0) {
    using pack = new VersionPack(
      objects,
      largePacks().find((it) => it.fileSize() < SHARED_PACK_BYTES),
    );
    for (let next = homeless.pop(); next; next = pack.size < SHARED_PACK_BYTES ? homeless.pop() : undefined)
      addVersions(pack, next, (id) => looseIds.has(id));
    packed += pack.publish();
  }

  const after = largePacks();
  const isLoose = (id: string) => lstatIfPresent(loosePath(objects.directory, id)) !== undefined;
  const kept = [...files.values()]
    .map((file) => ({ ...file, whole: file.whole.filter(isLoose) }))
    .filter(({ last, whole }) => whole.length > 0 || isLoose(last) || after.some((pack) => packHolds(pack, last)));
  replaceFile(store.largeFilesList, JSON.stringify(kept));
  return packed;
}
