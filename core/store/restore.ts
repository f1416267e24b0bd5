/** All or nothing: check, save, record the intent, apply, commit. After a crash, the commit point says which it was. */

import { lstatIfPresent, resolveLinks } from "../../git/base/disk";
import { shortHash } from "../../git/base/short-hash";
import { FORMAT } from "../../git/base/stored-json";
import { repositoryAt } from "../../git/repository/discovery";
import type { Repository } from "../../git/repository/repository";
import { WorktreeWriter } from "../../git/restore/apply";
import { addEmptyWorktree, removeEmptyWorktree } from "../../git/restore/worktree";
import { type Change, compareSnapshots } from "../../git/snapshot/compare";
import { emptySnapshot } from "../../git/snapshot/snapshot";
import { SnapshotView } from "../../git/snapshot/view";
import { UserError, userErrorOrThrow } from "../base/errors";
import { JOURNALS, Journal } from "./journal";
import {
  isRestoreOpen,
  logTip,
  type RestoreEnd,
  type RestorePlan,
  setLogTip,
  walkRestores,
  writeClosingCommit,
} from "./restore-log";
import { saveSafetyCopy } from "./safety-copy";
import type { LockedWorkspace } from "./workspace";

export interface Restore extends Pick<RestorePlan, "id" | "reason" | "writes" | "checkout"> {
  /** The session whose next commit makes the restore take effect. */
  journal?: Journal;
  /** With no journal: the name of the local state whose change by `record` makes it take effect. */
  commitState?: string;
  /** Runs once it has taken effect. After a crash, `finishInterruptedRestore` is given the same job. */
  committed?(): void;
}

export function checkoutWrites({ objects }: Repository, commit: string): Change[] {
  return compareSnapshots(new SnapshotView(objects, emptySnapshot(objects)), SnapshotView.of(objects, commit));
}

/** Changes files, then runs `record`, which stages the events that say so, and commits them. */
export function restoreFiles(
  workspace: LockedWorkspace,
  { journal, commitState, committed, ...restore }: Restore,
  record?: () => void,
): void {
  const { repository, host } = workspace;
  const { refs, root: directory, worktreeKey: worktree } = repository;
  const { writes, checkout } = restore;
  if (writes.length === 0 && !checkout) {
    record?.();
    journal?.commit(workspace);
    return;
  }
  const point = journal ? { ref: JOURNALS + journal.id } : commitState && { ref: commitState, isState: true };
  const commitPoint = point ? { ...point, from: valueAt(repository, point) } : undefined;
  const keepsFolder = checkout && lstatIfPresent(checkout.directory) !== undefined;
  const place = { session: journal?.id, worktree, directory };
  const plan = { format: FORMAT, at: host.now(), ...place, commitPoint, keepsFolder, ...restore };
  const intent = saveSafetyCopy(workspace, plan);
  try {
    if (checkout) {
      addEmptyWorktree(repository, checkout);
      new WorktreeWriter(repository, checkout.directory, false).apply(checkoutWrites(repository, checkout.files));
    } else new WorktreeWriter(repository, directory).apply(writes);
    // The intent is closed last: while it is open, the next command does what is left.
    refs.batch(() => {
      record?.();
      journal?.commit(workspace);
      committed?.();
      close(workspace, intent, "done");
    });
  } catch (error) {
    if (!hasTakenEffect(repository, plan)) {
      finishInterruptedRestore(workspace);
      throw error;
    }
    // The restore has taken effect, and the next command finishes it. Only a bug is still worth reporting.
    userErrorOrThrow(error);
  }
}

function close({ repository, host, lock }: LockedWorkspace, intent: string, end: RestoreEnd): void {
  setLogTip(repository, lock, writeClosingCommit(repository.local.objects, intent, host.now(), end));
}

function valueAt(
  { refs, local }: Repository,
  { ref, isState }: NonNullable<RestorePlan["commitPoint"]>,
): string | undefined {
  return isState ? shortHash(local.read(ref) ?? "") : refs.read(ref);
}

function hasTakenEffect(repository: Repository, { commitPoint }: RestorePlan): boolean {
  return commitPoint !== undefined && valueAt(repository, commitPoint) !== commitPoint.from;
}

/** Completes an open restore that passed its commit point, and rolls back any other. */
export function finishInterruptedRestore(workspace: LockedWorkspace, committed?: (plan: RestorePlan) => void): void {
  const { repository } = workspace;
  const [open] = isRestoreOpen(repository) ? walkRestores(repository.local.objects, logTip(repository)?.commit) : [];
  if (!open) return;
  const plan = open.plan();
  const tookEffect = hasTakenEffect(repository, plan);
  try {
    if (tookEffect) {
      Journal.open(repository, plan.session ?? "")?.commit(workspace);
      committed?.(plan);
    } else rollBack(repository, plan);
    close(workspace, open.commit, tookEffect ? "done" : "rolledBack");
  } catch (error) {
    const cause = userErrorOrThrow(error);
    const state = tookEffect ? "could not be finished" : "stopped part way, and could not be rolled back";
    const hint = `${cause.hint} Any mendcode command first ${tookEffect ? "finishes it" : "puts the files back"}.`;
    throw new UserError(cause.code, `The ${plan.reason} ${state}: ${cause.message}`, hint);
  }
}

function rollBack(repository: Repository, { checkout, keepsFolder, worktree, directory, writes }: RestorePlan): void {
  using _copies = repository.objects.borrowFrom(repository.local.objects);
  using _protected = repository.objects.borrowFrom(repository.local.protectedObjects);
  // A repository can be moved or copied, so a recorded folder counts only while it still belongs to this one.
  const commonDir = resolveLinks(repository.location.commonDir);
  const isOurs = (folder: string) => repositoryAt(folder)?.commonDir === commonDir;
  if (checkout) {
    if (isOurs(checkout.directory)) {
      new WorktreeWriter(repository, checkout.directory, false).rollBack(checkoutWrites(repository, checkout.files));
    }
    removeEmptyWorktree(repository, checkout, keepsFolder);
  } else if (worktree === repository.worktreeKey) new WorktreeWriter(repository, repository.root).rollBack(writes);
  else if (isOurs(directory) || (repository.location.isPrivate && lstatIfPresent(directory))) {
    new WorktreeWriter(repository, directory).rollBack(writes);
  }
}
