/**
 * When a plain folder becomes a repository, its history moves in, and its private repository stays as the *standby*:
 * a copy that every writer brings up to date. If `.git` is then deleted, the folder goes on from the standby.
 *
 * A file in `.git` names the standby, and a file in the standby holds that file's inode and change time. So only that
 * very `.git` overwrites the standby. A new, copied or restored one has to take the standby's history in first.
 */
import { basename } from "node:path";
import { lstatIfPresent, readIfPresent, removeIfPresent, replaceFile } from "../../git/base/disk";
import type { Location } from "../../git/base/location";
import { copyReachable } from "../../git/objects/copy";
import { RepositoryLock } from "../../git/repository/lock";
import { privateLocation } from "../../git/repository/private";
import { Repository } from "../../git/repository/repository";

const OUR_REFS = "refs/mendcode/";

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

/**
 * Whether a ref went by mendcode's doing. A session that has no tombstone may be missing because `.git` is being
 * deleted at this moment, which is what the standby is for.
 */
function wasRemovedByUs(name: string, refs: ReadonlyMap<string, unknown>): boolean {
  const session = /^refs\/mendcode\/(?:journal|sessions)\/(.+)/.exec(name)?.[1];
  return session ? refs.has(`${OUR_REFS}local/deleted/${session}`) : name !== `${OUR_REFS}local/restores`;
}

/** Copies what has changed to the standby, if there is one. With `isExact`, it keeps no ref that the repository lacks. */
export function updateStandby(repository: Repository, lock: RepositoryLock, isExact = false): void {
  lock.assertHeld();
  const location = standbyOf(repository);
  if (!location) return;
  const standby = new Repository(location, repository.env);
  using standbyLock = new RepositoryLock(standby);
  // Another writer may have used it while this one waited.
  if (!standbyOf(repository)) return;
  const wanted = repository.refs.list(OUR_REFS);
  const held = standby.refs.list(OUR_REFS);
  const changed = [...wanted].flatMap(([name, id]) =>
    id && id !== held.get(name) && !name.startsWith(`${OUR_REFS}incoming/`) ? { name, id } : [],
  );
  for (const { id } of changed) copyReachable(repository.objects, standby.objects, id);
  standby.refs.batch(() => {
    for (const { name, id } of changed) standby.moveRef(standbyLock, name, id, held.get(name));
  });
  const gone = [...held.keys()].filter((name) => !wanted.has(name) && (isExact || wasRemovedByUs(name, wanted)));
  if (gone.length > 0) standby.removeRefs(standbyLock, gone);
}
