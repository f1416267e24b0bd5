import { createPrivateRepository, discover } from "../../git/repository/discovery";
import { BRIEF_WAIT_MS, RepositoryLock } from "../../git/repository/lock";
import { UserError, unlessDamaged, unlessUserError } from "../base/errors";
import { INCOMING } from "../store/refs";
import { finishInterruptedRestore } from "../store/restore";
import type { RestorePlan } from "../store/restore-log";
import { isRestoreOpen } from "../store/restore-log";
import { closeSpool, hasSpool, removeClosedSpool, spoolFolder } from "../store/spool";
import { endStandby } from "../store/standby";
import { unmigrated } from "../store/unmigrated";
import { updateStandby } from "../store/update-standby";
import type { Host, LockedWorkspace, Workspace } from "../store/workspace";
import { nothingRecorded, workspaceAt } from "../store/workspace";
import { observe } from "./observe";
import { RunningTurns } from "./running-turns";

/** With `create`, a folder that is no repository is given a private one. */
export async function openWorkspace(host: Host, create = false): Promise<Workspace> {
  const location = discover(host.cwd, host.env) ?? (create ? createPrivateRepository(host.cwd, host.env) : undefined);
  if (!location) throw nothingRecorded(host);
  const workspace = await workspaceAt(host, location);
  // Where nothing can be written, the state is read where it lies.
  if (unmigrated(workspace.repository)) unlessUserError(() => lockedIfFree(workspace, () => undefined));
  if (isRestoreOpen(workspace.repository) || hasSpool(workspace.repository)) lockedIfFree(workspace, () => undefined);
  if (workspace.repository.refs.mayHold(INCOMING)) {
    const { removeAbandonedDownloads } = await import("../store/leftovers");
    unlessUserError(() => removeAbandonedDownloads(workspace.repository));
  }
  return workspace;
}

/** Runs `work` as the repository's only writer, after what a crashed writer left half done and what hooks have spooled. */
export function locked<T>(workspace: Workspace, work: (writer: LockedWorkspace) => T): T {
  using lock = new RepositoryLock(workspace.repository);
  return holding(workspace, lock, work);
}

/** The same for the repairs of a reading command, which does without them if the lock is held. */
export function lockedIfFree<T>(workspace: Workspace, work: (writer: LockedWorkspace) => T): T | undefined {
  using lock = RepositoryLock.within(workspace.repository, BRIEF_WAIT_MS);
  return lock && holding(workspace, lock, work);
}

function holding<T>(workspace: Workspace, lock: RepositoryLock, work: (writer: LockedWorkspace) => T): T {
  const writer = beginWriting(workspace, lock);
  recordSpool(writer);
  const result = work(writer);
  endWriting(writer);
  return result;
}

/** Deals with whatever a crashed writer left half done. The spool is the caller's to deal with. */
export function beginWriting(workspace: Workspace, lock: RepositoryLock): LockedWorkspace {
  const writer = { ...workspace, lock };
  const { repository } = workspace;
  if (repository.location.isPrivate) endStandby(repository.location);
  removeClosedSpool(repository);
  finishLeftovers(writer);
  return writer;
}

export function endWriting(writer: LockedWorkspace): void {
  const { repository, host, lock } = writer;
  // The work is done, whether or not it can be copied. The next writer catches up.
  unlessUserError(() => updateStandby(repository, lock));
  host.afterWriting?.(writer);
}

/**
 * Recording takes the hooks' code, which lies above this layer and which no other command should have to load. So a
 * child process does it, and shares the lock as its standard input. See `core/hooks/drain.ts`.
 */
export function recordSpool({ repository, host, lock }: LockedWorkspace): void {
  if (!hasSpool(repository) || closeSpool(repository, 0)) return;
  const argv = [process.execPath, "hook", "--record-spool", JSON.stringify(repository.location)];
  const { success, stderr } = Bun.spawnSync(argv, { cwd: "/", env: host.env, stdin: lock.fd });
  repository.refresh();
  if (success) return;
  throw new UserError(
    "busy",
    `The hooks that came while the repository was locked could not be recorded. ${stderr}`.trim(),
    `Put that right, and try again. To give their turns up, delete ${spoolFolder(repository)}.`,
  );
}

/** Finishes or rolls back an interrupted restore, and migrates whatever local state format 1 has written. */
export function finishLeftovers(writer: LockedWorkspace): void {
  const { repository, lock } = writer;
  const finishRestore = () => finishInterruptedRestore(writer, (plan) => markAsRestored(writer, plan));
  const format1 = unmigrated(repository);
  if (format1) format1.migrate(repository, lock, finishRestore);
  else finishRestore();
}

/** Turns that are running in this worktree must not take a restore's writes for their own. */
function markAsRestored(workspace: LockedWorkspace, { worktree, writes }: RestorePlan): void {
  if (worktree !== workspace.repository.worktreeKey) return;
  // A damaged turn must not keep the restore open, which would hold up every command.
  unlessDamaged(() => observe(new RunningTurns(workspace), { restored: writes.map(({ path }) => path) }));
}
