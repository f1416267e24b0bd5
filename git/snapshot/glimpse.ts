import { copyFileSync, mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { inFolderOf, lstatIfPresent, realPath } from "../base/disk";
import type { ObjectStore } from "../objects/store";
import { platform } from "../platform/current";
import { join } from "../platform/paths";
import type { Repository } from "../repository/repository";
import { makeDesk, RepositoryAside } from "./aside";
import type { SnapshotPolicy } from "./policy";
import { scanWorktree, statCacheFile } from "./scan";
import { SnapshotView } from "./view";

export interface WorktreeGlimpse extends Disposable {
  view: SnapshotView;
  /** The snapshot's objects, and the repository's. */
  objects: ObjectStore;
}

/** A snapshot in a temporary folder, which goes on disposal. It needs no lock, and writes nothing to the repository. */
export function glimpseWorktree(repository: Repository, policy: SnapshotPolicy): WorktreeGlimpse {
  const folder = realPath(mkdtempSync(join(repository.env.TMPDIR || tmpdir(), "mendcode-")));
  const remove = () => platform.removeTree(folder);
  try {
    makeDesk(repository, `${folder}/desk`);
    const aside = new RepositoryAside(repository, `${folder}/desk`);
    const known = statCacheFile(repository);
    const copy = statCacheFile(aside);
    if (lstatIfPresent(known)) inFolderOf(copy, () => copyFileSync(known, copy));
    const view = new SnapshotView(aside.objects, scanWorktree(aside, policy));
    return { view, objects: aside.objects, [Symbol.dispose]: remove };
  } catch (error) {
    remove();
    throw error;
  }
}
