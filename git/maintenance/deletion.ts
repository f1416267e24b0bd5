/**
 * Deletes objects for good. This needs the packing lock as well as the repository's. Git heeds neither, so it also
 * checks that git is not running.
 */

import { rmSync } from "node:fs";
import { listIfPresent, lstatIfPresent, readIfPresent, removeIfPresent, replaceFile } from "../base/disk";
import { GitError } from "../base/errors";
import { loosePath } from "../objects/loose-writer";
import { platform } from "../platform/current";
import type { RepositoryLock } from "../repository/lock";
import type { Repository } from "../repository/repository";
import { isOurPack, localPacks, OUR_PACKS } from "./inventory";
import { isProtected, removePacks, writePackWithGit } from "./packing";
import { reachability } from "./reachability";

/** After this long git itself takes its `gc.pid` for stale. */
const GC_EXPIRY_MS = 12 * 3_600_000;

function isGcRunning(commonDir: string): boolean {
  const file = `${commonDir}/gc.pid`;
  const pid = Number.parseInt(readIfPresent(file)?.toString() ?? "", 10);
  if (!(pid > 0) || Date.now() - (lstatIfPresent(file)?.mtimeMs ?? 0) > GC_EXPIRY_MS) return false;
  return platform.isPidInUse(pid);
}

/**
 * Refuses while git is running. A `git commit` that waits for its message lists its blobs only in `index.lock`, and
 * may rely on blobs that we stored. A `git gc` would copy what we delete into its new pack.
 */
export function requireGitIdle({ location: { commonDir } }: Repository): void {
  const linked = listIfPresent(`${commonDir}/worktrees`).map((name) => `${commonDir}/worktrees/${name}`);
  const sign =
    [commonDir, ...linked].map((folder) => `${folder}/index.lock`).find((lock) => lstatIfPresent(lock)) ??
    (isGcRunning(commonDir) ? `${commonDir}/gc.pid` : undefined);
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

/** The candidates of a deletion that has not finished. */
export function plannedDeletion(repository: Repository): string[] {
  return (
    readIfPresent(listFile(repository))
      ?.toString()
      .match(/^[0-9a-f]{40,64}$/gm) ?? []
  );
}

/** Call this before removing the refs that hold the candidates, so that a run after a crash still knows them. */
export function planDeletion(repository: Repository, candidates: Iterable<string>): void {
  replaceFile(listFile(repository), [...new Set([...plannedDeletion(repository), ...candidates])].join("\n"));
}

export interface Deletion {
  /** What the repository still needs, each with a path. */
  needed: Map<string, string>;
  /** Protected packs and folders that still hold some of the rest. */
  protectedIn: string[];
}

/** Deletes the planned candidates that nothing needs, rewriting the packs that hold them. */
export function finishDeletion(repository: Repository, lock: RepositoryLock): Deletion {
  lock.assertHeld();
  const { objects, config } = repository;
  const { needed } = reachability(repository);
  const doomed = new Set(plannedDeletion(repository).filter((id) => !needed.has(id)));
  const done = (protectedIn: string[]) => {
    removeIfPresent(listFile(repository));
    return { needed, protectedIn };
  };
  if (doomed.size === 0) return done([]);
  if (config.flag("extensions.preciousobjects")) return done([objects.directory]);
  const holding = () => localPacks(objects).filter(({ index }) => index.ids().some((id) => doomed.has(id)));
  const replaced = holding().filter((pack) => !isProtected(repository, pack));
  for (const pack of replaced) {
    const kept = pack.index.ids().filter((id) => !doomed.has(id));
    writePackWithGit(repository, kept.toArray(), isOurPack(pack) ? OUR_PACKS : "pack");
  }
  // Packing can take minutes, in which the user may have staged or committed the same content.
  const neededNow = replaced.length > 0 ? reachability(repository).needed : needed;
  if (doomed.values().some((id) => neededNow.has(id))) return finishDeletion(repository, lock);
  requireGitIdle(repository);
  // The commit graph is a cache too, and `git fsck` fails if it lists a commit that is gone.
  for (const name of ["commit-graph", "commit-graphs"])
    rmSync(`${objects.directory}/info/${name}`, { recursive: true, force: true });
  removePacks(objects, replaced);
  for (const id of doomed) removeIfPresent(loosePath(objects.directory, id));
  const left = holding();
  // A repack that git finished meanwhile has brought them back.
  if (left.some((pack) => !isProtected(repository, pack))) return finishDeletion(repository, lock);
  return done(left.map(({ path }) => `${path}.pack`));
}
