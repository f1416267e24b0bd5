import { rmSync } from "node:fs";
import { removeIfPresent } from "../../git/base/disk";
import { finishDeletion, planDeletion, plannedDeletion, requireGitIdle } from "../../git/maintenance/deletion";
import { diskUsage, hasManyLooseObjects, temporaryFiles, unfinishedPacks } from "../../git/maintenance/inventory";
import { lockPacks, packLooseObjects } from "../../git/maintenance/packing";
import { reachableFrom } from "../../git/maintenance/reachability";
import type { Repository } from "../../git/repository/repository";
import { pruneIndex } from "../index/upkeep";
import { titleOf } from "../model/state";
import { deleteWithTombstones } from "../organise/delete";
import { isAtWork } from "../query/activity";
import { locked } from "../record/lock";
import { JOURNALS } from "../store/journal";
import { ourTips, requireSoundRefs } from "../store/refs";
import { planReleased } from "../store/released";
import { readRestores } from "../store/restore-log";
import { replaceRestoreLog, sweepCopies } from "../store/restore-log-rewrite";
import { listSessions } from "../store/sessions";
import type { Workspace } from "../store/workspace";
import { packStandby, sweepStandby } from "./standby";

/** Each background run adds a pack. Merging them is worth its time at this many. */
const AUTO_MERGE_FROM = 8;

export interface Expired {
  sessions: { id: string; title: string; turns: number; updatedAt: number }[];
  copies: number;
}

/** What was last touched before `cutoff`, less any session that is pinned or at work. */
export function findExpired(repository: Repository, cutoff: number): Expired {
  const sessions = listSessions(repository)
    .sessions.filter((journal) => journal.state.updatedAt < cutoff && !journal.state.pinned && !isAtWork(journal))
    .map(({ id, state }) => ({ id, title: titleOf(state), turns: state.liveTurns, updatedAt: state.updatedAt }));
  const isOld = expiredCopy(repository, cutoff, sessions);
  return {
    sessions,
    copies: readRestores(repository)
      .filter(({ plan }) => isOld(plan()))
      .toArray().length,
  };
}

/** Whether a safety copy may go. Those of a session that stays are kept, since its redo needs them. */
function expiredCopy({ refs }: Repository, cutoff: number, removed: Expired["sessions"]) {
  const gone = new Set(removed.map(({ id }) => id));
  return ({ at, session }: { at: number; session?: string }) =>
    at < cutoff && (!session || gone.has(session) || !refs.read(JOURNALS + session));
}

/** Removes the previewed sessions that are still expired, old safety copies, and the objects that only they held. */
export function removeExpired(workspace: Workspace, cutoff: number, previewed: Expired): Expired {
  const { repository } = workspace;
  using _packs = lockPacks(repository);
  const removed = locked(workspace, (writer) => {
    requireSoundRefs(repository);
    requireGitIdle(repository);
    const found = findExpired(repository, cutoff);
    const sessions = found.sessions.filter(({ id }) => previewed.sessions.some((shown) => shown.id === id));
    const isOld = expiredCopy(repository, cutoff, sessions);
    const restores = Array.from(readRestores(repository), ({ plan, end }) => ({ plan: plan(), end }));
    const kept = restores.filter(({ plan }) => !isOld(plan));
    planDeletion(repository, reachableFrom(repository, ourTips(repository)).keys());
    planReleased(repository);
    deleteWithTombstones(
      writer,
      sessions.map(({ id }) => id),
    );
    if (kept.length < restores.length) replaceRestoreLog(repository, writer.lock, kept);
    sweepCopies(repository, writer.lock);
    forgetScans(repository);
    finishDeletion(repository, writer.lock);
    sweepStandby(writer);
    return { sessions, copies: restores.length - kept.length };
  });
  pruneIndex(repository);
  return removed;
}

/** The stat caches name objects that no ref holds, so they must not outlive any that is dropped. */
export function forgetScans({ cacheDir }: Repository): void {
  rmSync(`${cacheDir}/stat`, { recursive: true, force: true });
}

/** What our own crashes left. The caller holds both locks. */
export function removeUnfinishedFiles({ objects }: Repository): void {
  for (const file of [...temporaryFiles(objects), ...(unfinishedPacks(objects).ours ?? [])]) removeIfPresent(file);
}

export function objectBytes({ objects }: Repository): number {
  return diskUsage(objects.directory);
}

/** Returns how many loose objects were packed. With `isAuto`, does nothing unless they have piled up. */
export async function packObjects(workspace: Workspace, isAuto: boolean): Promise<number> {
  const { repository } = workspace;
  using _packs = lockPacks(repository);
  if (isAuto && !hasManyLooseObjects(repository.objects)) return 0;
  locked(workspace, (writer) => {
    removeUnfinishedFiles(repository);
    if (isAuto) return;
    sweepCopies(repository, writer.lock);
    sweepStandby(writer);
    planReleased(repository);
    if (plannedDeletion(repository).length === 0) return;
    requireSoundRefs(repository);
    forgetScans(repository);
    finishDeletion(repository, writer.lock);
  });
  const mergeFrom = isAuto ? AUTO_MERGE_FROM : 1;
  await packStandby(repository, mergeFrom);
  return await packLooseObjects(repository, { mergeFrom, tips: ourTips(repository) });
}
