/** A remote's copy has to be downloaded to be compared. If it holds what was purged here, it must not stay. */
import { planDeletion, plannedDeletion } from "../../git/maintenance/deletion";
import { lockPacks } from "../../git/maintenance/packing";
import { reachableFrom } from "../../git/maintenance/reachability";
import { unlessUserError } from "../base/errors";
import { locked } from "../record/lock";
import type { Workspace } from "../store/workspace";
import { deletePlanned } from "./gc";

/**
 * Plans the deletion of these journals' objects. Those that no ref needs by then are freed by `freeDiscarded`, or else
 * by the next `gc`.
 */
export function discard(workspace: Workspace, tips: readonly string[]): void {
  if (tips.length === 0) return;
  const { repository } = workspace;
  const objects = reachableFrom(repository, tips);
  locked(workspace, () => planDeletion(repository, objects.keys()));
}

/** False if it had to be left to `gc`, as while git is at work. A push needs the objects until it has been sent. */
export function freeDiscarded(workspace: Workspace): boolean {
  const { repository } = workspace;
  if (plannedDeletion(repository).length === 0) return true;
  const wasFreed = unlessUserError(() => {
    using _packs = lockPacks(repository);
    deletePlanned(workspace);
    return true;
  });
  return wasFreed ?? false;
}
