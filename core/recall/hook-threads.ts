import type { AgentAdapter, Reply, Signal } from "../agents/adapter";
import { asUserError } from "../errors";
import { callingAgent, ownerOf } from "../record/processes";
import { Journal } from "../store/journal";
import { agentBinding, bindingKey } from "../store/local";
import { locked, type Workspace } from "../workspace";
import { isUnderAgent } from "./caller";
import { grantAccess } from "./grants";
import { mentionedSessions, withThreads } from "./threads";

/** For a prompt that a hook has just recorded: grants what it mentions, and adds the digests to the hook's replies. */
export function repliesWithThreads(
  workspace: Workspace,
  { name, contextLimit }: AgentAdapter,
  signal: Signal,
  replies: Reply[],
): Reply[] {
  const { repository } = workspace;
  if (signal.type !== "prompt") return replies;
  const briefing = replies.find((reply) => "context" in reply)?.context;
  let context = briefing;
  try {
    if (isUnderAgent(workspace, signal.pid ? ownerOf(signal.pid) : callingAgent())) return replies;
    const own = agentBinding.read(repository, bindingKey(repository, name, signal.nativeId))?.session ?? "";
    const threads = mentionedSessions(repository, signal.text).filter((id) => id !== own);
    context = withThreads(workspace, briefing, threads, contextLimit);
    locked(workspace, () => {
      const journal = Journal.open(repository, own);
      if (journal) grantAccess(workspace, journal, threads);
    });
  } catch (error) {
    const known = asUserError(error);
    if (!known) throw error;
    // A hook does not hold a prompt back, so the model passes this on.
    context = `${briefing ?? ""}\nmendcode attached no thread. Tell the user: ${known.message} ${known.hint}`.trim();
  }
  return context ? [{ context }] : replies;
}
