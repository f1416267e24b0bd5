/**
 * When a plain folder becomes a repository, its history moves in, and its private repository stays as the *standby*:
 * a copy that every writer brings up to date. If `.git` is then deleted, the folder goes on from the standby.
 *
 * A file in `.git` names the standby, and a file in the standby holds that file's inode and change time. So only that
 * very `.git` overwrites the standby. A new, copied or restored one has to take the standby's history in first.
 */

import { lstatIfPresent, readIfPresent, removeIfPresent, replaceFile } from "../../git/base/disk";
import type { Location } from "../../git/base/location";
import { basename } from "../../git/platform/paths";
import { privateLocation } from "../../git/repository/private";
import type { Repository } from "../../git/repository/repository";

/** Format 1 left this file in a private repository whose history it had moved, and that forks' worktrees still used. */
export const HANDED_OVER = "handed-over";

function pointerFile({ location }: Repository): string {
  return `${location.commonDir}/mendcode-standby`;
}

function stampFile({ gitDir }: Location): string {
  return `${gitDir}/standby`;
}

function stampOf(repository: Repository): string {
  const stat = lstatIfPresent(pointerFile(repository));
  return `${stat?.ino} ${stat?.ctimeMs}`;
}

/** The private repository that this `.git`, or the one that it was copied from, has had as its standby. */
export function namedStandby(repository: Repository): Location | undefined {
  const name = readIfPresent(pointerFile(repository))?.toString();
  return name && /^[\w-]+$/.test(name) ? privateLocation(repository.root, name, repository.env) : undefined;
}

export function standbyOf(repository: Repository): Location | undefined {
  const named = namedStandby(repository);
  return named && readIfPresent(stampFile(named))?.toString() === stampOf(repository) ? named : undefined;
}

/** Call this once the repository holds all of the private repository's history. */
export function makeStandby(repository: Repository, standby: Location): void {
  replaceFile(pointerFile(repository), basename(standby.gitDir));
  replaceFile(stampFile(standby), stampOf(repository));
}

/** A private repository that is written to is a copy no more. */
export function endStandby(location: Location): void {
  for (const file of [stampFile(location), `${location.gitDir}/${HANDED_OVER}`]) {
    if (lstatIfPresent(file)) removeIfPresent(file);
  }
}
