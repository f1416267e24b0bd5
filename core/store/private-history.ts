/** Making the repository in which `init --private` keeps a project's history. */

import { lstatIfPresent } from "../../git/base/disk";
import { platform } from "../../git/platform/current";
import { initBareRepository } from "../../git/repository/bare";
import type { RepositoryLock } from "../../git/repository/lock";
import { privateHistoryDir, Repository } from "../../git/repository/repository";
import { shareNewFiles } from "../../git/repository/shared-permissions";

/** A file of local state. It travels with the history when a folder becomes a repository, or does so again. */
export const STAYS_PRIVATE = "project/private";

/** What the private repository is called while it is being filled, or deleted. */
export function unfinishedHistoryDir({ location }: Repository): string {
  return `${privateHistoryDir(location)}.unfinished`;
}

/** The repository is made aside and handed to `fill`. Renaming it is what makes the history private. */
export function createPrivateHistory(
  repository: Repository,
  lock: RepositoryLock,
  fill?: (made: Repository) => void,
): void {
  lock.assertHeld();
  const { location, env, config, objects } = repository;
  const aside = unfinishedHistoryDir(repository);
  using _shared = shareNewFiles(config);
  if (lstatIfPresent(aside)) platform.removeTree(aside);
  initBareRepository(aside, objects.hashName);
  const made = new Repository(location, env, aside);
  fill?.(made);
  // This closes its packs, which would keep Windows from renaming the folder.
  made.objects.rescan();
  platform.rename(aside, privateHistoryDir(location));
  repository.refresh();
}
