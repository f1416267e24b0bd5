/** What is deleted from a repository for good must go from its standby too. The repository's packing lock covers both. */

import { quotePath } from "../../git/base/quote-path";
import { completeDeletion, planDeletion, prepareDeletion } from "../../git/maintenance/deletion";
import { localIds } from "../../git/maintenance/inventory";
import { IdSet } from "../../git/objects/id-set";
import { RepositoryLock } from "../../git/repository/lock";
import { privateRepositoryOf, strandedRepositories } from "../../git/repository/private";
import { Repository } from "../../git/repository/repository";
import { locked } from "../record/lock";
import { prepareCopiesSweep, sweepCopies } from "../store/restore-log-rewrite";
import { standbyOf } from "../store/standby";
import { updateStandby } from "../store/update-standby";
import type { Workspace } from "../store/workspace";

/**
 * Leaves the standby with the repository's refs, and no object but those that they reach. Hooks wait only for the first
 * and last steps.
 */
export function sweepStandby(workspace: Workspace): void {
  const { repository } = workspace;
  const standby = openStandby(repository);
  if (!standby) return;
  locked(workspace, ({ lock }) => updateStandby(repository, lock, true));
  planDeletion(standby, localIds(standby.objects));
  prepareCopiesSweep(standby);
  for (;;) {
    const prepared = prepareDeletion(standby, new IdSet());
    using lock = new RepositoryLock(standby);
    if (!completeDeletion(standby, lock, prepared)) continue;
    sweepCopies(standby, lock);
    return;
  }
}

export function openStandby(repository: Repository): Repository | undefined {
  const location = standbyOf(repository);
  return location && new Repository(location, repository.env);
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
