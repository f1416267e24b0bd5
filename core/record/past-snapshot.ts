/** The snapshots that hooks took while another process held the lock. */
import type { Repository } from "../../git/repository/repository";
import { withWritesFinished } from "../../git/restore/half-written";
import { bringIn } from "../../git/snapshot/aside";
import { reversed } from "../../git/snapshot/compare";
import type { ScannedSnapshot } from "../../git/snapshot/scan";
import type { Snapshot } from "../../git/snapshot/snapshot";
import { UserError, unlessDamaged } from "../base/errors";
import { type Moment, pastWorktree } from "../store/moment";
import { type LoggedRestore, readRestores } from "../store/restore-log";
import { closeSpool, hasSpool, readEntry, spoolFolder, spoolLength } from "../store/spool";
import type { LockedWorkspace } from "../store/workspace";

/** Oldest first. None if `purge` or `gc` has written the log anew, since the holder was then no restore. */
function restoresAfter(repository: Repository, commit: string | undefined): LoggedRestore[] {
  const later: LoggedRestore[] = [];
  for (const restore of readRestores(repository)) {
    if (restore.commit === commit) return later;
    later.unshift(restore);
  }
  return commit === undefined ? later : [];
}

/**
 * The snapshot of the workspace's past moment. What the lock's holder did comes first in history, so its restores count
 * as over before the snapshot, however far they had really come. Their writes are then no turn's.
 */
export function pastSnapshot(workspace: LockedWorkspace): ScannedSnapshot | undefined {
  const { repository } = workspace;
  const past = pastWorktree(workspace);
  if (past?.failure) throw new UserError("damaged", past.failure, "");
  if (!past?.snapshot) return undefined;
  bringIn(repository, spoolFolder(repository), past.snapshot);
  // A file that a restore wrote may be nowhere but in its safety copy.
  using _copies = repository.objects.borrowFrom(repository.local.objects);
  let snapshot: Snapshot = past.snapshot;
  for (const { plan, end } of unlessDamaged(() => restoresAfter(repository, past.afterRestore)) ?? []) {
    const { worktree, writes } = plan();
    if (worktree === past.key)
      snapshot = withWritesFinished(repository.objects, snapshot, end === "rolledBack" ? writes.map(reversed) : writes);
  }
  return { files: snapshot.files, meta: snapshot.meta, movedIn: past.snapshot.movedIn };
}

/**
 * For a writer that has held the lock for so long that hooks have gone on without it: the first of their moments in its
 * worktree. The writer has to see the files as they were then, or it would record what later hooks are yet to claim.
 */
export function overtakingMoment({ repository }: LockedWorkspace): Moment | undefined {
  if (!hasSpool(repository) || closeSpool(repository, 0)) return undefined;
  const length = spoolLength(repository);
  for (let number = 1; number <= length; number++) {
    const past = unlessDamaged(() => readEntry(repository, number))?.moment;
    if (pastWorktree({ repository, past })?.snapshot) return past;
  }
  return undefined;
}
