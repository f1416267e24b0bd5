import { isAbsent } from "../../git/base/errors";
import { createPrivateRepository, discover } from "../../git/repository/discovery";
import type { AgentAdapter, Signal } from "../agents/shared/adapter";
import { agentBinding, bindingKey } from "../store/local";
import { spooledConversation } from "../store/spool";
import { type Host, type Workspace, workspaceAt } from "../store/workspace";

/** Whether a conversation is recorded in this worktree, or will be once the spool is. */
export function knowsConversation({ repository }: Workspace, agent: string, nativeId: string): boolean {
  const isSpooled = spooledConversation(repository, agent, nativeId)?.promptedIn === repository.worktreeKey;
  return isSpooled || agentBinding.read(repository, bindingKey(repository, agent, nativeId)) !== undefined;
}

/**
 * The payload's `cwd` decides. But an agent's shell wanders, into a submodule or out of the project: a session that
 * is recorded where the agent started stays there, unless a prompt arrives in another worktree of that repository.
 */
export async function workspaceFor(host: Host, adapter: AgentAdapter, signal: Signal): Promise<Workspace | undefined> {
  const find = (directory: string | undefined) => {
    try {
      return directory ? discover(directory, host.env) : undefined;
    } catch (error) {
      if (isAbsent(error) || (signal.startedIn && directory !== signal.startedIn)) return undefined;
      throw error;
    }
  };
  const isBound = (workspace: Workspace) => knowsConversation(workspace, adapter.name, signal.nativeId);
  const here = find(signal.cwd);
  const workspace = here && (await workspaceAt(host, here));
  const origin = signal.startedIn === signal.cwd ? here : find(signal.startedIn);
  if (origin && origin.root !== here?.root && !(workspace && isBound(workspace))) {
    const first = await workspaceAt(host, origin);
    const hasMoved = signal.type === "prompt" && origin.commonDir === here?.commonDir;
    if (!hasMoved && isBound(first)) return first;
  }
  return (
    workspace ??
    (signal.type === "prompt" ? workspaceAt(host, createPrivateRepository(signal.cwd, host.env)) : undefined)
  );
}
