/** Writing the restore log anew: to drop entries, to mend it, or to take in another log. */

import { localIds } from "../../git/maintenance/inventory";
import { copyOutKept, sweepObjects } from "../../git/maintenance/sweep";
import { type Commit, readCommit } from "../../git/objects/commit";
import { copyReachable, reachableIds } from "../../git/objects/copy";
import type { ObjectStore } from "../../git/objects/store";
import type { RepositoryLock } from "../../git/repository/lock";
import type { Repository } from "../../git/repository/repository";
import { shareNewFiles } from "../../git/repository/shared-permissions";
import { type Change, isContent } from "../../git/snapshot/compare";
import { UserError, unlessDamaged } from "../base/errors";
import {
  logTip,
  RESTORES,
  type RestoreEnd,
  type RestorePlan,
  restoreStageOf,
  setLogTip,
  walkRestores,
  writeClosingCommit,
  writePlanCommit,
} from "./restore-log";

export interface KeptRestore {
  plan: RestorePlan;
  end: RestoreEnd | undefined;
}

/** Writes these entries, given newest first, on top of `base`. Returns the new tip. */
function writeEntries(objects: ObjectStore, restores: readonly KeptRestore[], base?: string): string | undefined {
  let tip = base;
  for (const { plan, end } of restores.toReversed()) {
    tip = writePlanCommit(objects, tip, plan);
    if (end) tip = writeClosingCommit(objects, tip, plan.at, end);
  }
  return tip;
}

/** Makes the log hold just these entries, given newest first. What the others held stays until `sweepCopies`. */
export function replaceRestoreLog(repository: Repository, lock: RepositoryLock, kept: readonly KeptRestore[]): void {
  setLogTip(repository, lock, writeEntries(repository.local.writableObjects(lock), kept));
}

/** What can still be read of a log, newest first, without the files whose content is lost. */
export function salvageRestores(objects: ObjectStore, tip: string | undefined): KeptRestore[] {
  const kept: KeptRestore[] = [];
  const isLost = ({ isProtected }: Change, side: Change["from"]) =>
    !isProtected && isContent(side) && !objects.find(side.id);
  unlessDamaged(() => {
    for (const { plan: read, end } of walkRestores(objects, tip)) {
      const plan = unlessDamaged(read);
      if (!plan) continue;
      // The safety copy is what a restore overwrote (`from`). What it wrote (`to`) only serves to notice later edits,
      // so the entry is worth keeping without it.
      const writes = plan.writes
        .filter((write) => !isLost(write, write.from))
        .map((write) => (isLost(write, write.to) ? { ...write, to: undefined } : write));
      kept.push({ plan: { ...plan, writes }, end });
    }
  });
  return kept;
}

/**
 * Adds the entries of another log that ours lacks, with their files. An open entry stays open only if it is the other
 * log's newest and `mayRollBack`. Any other counts as done, so that `recover` offers it.
 */
export function takeInRestoreLog(
  repository: Repository,
  lock: RepositoryLock,
  other: { objects: ObjectStore; tip: string; mayRollBack: boolean },
): void {
  const objects = repository.local.writableObjects(lock);
  const named = logTip(repository)?.commit;
  const ours = named && objects.find(named) ? named : undefined;
  // Where the other log only goes on from ours, its commits are copied as they are, and keep their ids.
  const continuesOurs = unlessDamaged(() => {
    const reached = reachableIds(other.objects, other.tip);
    const isOpen = restoreStageOf(readCommit(other.objects, other.tip).message) === "plan";
    return (!ours || reached.has(ours)) && (other.mayRollBack || !isOpen);
  });
  if (continuesOurs) {
    copyReachable(other.objects, objects, other.tip);
    setLogTip(repository, lock, other.tip);
    return;
  }
  const known = new Set(salvageRestores(objects, ours).map(({ plan }) => plan.id));
  const added = salvageRestores(other.objects, other.tip)
    .map(({ plan, end }, age): KeptRestore => ({ plan, end: end ?? (age === 0 && other.mayRollBack ? end : "done") }))
    .filter(({ plan }) => !known.has(plan.id));
  using _files = objects.borrowFrom(other.objects);
  if (added.length > 0) setLogTip(repository, lock, writeEntries(objects, added, ours));
}

/** Call it before deleting anything. The objects of a damaged log look unused, but `doctor --fix` can find them again. */
export function keptCopyObjects(repository: Repository): Set<string> {
  const { local } = repository;
  if (local.read(RESTORES) === undefined) return new Set();
  const tip = logTip(repository);
  const kept = tip && unlessDamaged(() => reachableIds(local.objects, tip.commit));
  if (kept) return kept;
  throw new UserError(
    "damaged",
    "Nothing is deleted while the safety copies are damaged.",
    "Run `mendcode doctor --fix`.",
  );
}

/** Does the long part of `sweepCopies` beforehand. It needs only the packing lock. */
export function prepareCopiesSweep(repository: Repository): void {
  using _shared = shareNewFiles(repository.config);
  copyOutKept(repository.local.objects, keptCopyObjects(repository));
}

/** Deletes from the local store, for good, whatever the log no longer holds. */
export function sweepCopies(repository: Repository, lock: RepositoryLock): void {
  repository.local.removeUnfinished(lock);
  using _shared = shareNewFiles(repository.config);
  sweepObjects(repository.local.objects, keptCopyObjects(repository));
}

/**
 * The newest commit of a restore log whose tip is no longer named. Only one that closes a restore will do: an open one would
 * be rolled back over whatever the files hold by now.
 */
export function findRestoreLog(objects: ObjectStore): string | undefined {
  const commits = new Map<string, Commit>();
  for (const id of localIds(objects)) {
    const commit = objects.find(id)?.type === "commit" ? readCommit(objects, id) : undefined;
    if (commit && restoreStageOf(commit.message)) commits.set(id, commit);
  }
  const parentOf = (id: string | undefined) => commits.get(id ?? "")?.parents[0];
  const closings = new Map([...commits].filter(([, { message }]) => restoreStageOf(message) !== "plan"));
  const earlier = new Set(closings.keys().map((id) => parentOf(parentOf(id))));
  return [...closings].filter(([id]) => !earlier.has(id)).sort(([, a], [, b]) => b.at - a.at)[0]?.[0];
}
