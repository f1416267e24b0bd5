import { findGit } from "../../git/base/system-git";
import {
  completeDeletion,
  type Deletion,
  isGitIdle,
  planDeletion,
  plannedDeletion,
  prepareDeletion,
  requireGitIdle,
} from "../../git/maintenance/deletion";
import { diskUsage, hasManyLooseObjects } from "../../git/maintenance/inventory";
import { forgetLargeFiles } from "../../git/maintenance/large-files";
import { lockPacks } from "../../git/maintenance/packing";
import { type FoundObjects, reachableFrom } from "../../git/maintenance/reachability";
import { packEverything, packWhatPiledUp } from "../../git/maintenance/repack";
import { storesOf } from "../../git/maintenance/stores";
import { IdSet } from "../../git/objects/id-set";
import { platform } from "../../git/platform/current";
import { isJobRunning, lockJob } from "../../git/repository/lock";
import type { Repository } from "../../git/repository/repository";
import { shareNewFiles } from "../../git/repository/shared-permissions";
import { UserError } from "../base/errors";
import { pruneIndex } from "../index/upkeep";
import { titleOf } from "../model/state";
import { deleteWithTombstones } from "../organise/delete";
import { isAtWork } from "../query/activity";
import { countInFull, forgetCount, isCountDue } from "../query/disk-usage";
import { locked } from "../record/lock";
import { fileNameOf } from "../store/file-names";
import { JOURNALS, Journal } from "../store/journal";
import { brokenRefs, ourTips, requireSoundRefs } from "../store/refs";
import { planReleased } from "../store/released";
import { readRestores } from "../store/restore-log";
import { prepareCopiesSweep, replaceRestoreLog, sweepCopies } from "../store/restore-log-rewrite";
import { listSessions } from "../store/sessions";
import type { Workspace } from "../store/workspace";
import { isPackingDue, notePackingBegun, notePackingFailed } from "./auto-pack";
import { packRefs } from "./pack-refs";
import { countVersionsBefore, expireProtected, packProtected } from "./protected";
import { openStandby, sweepStandby } from "./standby";
import { removeLooseSuperseded, supersededTest } from "./superseded";
import { mayHaveUnfinishedFiles, removeUnfinishedFiles } from "./unfinished";

/** Lets a command that waits for the packing lock have it. */
const BETWEEN_RUNS_MS = 10;

export interface Expired {
  sessions: { id: string; title: string; turns: number; updatedAt: number }[];
  copies: number;
  /** Earlier versions of protected files. Absent if there is none. */
  protectedVersions?: number;
}

function isExpired(journal: Journal, cutoff: number): boolean {
  return journal.state.updatedAt < cutoff && !journal.state.pinned && !isAtWork(journal);
}

/** What was last touched before `cutoff`, less any session that is pinned or at work. */
export function findExpired(repository: Repository, cutoff: number): Expired {
  const sessions = listSessions(repository)
    .sessions.filter((journal) => isExpired(journal, cutoff))
    .map(({ id, state }) => ({ id, title: titleOf(state), turns: state.liveTurns, updatedAt: state.updatedAt }));
  const isOld = expiredCopy(repository, cutoff, sessions);
  return {
    sessions,
    copies: readRestores(repository)
      .filter(({ plan }) => isOld(plan()))
      .toArray().length,
    protectedVersions: countVersionsBefore(repository, cutoff) || undefined,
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
  requireSoundRefs(repository);
  requireGitIdle(repository);
  const walked = ourTips(repository);
  planDeletion(repository, reachableFrom(repository, walked).keys());
  const removed = locked(workspace, (writer) => {
    const sessions = previewed.sessions.filter(({ id }) => {
      const journal = Journal.open(repository, id);
      return journal && isExpired(journal, cutoff);
    });
    const isOld = expiredCopy(repository, cutoff, sessions);
    const restores = Array.from(readRestores(repository), ({ plan, end }) => ({ plan: plan(), end }));
    const kept = restores.filter(({ plan }) => !isOld(plan));
    planDeletion(repository, reachableFrom(repository, ourTips(repository), walked).keys());
    planReleased(repository);
    deleteWithTombstones(
      writer,
      sessions.map(({ id }) => id),
    );
    if (kept.length < restores.length) replaceRestoreLog(repository, writer.lock, kept);
    return { sessions, copies: restores.length - kept.length };
  });
  sweepLocalStore(workspace);
  expireProtected(workspace, cutoff);
  deletePlanned(workspace, () => new IdSet());
  sweepStandby(workspace);
  pruneIndex(repository);
  return { ...removed, protectedVersions: previewed.protectedVersions };
}

function sweepLocalStore(workspace: Workspace): void {
  prepareCopiesSweep(workspace.repository);
  locked(workspace, ({ repository, lock }) => sweepCopies(repository, lock));
}

/**
 * Deletes the planned objects that nothing needs. It needs the packing lock, and takes the hooks' only at the end.
 * `newList` makes what the needed objects are collected in.
 */
export function deletePlanned<Found extends FoundObjects>(workspace: Workspace, newList: () => Found): Deletion<Found> {
  const { repository } = workspace;
  requireSoundRefs(repository);
  const prepared = prepareDeletion(repository, newList(), supersededTest(repository));
  const deletion = locked(workspace, ({ lock }) => {
    if (prepared.doomed.size > 0) forgetScans(repository);
    return completeDeletion(repository, lock, prepared);
  });
  return deletion ?? deletePlanned(workspace, newList);
}

/** The stat caches name objects that no ref holds, so they must not outlive any that is dropped. */
export function forgetScans(repository: Repository): void {
  platform.removeTree(`${repository.cacheDir}/stat`);
}

/** The caches that name large files by their paths. */
export function forgetFileSizes(repository: Repository): void {
  for (const store of storesOf(repository)) forgetLargeFiles(store);
  forgetCount(repository);
}

export function objectBytes({ objects }: Repository): number {
  return diskUsage(objects.directory);
}

function packStores(workspace: Workspace, pack: typeof packEverything): number {
  const { repository } = workspace;
  notePackingBegun(repository);
  packProtected(workspace);
  const standby = openStandby(repository);
  using _shared = shareNewFiles(repository.config);
  const packed = storesOf(repository).reduce((sum, store) => sum + pack(store, fileNameOf), 0);
  for (const store of standby ? storesOf(standby) : []) pack(store, fileNameOf);
  return packed;
}

function canDelete(repository: Repository): boolean {
  return findGit(repository.env) !== undefined && isGitIdle(repository) && brokenRefs(repository).length === 0;
}

/** Frees what deleted sessions and superseded commits left, and packs the rest. Returns how many loose objects were packed. */
export function packObjects(workspace: Workspace): number {
  const { repository } = workspace;
  using _packs = lockPacks(repository);
  locked(workspace, (writer) => {
    removeUnfinishedFiles(writer);
    planReleased(repository);
  });
  sweepLocalStore(workspace);
  sweepStandby(workspace);
  // What is merely superseded can wait for a run in which nothing is in the way.
  if (plannedDeletion(repository).length > 0 || canDelete(repository)) deletePlanned(workspace, () => new IdSet());
  packRefs(workspace);
  expireProtected(workspace);
  return packStores(workspace, packEverything);
}

/** Packs what has piled up, and again for as long as more does. Returns how many loose objects were packed. */
export function packWhileDue(workspace: Workspace): number {
  const { repository } = workspace;
  for (let total = 0; ; ) {
    total += packOnce(workspace);
    // Asked without the lock: a writer that found it taken has left the next run to this process.
    if (!isPackingDue(repository)) return total;
    Bun.sleepSync(BETWEEN_RUNS_MS);
  }
}

function packOnce(workspace: Workspace): number {
  const { repository } = workspace;
  using _packs = lockPacks(repository);
  try {
    if (mayHaveUnfinishedFiles(repository)) locked(workspace, removeUnfinishedFiles);
    if (hasManyLooseObjects(repository.objects)) removeLooseSuperseded(repository, workspace.host.now());
    packRefs(workspace);
    const hadMany = hasManyLooseObjects(repository.objects);
    const packed = packStores(workspace, packWhatPiledUp);
    if (hadMany && packed === 0)
      throw new UserError("damaged", "Many loose objects cannot be packed.", "Run `git fsck` to see which.");
    return packed;
  } catch (error) {
    notePackingFailed(repository);
    throw error;
  }
}

/** Brings the size that `status` shows up to date after a packing. In the background it does so only now and then. */
export async function recount(workspace: Workspace, isAuto: boolean): Promise<void> {
  const { repository } = workspace;
  if (isJobRunning(repository, "count") || (isAuto && !isCountDue(workspace))) return;
  using _counting = lockJob(repository, "count");
  await countInFull(workspace);
}
