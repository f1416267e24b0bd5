/** Clears up after crashes of any of mendcode's commands. The caller holds the packing lock too. */

import { removeIfPresent } from "../../git/base/disk";
import { strayIndexes, temporaryFiles, unfinishedPacks } from "../../git/maintenance/inventory";
import { hasStaging, removeStaging, STAGING_JOBS } from "../../git/maintenance/staging";
import { protectedStore, storesOf } from "../../git/maintenance/stores";
import { platform } from "../../git/platform/current";
import { isJobRunning } from "../../git/repository/lock";
import type { Repository } from "../../git/repository/repository";
import { removeDownloads, removeLeftovers } from "../store/leftovers";
import { unfinishedHistoryDir } from "../store/private-history";
import type { LockedWorkspace } from "../store/workspace";
import { openStandby } from "./standby";

export function partsOfNoPack(repository: Repository): string[] {
  return [...storesOf(repository), protectedStore(repository)].flatMap(({ objects }) => [
    ...(unfinishedPacks(objects).ours ?? []),
    ...strayIndexes(objects),
  ]);
}

/** Needs no lock, and may take another command's work in progress for unfinished. */
export function mayHaveUnfinishedFiles(repository: Repository): boolean {
  const files = [
    ...storesOf(repository).flatMap(({ objects }) => temporaryFiles(objects)),
    ...partsOfNoPack(repository),
  ];
  return files.length > 0 || STAGING_JOBS.some((job) => hasStaging(repository, job));
}

export function removeUnfinishedFiles({ repository, lock }: LockedWorkspace): void {
  removeLeftovers(repository, lock);
  platform.removeTree(unfinishedHistoryDir(repository));
  for (const store of [repository, openStandby(repository) ?? []].flat()) {
    removeStaging(store, "pack");
    for (const file of partsOfNoPack(store)) removeIfPresent(file);
  }
  // Neither job can get going meanwhile, since each begins by taking the repository's lock.
  if (!isJobRunning(repository, "import")) removeStaging(repository, "import");
  if (!isJobRunning(repository, "share")) removeDownloads(repository);
}
