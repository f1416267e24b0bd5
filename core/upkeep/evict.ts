/** Taking all of our refs and objects out of the user's own repository. It needs the packing lock too. */

import { listIfPresent, lstatIfPresent, removeIfPresent } from "../../git/base/disk";
import { runGit } from "../../git/base/system-git";
import { finishDeletion, planDeletion } from "../../git/maintenance/deletion";
import { isOurPack, localPacks } from "../../git/maintenance/inventory";
import { isProtected, removePacks, writePackWithGit } from "../../git/maintenance/packing";
import { reachability, reachableFrom } from "../../git/maintenance/reachability";
import { removeStaging, STAGING_JOBS } from "../../git/maintenance/staging";
import { IdSet } from "../../git/objects/id-set";
import { removeTemporaryObjects } from "../../git/objects/loose-writer";
import { platform } from "../../git/platform/current";
import type { RepositoryLock } from "../../git/repository/lock";
import { Repository } from "../../git/repository/repository";
import { readSummary } from "../../git/snapshot/cache-file";
import { nameUpToFive, unlessUserError } from "../base/errors";
import { OUR_REFS } from "../store/refs";
import { planReleased } from "../store/released";
import { forgetScans } from "./gc";
import { partsOfNoPack } from "./unfinished";

/** The repository as the user's git sees it, even if the history is private. */
export function usersRepository({ location, env }: Repository): Repository {
  return new Repository(location, env, location.commonDir);
}

/** The objects of each worktree's latest scan, which no commit need hold. */
function scannedObjects(repository: Repository): string[] {
  const folder = `${repository.cacheDir}/stat`;
  const snapshots = listIfPresent(folder).flatMap((name) => readSummary(`${folder}/${name}`)?.snapshot ?? []);
  const roots = snapshots.flatMap(({ files, meta }) => [files, meta]).filter((id) => repository.objects.has(id));
  return [...(unlessUserError(() => reachableFrom(repository, roots))?.keys() ?? [])];
}

/** Our packs took in whatever was loose, so what is left in them is the user's. It gets git's usual name. */
function handOverPacks(repository: Repository): void {
  for (const pack of localPacks(repository.objects)) {
    if (!isOurPack(pack) || isProtected(repository, pack)) continue;
    writePackWithGit(repository, pack.index.ids().toArray(), "pack");
    removePacks(repository.objects, [pack]);
  }
}

function removeOurRefs(repository: Repository, lock: RepositoryLock): void {
  const { refs, location, config } = repository;
  const names = [...refs.list(OUR_REFS).keys()];
  if (names.length > 0) repository.removeRefs(lock, names);
  for (const folder of [OUR_REFS, `logs/${OUR_REFS}`].map((name) => `${location.commonDir}/${name}`)) {
    if (lstatIfPresent(folder)) platform.removeTree(folder);
  }
  // A reftable remembers the names of deleted refs until it is compacted.
  if (config.get("extensions.refstorage") === "reftable") runGit(repository, ["pack-refs"]);
}

/** Deletes nothing that the user's refs, reflogs, indexes or dropped commits need. Returns notes on what had to stay. */
export function evictHistory(users: Repository, lock: RepositoryLock): string[] {
  removeOurRefs(users, lock);
  for (const job of STAGING_JOBS) removeStaging(users, job);
  for (const file of partsOfNoPack(users)) removeIfPresent(file);
  removeTemporaryObjects(users.objects.directory);
  planReleased(users);
  // With no ref to hold them, all of our commits are abandoned ones, damaged or not.
  planDeletion(users, [...reachability(users, new IdSet()).abandoned.keys(), ...scannedObjects(users)]);
  forgetScans(users);
  const { protectedIn } = finishDeletion(users, lock);
  handOverPacks(users);
  const args = ["rev-list", "--all", "--reflog", "--max-count=1", "--committer=<mendcode@localhost>"];
  const held = runGit(users, args).trim();
  return [
    ...(held ? [`Your own branches, tags or reflogs keep commits of the sessions, such as ${held}.`] : []),
    ...(protectedIn.length > 0
      ? [`Objects remain where git was told to keep them: ${nameUpToFive(protectedIn)}.`]
      : []),
  ];
}
