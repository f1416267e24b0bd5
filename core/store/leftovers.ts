/**
 * What a writer leaves when it is killed. None of it is in the way of a hook, so hooks do not spend time on it. The
 * commands that write much clear it up.
 */

import { removeIfEmpty } from "../../git/base/disk";
import { removeStaging } from "../../git/maintenance/staging";
import { removeTemporaryObjects } from "../../git/objects/loose-writer";
import { breakStaleLocks } from "../../git/refs/stale-locks";
import { isJobRunning, lockJob, RepositoryLock } from "../../git/repository/lock";
import { Repository } from "../../git/repository/repository";
import { unlessDamaged } from "../base/errors";
import { Journal } from "./journal";
import { registerProject } from "./projects";
import { INCOMING, OUR_REFS } from "./refs";
import { standbyOf } from "./standby";
import type { LockedWorkspace } from "./workspace";

/** Removes half-written objects, refs and local state, from the standby too. */
export function removeLeftovers(repository: Repository, lock: RepositoryLock): void {
  lock.assertHeld();
  const { objects, local } = repository;
  for (const { directory } of [objects, local.objects, local.protectedObjects]) removeTemporaryObjects(directory);
  local.removeUnfinished(lock);
  breakStaleLocks(repository.history.location, OUR_REFS, INCOMING);
  const location = standbyOf(repository);
  if (!location) return;
  const standby = new Repository(location, repository.env);
  using standbyLock = new RepositoryLock(standby);
  removeLeftovers(standby, standbyLock);
}

/** Removes the incoming refs, and what git had not finished downloading. The caller holds the lock of sharing. */
export function removeDownloads(repository: Repository): void {
  const { refs, history, historyDir } = repository;
  removeStaging(repository, "share");
  breakStaleLocks(history.location, INCOMING);
  const incoming = [...refs.list(INCOMING).keys()];
  if (incoming.length > 0) refs.remove(incoming);
  removeIfEmpty(`${historyDir}/${INCOMING}`);
}

/** So that the refs of a `push` or `fetch` that was killed last no longer than until the next command. */
export function removeAbandonedDownloads(repository: Repository): void {
  if (isJobRunning(repository, "share")) return;
  using _share = lockJob(repository, "share");
  removeDownloads(repository);
}

/**
 * For the sessions that a fetch or import finds to be here already. The run that brought them may have been cut short
 * after their journals had moved, so this does what comes after.
 */
export function finishArrivals(writer: LockedWorkspace, ids: readonly string[]): void {
  const { repository } = writer;
  for (const id of ids) unlessDamaged(() => Journal.open(repository, id)?.commit(writer));
  if (ids.length > 0) registerProject(repository);
}
