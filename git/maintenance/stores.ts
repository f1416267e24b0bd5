import type { Pack } from "../objects/pack";
import type { ObjectStore } from "../objects/store";
import type { Repository } from "../repository/repository";
import { isOurPack, localPacks } from "./inventory";
import { isProtected } from "./packing";

/** Objects that mendcode packs. */
export interface PackedStore {
  objects: ObjectStore;
  /** The cache that lists its large files. */
  largeFilesList: string;
  /** Where git finds these objects. Absent for the local store, which git never writes to. */
  repository?: Repository;
}

/** The repository's own objects, and the local store's safety copies. */
export function storesOf(repository: Repository): [PackedStore, PackedStore] {
  const { objects, local, cacheDir } = repository;
  return [
    { objects, largeFilesList: `${cacheDir}/large-files`, repository },
    { objects: local.objects, largeFilesList: `${cacheDir}/large-copies` },
  ];
}

/** The copies of protected files. Only their large files are packed. */
export function protectedStore({ local }: Repository): PackedStore {
  return { objects: local.protectedObjects, largeFilesList: `${local.protectedDir}/large-files` };
}

/** The packs that we made, and may put others in the place of. */
export function replaceablePacks({ objects, repository }: PackedStore): Pack[] {
  return localPacks(objects).filter((pack) => !repository || (isOurPack(pack) && !isProtected(repository, pack)));
}
