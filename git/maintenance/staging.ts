/**
 * A folder in which a job's new objects are written before they move into the repository. A git that is killed or runs
 * out of space leaves temporary packs and `.keep` files, under names that do not say whose they are. In this folder
 * they are known to be ours, and go with it.
 */

import { writeFileSync } from "node:fs";
import { inFolderOf, listIfPresent, lstatIfPresent, makeFolders, removeIfPresent } from "../base/disk";
import type { Environment } from "../base/environment";
import { platform } from "../platform/current";
import type { Repository } from "../repository/repository";
import { shareNewFiles } from "../repository/shared-permissions";

/** Whoever uses or removes a job's folder holds the lock of that job. */
export const STAGING_JOBS = ["pack", "import", "share"] as const;
type StagingJob = (typeof STAGING_JOBS)[number];

/** In the order in which they move. The index is what makes a pack visible. */
const PACK_PARTS = ["pack", "rev", "idx"];

/** `git prune` clears old folders with this prefix, and `git fsck` passes over them. */
function folderOf({ objects }: Repository, job: StagingJob): string {
  return `${objects.directory}/tmp_staging_mendcode_${job}`;
}

function packNamesIn(folder: string): string[] {
  return listIfPresent(folder).flatMap((name) => /^(.+)\.idx$/.exec(name)?.[1] ?? []);
}

export function hasStaging(repository: Repository, job: StagingJob): boolean {
  return lstatIfPresent(folderOf(repository, job)) !== undefined;
}

/** Also takes back a pack that has moved without its index. */
export function removeStaging(repository: Repository, job: StagingJob): void {
  const folder = folderOf(repository, job);
  for (const name of packNamesIn(`${folder}/pack`)) {
    const moved = `${repository.objects.directory}/pack/${name}`;
    if (!lstatIfPresent(`${moved}.idx`)) for (const part of PACK_PARTS) removeIfPresent(`${moved}.${part}`);
  }
  if (hasStaging(repository, job)) platform.removeTree(folder);
}

export class Staging implements Disposable {
  readonly packFolder: string;
  /** Has git write here, and still read the repository's own objects. */
  readonly gitVariables: Environment;
  private readonly folder: string;

  constructor(
    private readonly repository: Repository,
    private readonly job: StagingJob,
  ) {
    this.folder = folderOf(repository, job);
    this.packFolder = `${this.folder}/pack`;
    this.gitVariables = { GIT_OBJECT_DIRECTORY: this.folder };
    removeStaging(repository, job);
    using _shared = shareNewFiles(repository.config);
    for (const folder of [this.packFolder, `${this.folder}/info`]) makeFolders(folder);
    writeFileSync(`${this.folder}/info/alternates`, "..\n");
  }

  /** Moves the finished packs and loose objects into the repository. */
  moveIn(): void {
    const { objects, config } = this.repository;
    using _shared = shareNewFiles(config);
    const packs = packNamesIn(this.packFolder).flatMap((name) => PACK_PARTS.map((part) => `pack/${name}.${part}`));
    const loose = listIfPresent(this.folder)
      .filter((prefix) => /^[0-9a-f]{2}$/.test(prefix))
      .flatMap((prefix) => listIfPresent(`${this.folder}/${prefix}`).map((name) => `${prefix}/${name}`))
      // Git goes on if it cannot remove a temporary file.
      .filter((path) => /^[0-9a-f/]+$/.test(path));
    for (const path of [...packs, ...loose]) {
      const from = `${this.folder}/${path}`;
      const to = `${objects.directory}/${path}`;
      if (lstatIfPresent(from)) inFolderOf(to, () => platform.rename(from, to));
    }
    objects.rescan();
  }

  [Symbol.dispose](): void {
    removeStaging(this.repository, this.job);
  }
}
