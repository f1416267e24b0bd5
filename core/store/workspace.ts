import type { Environment } from "../../git/base/environment";
import type { Location } from "../../git/base/location";
import { privateRepositoryOf, repositoryAt } from "../../git/repository/discovery";
import type { RepositoryLock } from "../../git/repository/lock";
import { Repository } from "../../git/repository/repository";
import { UserError } from "../base/errors";
import { type LoadedConfig, loadConfig } from "../config/load";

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

/** Proof that this process is the repository's only writer. Whatever changes history or local state takes one. */
export interface LockedWorkspace extends Workspace {
  lock: RepositoryLock;
}

export async function workspaceAt(host: Host, location: Location): Promise<Workspace> {
  let repository = new Repository(location, host.env);
  const earlier = location.isPrivate ? undefined : privateRepositoryOf(location.root, host.env);
  if (earlier) repository = (await import("./adopt-history")).adoptPrivateHistory(repository, earlier);
  return { host, repository, ...(await loadConfig(repository)) };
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

export function shortId(host: Host): string {
  return host.uuid().replaceAll("-", "").slice(0, 12);
}
