/** Where the ignored folders of a removed worktree wait to be deleted, so that the lock is not held for that. */

import { removeIfEmpty } from "../../git/base/disk";
import { platform } from "../../git/platform/current";
import type { Repository } from "../../git/repository/repository";

export function trashFolder({ cacheDir }: Repository): string {
  return `${cacheDir}/trash`;
}

/** One folder in it, or all. */
export function emptyTrash(repository: Repository, folder = trashFolder(repository)): void {
  platform.removeTree(folder);
  removeIfEmpty(trashFolder(repository));
}
