import { lstatIfPresent } from "../../git/base/disk";
import { BRIEF_WAIT_MS, type LockHolder, lockHolder, RepositoryLock } from "../../git/repository/lock";
import type { Repository } from "../../git/repository/repository";
import { unlessUserError } from "../base/errors";
import { spoolLength } from "../store/spool";

export interface LockJson {
  /** Null if the process cannot be seen: another user's, or one in another container. */
  holder: LockHolder | null;
  /** How many hooks' events wait to be recorded. */
  spooled: number;
}

function isLocked(repository: Repository): boolean {
  using lock = RepositoryLock.within(repository, BRIEF_WAIT_MS);
  return !lock;
}

/** Undefined unless the lock is held for longer than a hook holds it. */
export function queryLock(repository: Repository): LockJson | undefined {
  // Trying the lock would make the folder, and fails in a repository that cannot be written.
  if (!lstatIfPresent(repository.cacheDir) || !unlessUserError(() => isLocked(repository))) return undefined;
  return { holder: lockHolder(repository) ?? null, spooled: spoolLength(repository) };
}
