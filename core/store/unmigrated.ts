/** Notices the local state that format 1 kept under `refs/`. Almost always there is none, and finding that out is cheap. */

import type { RepositoryLock } from "../../git/repository/lock";
import type { Repository } from "../../git/repository/repository";

export const FORMAT_1_LOCAL = "refs/mendcode/local/";

/** What the local store is going to hold once those refs have been migrated. */
export interface Unmigrated {
  /** JSON by its name in the store. */
  state: Map<string, string>;
  /** The tip of a restore log among the repository's own objects. */
  restores?: string;
  /** It is reached through here so that a hook loads its code only when there is something to migrate. */
  migrate(repository: Repository, lock: RepositoryLock, finishRestore: () => void): void;
}

/** By common directory, since a process may have several worktrees of one repository open. */
const views = new Map<string, Unmigrated>();

export function hasFormat1Refs({ refs }: Repository): boolean {
  return refs.mayHold(FORMAT_1_LOCAL);
}

/** Defined until a writer has migrated the refs, which in a read-only repository is never. Readers look here first. */
export function unmigrated({ location }: Repository): Unmigrated | undefined {
  return views.get(location.commonDir);
}

export function setUnmigrated({ location }: Repository, view: Unmigrated | undefined): void {
  if (view) views.set(location.commonDir, view);
  else views.delete(location.commonDir);
}
