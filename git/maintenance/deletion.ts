/**
 * Deletes objects for good. The long work needs only the packing lock, and the last step the repository's as well.
 * Git heeds neither, so that step also checks that git is not running.
 */

import { appendFileSync } from "node:fs";
import { inFolderOf, listIfPresent, lstatIfPresent, readIfPresent, removeIfPresent } from "../base/disk";
import { GitError } from "../base/errors";
import { loosePath } from "../objects/loose-writer";
import type { Pack } from "../objects/pack";
import { platform } from "../platform/current";
import type { RepositoryLock } from "../repository/lock";
import type { Repository } from "../repository/repository";
import { commitGraphTest, removeCommitGraphIfListing } from "./commit-graph";
import { isOurPack, localPacks, looseIds, packHolds, prefixOf } from "./inventory";
import { isProtected, removePacks, writePackWithGit } from "./packing";
import { type Baseline, type FoundObjects, neededSince, reachability, takeBaseline } from "./reachability";

/** After this long git itself takes its `gc.pid` for stale. */
const GC_EXPIRY_MS = 12 * 3_600_000;

function isGcRunning(commonDir: string): boolean {
  const file = `${commonDir}/gc.pid`;
  const pid = Number.parseInt(readIfPresent(file)?.toString() ?? "", 10);
  if (!(pid > 0) || Date.now() - (lstatIfPresent(file)?.mtimeMs ?? 0) > GC_EXPIRY_MS) return false;
  return platform.isPidInUse(pid);
}

/** A file that shows git to be running. */
function signOfGit({ location: { commonDir } }: Repository): string | undefined {
  const linked = listIfPresent(`${commonDir}/worktrees`).map((name) => `${commonDir}/worktrees/${name}`);
  return (
    [commonDir, ...linked].map((folder) => `${folder}/index.lock`).find((lock) => lstatIfPresent(lock)) ??
    (isGcRunning(commonDir) ? `${commonDir}/gc.pid` : undefined)
  );
}

export function isGitIdle(repository: Repository): boolean {
  return signOfGit(repository) === undefined;
}

/**
 * Refuses while git is running. A `git commit` that waits for its message lists its blobs only in `index.lock`, and
 * may rely on blobs that we stored. A `git gc` would copy what we delete into its new pack.
 */
export function requireGitIdle(repository: Repository): void {
  const sign = signOfGit(repository);
  if (!sign) return;
  throw new GitError(
    "busy",
    `git is at work in this repository (${sign}), so no object can be deleted safely.`,
    "Run this again when git has finished, or remove the file if git crashed.",
  );
}

function listFile({ cacheDir }: Repository): string {
  return `${cacheDir}/deleting`;
}

/** Candidates that nobody has asked to have deleted. It is no fault if they stay. */
function expendableFile({ cacheDir }: Repository): string {
  return `${cacheDir}/expendable`;
}

function readList(file: string): string[] {
  return (
    readIfPresent(file)
      ?.toString()
      .match(/^[0-9a-f]{40,64}$/gm) ?? []
  );
}

function addToList(file: string, ids: Iterable<string>): void {
  const lines = Array.from(ids, (id) => `\n${id}`).join("");
  if (lines) inFolderOf(file, () => appendFileSync(file, lines));
}

/** The candidates of a deletion that has not finished. */
export function plannedDeletion(repository: Repository): string[] {
  return readList(listFile(repository));
}

/** Call this before removing the refs that hold the candidates, so that a run after a crash still knows them. */
export function planDeletion(repository: Repository, candidates: Iterable<string>): void {
  addToList(listFile(repository), candidates);
}

export interface Deletion<Found = Map<string, string>> {
  /** What the repository still needs. */
  needed: Found;
  /** Protected packs and folders that still hold some of the rest. */
  protectedIn: string[];
}

export interface PreparedDeletion<Found> {
  baseline: Baseline;
  needed: Found;
  doomed: Set<string>;
  /** The packs that hold some of them, and have been written again without. */
  replaced: Pack[];
  protectedIn: string[];
  /** How long the list of candidates was. */
  listBytes: number;
}

function holdsAny({ index }: Pack, ids: ReadonlySet<string>): boolean {
  return index.ids().some((id) => ids.has(id));
}

/** Whether an object can go without the user's packs being written again, or the commit graph being lost. */
function costsNothingTest({ objects }: Repository): (id: string) => boolean {
  const isInGraph = commitGraphTest(objects);
  const gitsPacks = localPacks(objects).filter((pack) => !isOurPack(pack));
  return (id) => !isInGraph(id) && !gitsPacks.some((pack) => packHolds(pack, id));
}

/**
 * Finds the planned candidates that nothing needs, and copies their packs without them. It deletes nothing. Those of
 * our abandoned commits that are `expendable` become candidates too, with all that they lead to. With nothing planned,
 * they go only as far as that costs nothing, and git's own pruning takes the rest.
 */
export function prepareDeletion<Found extends FoundObjects>(
  repository: Repository,
  needed: Found,
  expendable: (commit: string) => boolean = () => false,
): PreparedDeletion<Found> {
  const { objects, config } = repository;
  const baseline = takeBaseline(repository);
  const mayGo = plannedDeletion(repository).length > 0 ? () => true : costsNothingTest(repository);
  const { abandoned } = reachability(repository, needed, (commit) => mayGo(commit) && expendable(commit));
  addToList(expendableFile(repository), abandoned.keys());
  const listBytes = lstatIfPresent(listFile(repository))?.size ?? 0;
  const planned = [...plannedDeletion(repository), ...readList(expendableFile(repository)).filter(mayGo)];
  const doomed = new Set(planned.filter((id) => !needed.has(id)));
  const nothing = { baseline, needed, doomed: new Set<string>(), replaced: [], protectedIn: [], listBytes };
  if (doomed.size === 0) return nothing;
  if (config.flag("extensions.preciousobjects")) return { ...nothing, protectedIn: [objects.directory] };
  const holding = localPacks(objects).filter((pack) => baseline.packs.has(pack.path) && holdsAny(pack, doomed));
  const replaced = holding.filter((pack) => !isProtected(repository, pack));
  for (const pack of replaced) {
    const kept = pack.index.ids().filter((id) => !doomed.has(id));
    for (const path of writePackWithGit(repository, kept.toArray(), prefixOf(pack))) baseline.packs.add(path);
  }
  const protectedIn = holding.filter((pack) => !replaced.includes(pack)).map(({ path }) => `${path}.pack`);
  return { baseline, needed, doomed, replaced, protectedIn, listBytes };
}

/**
 * Deletes what was prepared, but for anything that a turn or the user has recorded, staged or committed since.
 * Undefined if a pack that git has made meanwhile holds some of it, and the deletion has to be prepared again.
 */
export function completeDeletion<Found extends FoundObjects>(
  repository: Repository,
  lock: RepositoryLock,
  { baseline, needed, doomed, replaced, protectedIn, listBytes }: PreparedDeletion<Found>,
): Deletion<Found> | undefined {
  lock.assertHeld();
  const { objects } = repository;
  if (doomed.size > 0) {
    for (const [id, path] of neededSince(repository, baseline, needed)) {
      needed.set(id, path);
      // The new packs lack it.
      const object = doomed.delete(id) && objects.find(id);
      if (object) objects.add(id, object);
    }
    objects.flush();
    requireGitIdle(repository);
    removeCommitGraphIfListing(objects, doomed);
    removePacks(objects, replaced);
    for (const id of looseIds(objects)) if (doomed.has(id)) removeIfPresent(loosePath(objects.directory, id));
    if (localPacks(objects).some((pack) => !baseline.packs.has(pack.path) && holdsAny(pack, doomed))) return undefined;
  }
  removeIfPresent(expendableFile(repository));
  // Candidates that were added meanwhile are left to whoever added them.
  if (lstatIfPresent(listFile(repository))?.size === listBytes) removeIfPresent(listFile(repository));
  return { needed, protectedIn };
}

/** Both steps, for a caller that holds the repository's lock throughout. */
export function finishDeletion(repository: Repository, lock: RepositoryLock): Deletion {
  return (
    completeDeletion(repository, lock, prepareDeletion(repository, new Map<string, string>())) ??
    finishDeletion(repository, lock)
  );
}
