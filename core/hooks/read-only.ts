import type { Signal } from "../agents/shared/adapter";
import { forkOfWorktree } from "../store/fork-worktree";
import { Journal } from "../store/journal";
import { agentBinding, bindingKey } from "../store/local";
import { spooledConversation } from "../store/spool";
import type { Workspace } from "../store/workspace";

export const READ_ONLY = "This is a read-only fork, for side questions. Answer with tools that only read.";

/** Whether a tool call has to be denied. It needs no lock. */
export function isDenied({ repository }: Workspace, agent: string, signal: Signal): boolean {
  if (signal.type !== "before_call" || (signal.call.files?.length === 0 && !signal.call.makesWorktree)) return false;
  const bound = agentBinding.read(repository, bindingKey(repository, agent, signal.nativeId));
  const session = bound?.session ?? spooledConversation(repository, agent, signal.nativeId)?.session;
  const journal = Journal.open(repository, session ?? "");
  return (journal?.state ?? forkOfWorktree(repository.location))?.readOnly === true;
}
