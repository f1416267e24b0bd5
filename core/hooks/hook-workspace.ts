import { isAbsent } from "../../git/base/errors";
import type { Location } from "../../git/base/location";
import { createPrivateRepository, discover } from "../../git/repository/discovery";
import { Repository } from "../../git/repository/repository";
import type { Signal } from "../agents/shared/adapter";
import { NO_REPOSITORY, whyLeftAlone } from "../agents/shared/user-level";
import { loadConfig } from "../config/load";
import { agentBinding, bindingKey, currentSessionId } from "../store/local";
import { spooledConversation } from "../store/spool";
import { type Host, type Workspace, workspaceAt } from "../store/workspace";

/** Whether a conversation is recorded in this worktree, or will be once the spool is. */
export function knowsConversation({ repository }: Workspace, agent: string, nativeId: string): boolean {
  const isSpooled = spooledConversation(repository, agent, nativeId)?.promptedIn === repository.worktreeKey;
  return isSpooled || agentBinding.read(repository, bindingKey(repository, agent, nativeId)) !== undefined;
}

export function locate({ env }: Host, signal: Signal, directory: string | undefined): Location | undefined {
  try {
    return directory ? discover(directory, env) : undefined;
  } catch (error) {
    if (isAbsent(error) || (signal.startedIn && directory !== signal.startedIn)) return undefined;
    throw error;
  }
}

/**
 * The payload's `cwd` decides. But an agent's shell wanders, into a submodule or out of the project: a session that
 * is recorded where the agent started stays there, unless a prompt arrives in another worktree of that repository.
 */
async function choose(
  host: Host,
  agent: string,
  signal: Signal,
  here?: Location,
  origin?: Location,
): Promise<Workspace | undefined> {
  const isBound = (workspace: Workspace) => knowsConversation(workspace, agent, signal.nativeId);
  const workspace = here && (await workspaceAt(host, here));
  if (origin && origin.root !== here?.root && !(workspace && isBound(workspace))) {
    const first = await workspaceAt(host, origin);
    const hasMoved = signal.type === "prompt" && origin.commonDir === here?.commonDir;
    if (!hasMoved && isBound(first)) return first;
  }
  return workspace;
}

function placesOf(host: Host, signal: Signal): [here: Location | undefined, origin: Location | undefined] {
  const here = locate(host, signal, signal.cwd);
  return [here, signal.startedIn === signal.cwd ? here : locate(host, signal, signal.startedIn)];
}

/** For a project's own hooks, which also record a folder that is no repository. */
export async function workspaceFor(host: Host, agent: string, signal: Signal): Promise<Workspace | undefined> {
  const workspace = await choose(host, agent, signal, ...placesOf(host, signal));
  if (workspace || signal.type !== "prompt") return workspace;
  return workspaceAt(host, createPrivateRepository(signal.cwd, host.env));
}

/** Nothing is written in finding this out, so a repository that is left alone gets no trace of mendcode. */
async function whyUnrecorded(
  host: Host,
  location: Location | undefined,
  agents: readonly string[],
  startedIn: string,
): Promise<string | undefined> {
  if (!location) return NO_REPOSITORY;
  const repository = new Repository(location, host.env);
  const { config, problem } = await loadConfig(repository, { mayWrite: false });
  // What cannot be read may be the very line that excludes this repository.
  if (problem && currentSessionId(repository) === undefined) return `the config cannot be read (${problem.message})`;
  return agents.map((agent) => whyLeftAlone({ repository, config }, agent, startedIn)).find(Boolean);
}

/** For the user-level hooks. Gives the reason in place of a workspace where they are not to record. */
export async function globalWorkspaceFor(
  host: Host,
  agent: string,
  signal: Signal,
  installedFor: string,
): Promise<Workspace | string> {
  const [here, found] = placesOf(host, signal);
  // A folder that is no repository keeps the conversations that its own hooks record.
  if (found?.isPrivate && knowsConversation(await workspaceAt(host, found), agent, signal.nativeId))
    return NO_REPOSITORY;
  const origin = found?.isPrivate ? undefined : found;
  const whyNot = (location: Location | undefined) =>
    whyUnrecorded(host, location, [agent, installedFor], signal.startedIn ?? signal.cwd);
  // A conversation that began where nothing is recorded holds that project's secrets, wherever it goes on.
  const whyNotOrigin = origin && (await whyNot(origin));
  if (whyNotOrigin) return whyNotOrigin;
  const whyNotHere = origin && origin.root === here?.root ? undefined : await whyNot(here);
  return (await choose(host, agent, signal, whyNotHere ? undefined : here, origin)) ?? whyNotHere ?? NO_REPOSITORY;
}
