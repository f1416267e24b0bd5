/** What is deleted from a repository for good must go from its standby too. The repository's packing lock covers both. */

import { quotePath } from "../../git/base/quote-path";
import { finishDeletion, planDeletion } from "../../git/maintenance/deletion";
import { localIds } from "../../git/maintenance/inventory";
import { type PackOptions, packLooseObjects } from "../../git/maintenance/packing";
import { RepositoryLock } from "../../git/repository/lock";
import { privateRepositoryOf, strandedRepositories } from "../../git/repository/private";
import { Repository } from "../../git/repository/repository";
import { ourTips } from "../store/refs";
import { sweepCopies } from "../store/restore-log-rewrite";
import { standbyOf } from "../store/standby";
import { updateStandby } from "../store/update-standby";
import type { LockedWorkspace } from "../store/workspace";

/** Leaves the standby with the repository's refs, and no object but those that they reach. */
export function sweepStandby({ repository, lock }: LockedWorkspace): void {
  const location = standbyOf(repository);
  if (!location) return;
  updateStandby(repository, lock, true);
  const standby = new Repository(location, repository.env);
  using standbyLock = new RepositoryLock(standby);
  planDeletion(standby, localIds(standby.objects));
  finishDeletion(standby, standbyLock);
  sweepCopies(standby, standbyLock);
}

export async function packStandby(repository: Repository, mergeFrom: PackOptions["mergeFrom"]): Promise<void> {
  const location = standbyOf(repository);
  if (!location) return;
  const standby = new Repository(location, repository.env);
  await packLooseObjects(standby, { mergeFrom, tips: ourTips(standby) });
}

/** For the report of a purge: the private repositories that may hold this folder's history, and that it cannot reach. */
export function leftInEarlierHistories(repository: Repository): string[] {
  const { root, env, location } = repository;
  const purged = [location.commonDir, standbyOf(repository)?.gitDir];
  return [privateRepositoryOf(root, env) ?? [], strandedRepositories(root, env)]
    .flat()
    .filter(({ gitDir }) => !purged.includes(gitDir))
    .map(
      ({ gitDir }) => `An earlier history in ${quotePath(gitDir)} was not searched. Delete it if you do not need it.`,
    );
}
