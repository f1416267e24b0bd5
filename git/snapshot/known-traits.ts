import { lstatIfPresent } from "../base/disk";
import type { Repository } from "../repository/repository";
import { readSummary } from "./cache-file";
import { type DiskTraits, probeDisk, stillTrue } from "./disk-traits";
import { statCacheFile } from "./scan";

const byRoot = new WeakMap<Repository, Map<string, DiskTraits>>();

export function traitsOf(repository: Repository, root: string): DiskTraits {
  return byRoot.getOrInsert(repository, new Map()).getOrInsertComputed(root, () => findTraits(repository, root));
}

/** What the last scan found out about the disk, if `root` lies on that one. */
function findTraits(repository: Repository, root: string): DiskTraits {
  const isSameDisk = root === repository.root || lstatIfPresent(root)?.dev === lstatIfPresent(repository.root)?.dev;
  const known = isSameDisk ? stillTrue(readSummary(statCacheFile(repository))?.disk, repository.root) : undefined;
  return known ?? probeDisk(root, `${repository.cacheDir}/probe-${process.pid}`, repository.config);
}
