/** The objects that mendcode has let go of, as of a deleted session. Once no ref leads to them, `gc` has only this list. */

import { readIfPresent, removeIfPresent, replaceFile } from "../../git/base/disk";
import { planDeletion } from "../../git/maintenance/deletion";
import type { Repository } from "../../git/repository/repository";

function releasedFile({ cacheDir }: Repository): string {
  return `${cacheDir}/released`;
}

function releasedObjects(repository: Repository): string[] {
  return (
    readIfPresent(releasedFile(repository))
      ?.toString()
      .match(/^[0-9a-f]{40,64}$/gm) ?? []
  );
}

export function releaseObjects(repository: Repository, ids: Iterable<string>): void {
  replaceFile(releasedFile(repository), [...new Set([...releasedObjects(repository), ...ids])].join("\n"));
}

/** Makes the released objects the candidates of the next deletion. */
export function planReleased(repository: Repository): void {
  const released = releasedObjects(repository);
  if (released.length > 0) planDeletion(repository, released);
  removeIfPresent(releasedFile(repository));
}
