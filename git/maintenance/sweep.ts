/** Deleting objects without git, in a store that nobody else writes to. It needs the packing lock. */

import { listIfPresent, removeIfPresent } from "../base/disk";
import { loosePath } from "../objects/loose-writer";
import type { Pack } from "../objects/pack";
import type { ObjectStore } from "../objects/store";
import { isLargePack, localPacks, looseIds, temporaryFiles } from "./inventory";
import { packWithoutGit } from "./packing";
import { copyVersions } from "./version-pack";

function holdsOnly({ index }: Pack, kept: ReadonlySet<string>): boolean {
  return index.ids().every((id) => kept.has(id));
}

/**
 * Copies the kept objects out of the packs that also hold others. This is the long part of a sweep. It deletes nothing,
 * so it can be done beforehand, while others write.
 */
export function copyOutKept(objects: ObjectStore, kept: ReadonlySet<string>): void {
  const { clean = [], mixed = [] } = Object.groupBy(localPacks(objects), (pack) =>
    holdsOnly(pack, kept) ? "clean" : "mixed",
  );
  const safe = new Set(clean.values().flatMap(({ index }) => index.ids()));
  const moving = (pack: Pack) => pack.index.ids().filter((id) => kept.has(id) && !safe.has(id));
  for (const pack of mixed.filter(isLargePack)) copyVersions(objects, pack, moving(pack).toArray());
  const small = new Set(mixed.values().flatMap((pack) => (isLargePack(pack) ? [] : moving(pack))));
  if (small.size > 0) packWithoutGit(objects, small);
}

/** Deletes every object but `kept`. A kept object is in a new pack before its old copy goes, so a crash loses none. */
export function sweepObjects(objects: ObjectStore, kept: ReadonlySet<string>): void {
  objects.flush();
  copyOutKept(objects, kept);
  const packs = `${objects.directory}/pack`;
  const staying = new Set(localPacks(objects).flatMap((pack) => (holdsOnly(pack, kept) ? pack.path : [])));
  for (const name of listIfPresent(packs)) {
    if (!staying.has(`${packs}/${name.replace(/\.\w+$/, "")}`)) removeIfPresent(`${packs}/${name}`);
  }
  for (const file of temporaryFiles(objects)) removeIfPresent(file);
  for (const id of looseIds(objects)) if (!kept.has(id)) removeIfPresent(loosePath(objects.directory, id));
  objects.rescan();
}
