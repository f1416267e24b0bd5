/** A remote's copy has to be downloaded to be compared. If it holds what was purged here, it must not stay. */

import { planDeletion, plannedDeletion } from "../../git/maintenance/deletion";
import { lockPacks } from "../../git/maintenance/packing";
import { reachableFrom } from "../../git/maintenance/reachability";
import { IdSet } from "../../git/objects/id-set";
import { isJobRunning } from "../../git/repository/lock";
import type { Repository } from "../../git/repository/repository";
import { unlessUserError } from "../base/errors";
import { locked } from "../record/lock";
import type { Workspace } from "../store/workspace";
import { deletePlanned } from "./gc";

/** The repositories in which this process has discarded something. */
const discardedIn = new WeakSet<Repository>();

/**
 * Plans the deletion of these journals' objects. Those that no ref needs by then are freed by `freeDiscarded`, or else
 * by the next `gc`.
 */
export function discard(workspace: Workspace, tips: readonly string[]): void {
  if (tips.length === 0) return;
  const { repository } = workspace;
  const objects = reachableFrom(repository, tips);
  locked(workspace, () => planDeletion(repository, objects.keys()));
  discardedIn.add(repository);
}

/** False if it had to be left to `gc`, as while git is at work. A push needs the objects until it has been sent. */
export function freeDiscarded(workspace: Workspace): boolean {
  const { repository } = workspace;
  if (plannedDeletion(repository).length === 0) return true;
  // The plan is then that of a running `gc` or `purge`, which there is no need to wait for.
  if (!discardedIn.has(repository) && isJobRunning(repository, "pack")) return true;
  const wasFreed = unlessUserError(() => {
    using _packs = lockPacks(repository);
    deletePlanned(workspace, () => new IdSet());
    return true;
  });
  return wasFreed ?? false;
}
