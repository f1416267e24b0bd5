import { createPrivateRepository, discover, type Location, privateRepositoryOf, repositoryAt } from "../git/discovery";
import type { Environment } from "../git/environment";
import { lockRepository } from "../git/lock";
import { Repository } from "../git/repository";
import { type LoadedConfig, loadConfig } from "./config/load";
import { asUserError, UserError } from "./errors";
import { Checkout } from "./record/checkout";
import { finishInterruptedRestore } from "./store/restore";
import { isRestoreOpen, type RestorePlan } from "./store/restore-log";

/** Everything that comes from outside the process. */
export interface Host {
  cwd: string;
  env: Environment;
  now(): number;
  uuid(): string;
}

/** One worktree, with its repository and config. */
export interface Workspace extends LoadedConfig {
  host: Host;
  repository: Repository;
}

export async function workspaceAt(host: Host, location: Location): Promise<Workspace> {
  let repository = new Repository(location, host.env);
  const earlier = location.isPrivate ? undefined : privateRepositoryOf(location.root, host.env);
  if (earlier) repository = (await import("./store/adopt-history")).adoptPrivateHistory(repository, earlier);
  return { host, repository, ...(await loadConfig(repository)) };
}

/** With `create`, a folder that is no repository is given a private one. */
export async function openWorkspace(host: Host, create = false): Promise<Workspace> {
  const location = discover(host.cwd, host.env) ?? (create ? createPrivateRepository(host.cwd, host.env) : undefined);
  if (!location) throw nothingRecorded();
  const workspace = await workspaceAt(host, location);
  if (isRestoreOpen(workspace.repository)) locked(workspace, () => undefined);
  return workspace;
}

/** For after a command has run: a folder that was no repository may have become one, and its history has then moved. */
export async function reopened(workspace: Workspace): Promise<Workspace> {
  const { host, repository } = workspace;
  const location = repository.location.isPrivate ? repositoryAt(repository.root) : undefined;
  return location ? workspaceAt(host, location) : workspace;
}

export function nothingRecorded(): UserError {
  return new UserError(
    "not_found",
    "No session has been recorded here.",
    "A prompt after `mendcode init` starts one, as does `mendcode run -- CMD`. In a clone, try `mendcode fetch`.",
  );
}

/** Runs `work` as the repository's only writer, after dealing with whatever a crashed one left half done. */
export function locked<T>(workspace: Workspace, work: () => T): T {
  using _lock = lockRepository(workspace.repository);
  finishInterruptedRestore(workspace, (plan) => disown(workspace, plan));
  return work();
}

/** Turns that are running in this worktree must not take a restore's writes for their own. */
function disown(workspace: Workspace, { worktree, writes }: RestorePlan): void {
  if (worktree !== workspace.repository.worktreeKey) return;
  try {
    new Checkout(workspace).observe({ restored: writes.map(({ path }) => path) });
  } catch (error) {
    // A damaged turn must not keep the restore open, which would hold up every command.
    if (asUserError(error)?.code !== "damaged") throw error;
  }
}

export function shortId(host: Host): string {
  return host.uuid().replaceAll("-", "").slice(0, 12);
}
