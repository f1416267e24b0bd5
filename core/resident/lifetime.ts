/** Starts and stops resident processes. Each lives for as long as its worktree's lease file is left alone. */

import { writeFileSync } from "node:fs";
import { startInBackground } from "../../git/base/background";
import { inFolderOf, lstatIfPresent, readIfPresent, removeIfPresent } from "../../git/base/disk";
import type { Location } from "../../git/base/location";
import { isWithin } from "../../git/base/paths";
import { platform } from "../../git/platform/current";
import { connectTo } from "../../git/platform/sockets";
import type { Repository } from "../../git/repository/repository";
import { isOwn, stopEveryWatcher } from "../../git/watch/mailbox";
import type { Workspace } from "../store/workspace";
import { residentName } from "./protocol";

/** Where a resident cannot live, not every hook is to pay for starting one. */
const RETRY_AFTER_MS = 60_000;

const LEASES = "resident";

function leaseOf({ cacheDir, worktreeKey }: Repository): string {
  return `${cacheDir}/${LEASES}/${worktreeKey}`;
}

export interface Resident {
  pid: number;
  stopped: boolean;
}

export function residentOf({ root }: Repository): Resident | undefined {
  using connection = connectTo(residentName(root));
  return (
    connection && { pid: connection.peer, stopped: platform.processes.inspect(connection.peer)?.isStopped ?? false }
  );
}

function isWorthStarting(repository: Repository): boolean {
  const lease = lstatIfPresent(leaseOf(repository));
  const isRecent = lease && Math.abs(Date.now() - lease.mtimeMs) < RETRY_AFTER_MS;
  // The lease of a worktree that has been moved names its old place.
  if (isRecent && readIfPresent(leaseOf(repository))?.toString() === repository.root) return false;
  // Hooks look for it from their own folder upwards. With sudo, it would serve nobody in a user's project.
  if (!isWithin(process.cwd(), repository.root) || !isOwn(repository.cacheDir)) return false;
  return residentOf(repository) === undefined && platform.situationOf?.(process.pid) !== undefined;
}

export function stopResidentIfUnwanted({ repository, config }: Workspace): void {
  if (!config.resident && isOwn(leaseOf(repository))) removeIfPresent(leaseOf(repository));
}

/** For a hook that has done its work itself. Nobody waits for the process, and it takes no variable and no folder. */
export function startResidentIfWanted({ repository, config }: Workspace): void {
  try {
    if (!config.resident || !platform.situationOf || !isWorthStarting(repository)) return;
    const lease = leaseOf(repository);
    inFolderOf(lease, () => writeFileSync(lease, repository.root));
    const argv = [process.execPath, "hook", "--resident", repository.root, lease];
    startInBackground(argv, { cwd: "/", env: {} });
  } catch {
    // Hooks go on without one.
  }
}

/** Ends the residents and the watchers of all the repository's worktrees. */
export function stopBackgroundProcesses({ commonDir }: Location): void {
  const cacheDir = `${commonDir}/mendcode`;
  stopEveryWatcher(cacheDir);
  if (isOwn(`${cacheDir}/${LEASES}`)) platform.removeTree(`${cacheDir}/${LEASES}`);
}
