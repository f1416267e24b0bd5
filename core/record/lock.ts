import { createPrivateRepository, discover } from "../../git/repository/discovery";
import { RepositoryLock } from "../../git/repository/lock";
import { unlessDamaged, unlessUserError } from "../base/errors";
import { finishInterruptedRestore } from "../store/restore";
import type { RestorePlan } from "../store/restore-log";
import { isRestoreOpen } from "../store/restore-log";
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
  if (unmigrated(workspace.repository)) unlessUserError(() => locked(workspace, () => undefined));
  if (isRestoreOpen(workspace.repository)) locked(workspace, () => undefined);
  return workspace;
}

/** Runs `work` as the repository's only writer, after dealing with whatever a crashed one left half done. */
export function locked<T>(workspace: Workspace, work: (writer: LockedWorkspace) => T): T {
  using lock = new RepositoryLock(workspace.repository);
  const writer = { ...workspace, lock };
  const { repository } = workspace;
  if (repository.location.isPrivate) endStandby(repository.location);
  finishLeftovers(writer);
  const result = work(writer);
  // The work is done, whether or not it can be copied. The next writer catches up.
  unlessUserError(() => updateStandby(repository, lock));
  workspace.host.afterWriting?.(workspace);
  return result;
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
