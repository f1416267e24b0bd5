import { lstatIfPresent, resolveLinks } from "../../git/base/disk";
import type { Environment } from "../../git/base/environment";
import type { Location } from "../../git/base/location";
import { quotePath } from "../../git/base/quote-path";
import { discover, planPrivateRepository, repositoryAt } from "../../git/repository/discovery";
import type { RepositoryLock } from "../../git/repository/lock";
import {
  bindToFolder,
  hasLostItsFolder,
  privateRepositoryOf,
  strandedRepositories,
} from "../../git/repository/private";
import { Repository } from "../../git/repository/repository";
import { UserError } from "../base/errors";
import { type LoadedConfig, loadConfig } from "../config/load";
import type { Moment } from "./moment";
import { HANDED_OVER, namedStandby, standbyOf } from "./standby";
import { hasFormat1Refs, setUnmigrated } from "./unmigrated";

/** Everything that comes from outside the process. */
export interface Host {
  cwd: string;
  env: Environment;
  now(): number;
  uuid(): string;
  /** Called each time that a writer has done its work. */
  afterWriting?(workspace: Workspace): void;
}

/** One worktree, with its repository and config. */
export interface Workspace extends LoadedConfig {
  host: Host;
  repository: Repository;
  /** The moment to go by in place of now, while hooks that could not get the lock are recorded. */
  past?: Moment;
}

/** Proof that this process is the repository's only writer. Whatever changes history or local state takes one. */
export interface LockedWorkspace extends Workspace {
  lock: RepositoryLock;
}

/** The private repository of a repository's folder, unless it is the standby already. */
function historyToAdopt(repository: Repository): Location | undefined {
  const { root, env, location } = repository;
  // Looked up even for a standby, which notes the new path of a folder that has moved.
  const found = privateRepositoryOf(root, env);
  if (found) return standbyOf(repository) || lstatIfPresent(`${found.gitDir}/${HANDED_OVER}`) ? undefined : found;
  // A repository that was moved to another disk, or restored from a backup, still names its standby.
  const named = location.gitDir === location.commonDir ? namedStandby(repository) : undefined;
  if (!named || !hasLostItsFolder(named)) return undefined;
  bindToFolder(named, env);
  return named;
}

export async function workspaceAt(host: Host, location: Location): Promise<Workspace> {
  let repository = new Repository(location, host.env);
  const earlier = location.isPrivate ? undefined : historyToAdopt(repository);
  if (earlier) repository = (await import("./adopt-history")).adoptPrivateHistory(repository, earlier);
  if (hasFormat1Refs(repository)) (await import("./migration")).viewUnmigrated(repository);
  // A process that stays may have seen them before another migrated them.
  else setUnmigrated(repository, undefined);
  return { host, repository, ...(await loadConfig(repository)) };
}

/** Another worktree of the same repository, under the same lock if there is one. */
export async function siblingWorkspace<W extends Workspace>(workspace: W, location: Location): Promise<W> {
  const repository = new Repository(location, workspace.host.env);
  return { ...workspace, repository, problem: undefined, ...(await loadConfig(repository)) };
}

/** For showing what a command would do. It makes no repository, moves no history and writes no cache. */
export async function previewWorkspace(host: Host): Promise<Workspace> {
  const location = discover(host.cwd, host.env) ?? planPrivateRepository(host.cwd, host.env);
  const repository = new Repository(location, host.env);
  return { host, repository, ...(await loadConfig(repository, { mayWrite: false })) };
}

/** For after a command has run: a folder may have become a repository or ceased to be one, and its history moves. */
export async function reopened(workspace: Workspace): Promise<Workspace> {
  const { host, repository } = workspace;
  const { root, isPrivate } = repository.location;
  const moved = isPrivate || historyToAdopt(repository) ? repositoryAt(root) : undefined;
  if (moved) return workspaceAt(host, moved);
  const standby = isPrivate || repositoryAt(root) ? undefined : privateRepositoryOf(root, host.env);
  return standby ? workspaceAt(host, standby) : workspace;
}

/** Names each history that may be this folder's, though mendcode cannot be sure enough to use it. */
export function strandedHistoryNotes(root: string, env: Environment): string[] {
  return strandedRepositories(resolveLinks(root), env).map(
    ({ root: last, gitDir }) =>
      `The history of a folder that was at ${quotePath(last)} is kept in ${quotePath(gitDir)}. ` +
      "If this is that folder, run `mendcode fetch` with that path.",
  );
}

export function nothingRecorded(host?: Host): UserError {
  const start =
    "In a project, an agent's first prompt after `mendcode init` starts one, as does `mendcode run -- CMD`. " +
    "`mendcode status` says whether that is set up. " +
    "For earlier conversations try `mendcode import --all`, or in a clone `mendcode fetch`.";
  const stranded = host ? strandedHistoryNotes(host.cwd, host.env) : [];
  return new UserError("not_found", "No session has been recorded here.", [...stranded, start].join(" "));
}

export function shortId(host: Host): string {
  return host.uuid().replaceAll("-", "").slice(0, 12);
}
