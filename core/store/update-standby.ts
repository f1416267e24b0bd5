/** Bringing the standby, which `standby.ts` describes, up to date. */

import { copyReachable } from "../../git/objects/copy";
import { BRIEF_WAIT_MS, RepositoryLock } from "../../git/repository/lock";
import { Repository } from "../../git/repository/repository";
import { OUR_REFS } from "./refs";
import { logTip, RESTORES } from "./restore-log";
import { standbyOf } from "./standby";
import { wasDeleted } from "./tombstones";

/**
 * Whether a ref went by mendcode's doing. A session that has no tombstone may be missing because `.git` is being
 * deleted at this moment, which is what the standby is for.
 */
function wasRemovedByUs(name: string, repository: Repository): boolean {
  const session = /^refs\/mendcode\/(?:journal|sessions)\/(.+)/.exec(name)?.[1];
  return !session || wasDeleted(repository, session);
}

/** Returns the names of the files of state that only the standby has. */
function copyLocalStore(repository: Repository, standby: Repository, lock: RepositoryLock): string[] {
  const { local } = repository;
  const names = new Set(local.names());
  const extra = standby.local.names().filter((name) => !names.has(name));
  const tip = logTip(repository)?.commit;
  if (tip && tip !== logTip(standby)?.commit) copyReachable(local.objects, standby.local.writableObjects(lock), tip);
  for (const name of names) {
    const text = local.read(name);
    if (text !== undefined) standby.local.write(lock, name, text);
  }
  return extra;
}

/** Copies what has changed to the standby, if there is one. With `isExact`, it keeps no ref that the repository lacks. */
export function updateStandby(repository: Repository, lock: RepositoryLock, isExact = false): void {
  lock.assertHeld();
  const location = standbyOf(repository);
  if (!location) return;
  const standby = new Repository(location, repository.env);
  // Unless it has to be exact, the next writer can catch up.
  using standbyLock = isExact ? new RepositoryLock(standby) : RepositoryLock.within(standby, BRIEF_WAIT_MS);
  // Another writer may have used it while this one waited.
  if (!standbyLock || !standbyOf(repository)) return;
  const wanted = repository.refs.list(OUR_REFS);
  const held = standby.refs.list(OUR_REFS);
  const changed = [...wanted].flatMap(([name, id]) =>
    id && id !== held.get(name) && !name.startsWith(`${OUR_REFS}incoming/`) ? { name, id } : [],
  );
  for (const { id } of changed) copyReachable(repository.objects, standby.objects, id);
  const extra = standby.refs.batch(() => {
    for (const { name, id } of changed) standby.moveRef(standbyLock, name, id, held.get(name));
    return copyLocalStore(repository, standby, standbyLock);
  });
  standby.local.remove(standbyLock, isExact ? extra : extra.filter((name) => name !== RESTORES));
  const gone = [...held.keys()].filter((name) => !wanted.has(name) && (isExact || wasRemovedByUs(name, repository)));
  if (gone.length > 0) standby.removeRefs(standbyLock, gone);
}
