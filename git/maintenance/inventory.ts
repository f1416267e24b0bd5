import { listIfPresent, lstatIfPresent } from "../base/disk";
import { loosePath, TEMPORARY_PREFIX } from "../objects/loose-writer";
import { OBJECT_ID } from "../objects/object";
import type { Pack } from "../objects/pack";
import type { ObjectStore } from "../objects/store";
import { basename, dirname } from "../platform/paths";

/** Git reads a pack under any name. This prefix marks the packs that we made, and may therefore merge. */
export const OUR_PACKS = "mendcode";
/** Those of our packs that hold the versions of large files. They grow, and are never merged. */
export const LARGE_PACKS = `${OUR_PACKS}-large`;
/** An object that takes this much on disk is a version of a large file. */
const LARGE_BYTES = 512 << 10;
/** About 3,000 loose objects: well before git would start a full `gc` of its own, at 6,700. */
const SAMPLE_THRESHOLD = 12;

export function looseIds({ directory }: ObjectStore): string[] {
  return listIfPresent(directory)
    .filter((folder) => /^[0-9a-f]{2}$/.test(folder))
    .flatMap((folder) => listIfPresent(`${directory}/${folder}`).map((name) => folder + name))
    .filter((id) => OBJECT_ID.test(id));
}

export interface LooseObject {
  id: string;
  /** The size of its file. */
  bytes: number;
  writtenAt: number;
}

function withSizes({ directory }: ObjectStore, ids: readonly string[]): LooseObject[] {
  return ids.flatMap((id) => {
    const stat = lstatIfPresent(loosePath(directory, id));
    return stat ? { id, bytes: stat.size, writtenAt: stat.mtimeMs } : [];
  });
}

/** Oldest first. */
export function looseObjects(objects: ObjectStore): LooseObject[] {
  return withSizes(objects, looseIds(objects)).sort((a, b) => a.writtenAt - b.writtenAt);
}

export function isLarge({ bytes }: LooseObject): boolean {
  return bytes >= LARGE_BYTES;
}

/** Estimated from one of the 256 folders, as git does. Large objects do not count, since they may stay loose. */
export function hasManyLooseObjects(objects: ObjectStore): boolean {
  const names = listIfPresent(`${objects.directory}/17`);
  if (names.length < SAMPLE_THRESHOLD) return false;
  const ids = names.map((name) => `17${name}`).filter((id) => OBJECT_ID.test(id));
  return withSizes(objects, ids).filter((object) => !isLarge(object)).length >= SAMPLE_THRESHOLD;
}

/** This repository's packs, without those that it borrows. */
export function localPacks(objects: ObjectStore): Pack[] {
  objects.rescan();
  return objects.packs().filter(({ path }) => dirname(path) === `${objects.directory}/pack`);
}

export function packHolds({ index }: Pack, id: string): boolean {
  return index.find(Buffer.from(id, "hex")) !== undefined;
}

export function isOurPack({ path }: Pack): boolean {
  return basename(path).startsWith(`${OUR_PACKS}-`);
}

export function isLargePack({ path }: Pack): boolean {
  return basename(path).startsWith(`${LARGE_PACKS}-`);
}

/** How the name of a pack that takes this one's place begins. */
export function prefixOf(pack: Pack): string {
  if (isLargePack(pack)) return LARGE_PACKS;
  return isOurPack(pack) ? OUR_PACKS : "pack";
}

/** An object that is stored twice comes twice. */
export function* eachLocalId(objects: ObjectStore): Generator<string> {
  yield* looseIds(objects);
  for (const { index } of localPacks(objects)) yield* index.ids();
}

export function localIds(objects: ObjectStore): Set<string> {
  return new Set(eachLocalId(objects));
}

/** What a crash left of unfinished objects. Meaningful only under the repository's lock. */
export function temporaryFiles({ directory }: ObjectStore): string[] {
  return listIfPresent(directory).flatMap((name) =>
    name.startsWith(TEMPORARY_PREFIX) ? [`${directory}/${name}`] : [],
  );
}

/** Packs that have no index, or not even a name yet. Git may be writing those that are not ours. */
export function unfinishedPacks({ directory }: ObjectStore): { ours?: string[]; others?: string[] } {
  const names = new Set(listIfPresent(`${directory}/pack`));
  const paths = [...names]
    .filter(
      (name) => /^tmp_(?!idx|rev)/.test(name) || (name.endsWith(".pack") && !names.has(name.replace(/pack$/, "idx"))),
    )
    .map((name) => `${directory}/pack/${name}`);
  return Object.groupBy(paths, (path) => (basename(path).includes(OUR_PACKS) ? "ours" : "others"));
}

/**
 * Indexes whose pack is gone or never came, as a crash leaves them. Git and mendcode both put a pack in place before
 * its index. Meaningful only under the packing lock.
 */
export function strayIndexes({ directory }: ObjectStore): string[] {
  const folder = `${directory}/pack`;
  const isStray = (name: string) => {
    const pack = /^((?:pack|mendcode)-.+)\.(?:idx|rev|bitmap|mtimes)$/.exec(name)?.[1];
    return pack ? !lstatIfPresent(`${folder}/${pack}.pack`) : name.startsWith(`tmp_idx_${OUR_PACKS}`);
  };
  return listIfPresent(folder).flatMap((name) => (isStray(name) ? [`${folder}/${name}`] : []));
}

/** The space that a file, or a folder with all that is in it, takes on disk. */
export function diskUsage(path: string): number {
  const stat = lstatIfPresent(path);
  if (!stat?.isDirectory()) return (stat?.blocks ?? 0) * 512;
  return listIfPresent(path).reduce((sum, name) => sum + diskUsage(`${path}/${name}`), 0);
}
