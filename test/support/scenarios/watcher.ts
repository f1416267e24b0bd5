import { realPath } from "../../../git/base/disk";
import { platform } from "../../../git/platform/current";
import { type Sandbox, SCRATCH } from "../sandbox";
import { lacks } from "../system/tools";

export function lacksWatcher(): boolean {
  return lacks("folder events", platform.folderEvents?.areReliableIn(SCRATCH) === true);
}

/** The process that holds the lock of the main worktree's watcher. */
export function watcherOf(repo: Sandbox): number | undefined {
  const [lock] = new Bun.Glob(".git/mendcode/watch/*/lock").scanSync({ cwd: repo.root, dot: true, absolute: true });
  return lock ? platform.processes.holdingLock(realPath(lock))[0] : undefined;
}
