/** How long anything that an agent waits for may itself wait for the lock. */
import { RepositoryLock } from "../../git/repository/lock";
import { beginWriting, endWriting } from "../record/lock";
import { isRestoreOpen, readRestores } from "../store/restore-log";
import { closeSpool, hasSpool, spoolLength } from "../store/spool";
import type { LockedWorkspace, Workspace } from "../store/workspace";

/** With the snapshot that follows, a hook then takes about 2 seconds. */
export const HOOK_WAIT_MS = 1500;
/** How often a waiting hook looks whether another has given up. */
const LOOK_MS = 50;
/** A crashed restore of more files than this is rolled back in the background. */
const QUICK_WRITES = 500;

/** With `outwaits_spool`, it is worth the full wait even where earlier hooks have waited in vain. */
export type Patience = "brief" | "usual" | "outwaits_spool";

function hasLongRepair({ repository }: Workspace): boolean {
  const [open] = isRestoreOpen(repository) ? readRestores(repository) : [];
  const plan = open?.plan();
  return plan !== undefined && plan.writes.length > QUICK_WRITES;
}

/** An event has to come after those in the spool, so the lock is of no use while there are any. */
function lockInTime({ repository }: Workspace, patience: Patience): RepositoryLock | undefined {
  const waitMs = patience === "brief" ? LOOK_MS : HOOK_WAIT_MS;
  for (const deadline = performance.now() + waitMs; performance.now() < deadline; ) {
    if (spoolLength(repository) > 0) {
      if (patience !== "outwaits_spool") return undefined;
      Bun.sleepSync(LOOK_MS);
      continue;
    }
    const lock = RepositoryLock.within(repository, LOOK_MS);
    if (lock && (!hasSpool(repository) || closeSpool(repository, 0))) return lock;
    lock?.[Symbol.dispose]();
  }
  return undefined;
}

/** Runs `work` as the repository's writer if that can begin soon. Undefined if not: the event is then for the spool. */
export async function lockedInTime<T>(
  workspace: Workspace,
  work: (writer: LockedWorkspace) => T | Promise<T>,
  patience: Patience = "usual",
): Promise<{ result: T } | undefined> {
  using lock = lockInTime(workspace, patience);
  if (!lock || hasLongRepair(workspace)) return undefined;
  const writer = beginWriting(workspace, lock);
  const result = await work(writer);
  endWriting(writer);
  return { result };
}
