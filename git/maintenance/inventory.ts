import { basename, dirname } from "node:path";
import { listIfPresent, lstatIfPresent } from "../base/disk";
import { TEMPORARY_PREFIX } from "../objects/loose-writer";
import { OBJECT_ID } from "../objects/object";
import type { Pack } from "../objects/pack";
import type { ObjectStore } from "../objects/store";

/** Git reads a pack under any name. This prefix marks the packs that we made, and may therefore merge. */
export const OUR_PACKS = "mendcode";
/** About 3,000 loose objects: well before git would start a full `gc` of its own, at 6,700. */
const SAMPLE_THRESHOLD = 12;

export function looseIds({ directory }: ObjectStore): string[] {
  return listIfPresent(directory)
    .filter((folder) => /^[0-9a-f]{2}$/.test(folder))
    .flatMap((folder) => listIfPresent(`${directory}/${folder}`).map((name) => folder + name))
    .filter((id) => OBJECT_ID.test(id));
}

/** Estimated from one of the 256 folders, as git does. */
export function hasManyLooseObjects({ directory }: ObjectStore): boolean {
  return listIfPresent(`${directory}/17`).length >= SAMPLE_THRESHOLD;
}

/** This repository's packs, without those that it borrows. */
export function localPacks(objects: ObjectStore): Pack[] {
  objects.rescan();
  return objects.packs().filter(({ path }) => dirname(path) === `${objects.directory}/pack`);
}

export function isOurPack({ path }: Pack): boolean {
  return basename(path).startsWith(`${OUR_PACKS}-`);
}

export function localIds(objects: ObjectStore): Set<string> {
  return new Set([...looseIds(objects), ...localPacks(objects).flatMap(({ index }) => [...index.ids()])]);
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

/** The space that a file, or a folder with all that is in it, takes on disk. */
export function diskUsage(path: string): number {
  const stat = lstatIfPresent(path);
  if (!stat?.isDirectory()) return (stat?.blocks ?? 0) * 512;
  return listIfPresent(path).reduce((sum, name) => sum + diskUsage(`${path}/${name}`), 0);
}
