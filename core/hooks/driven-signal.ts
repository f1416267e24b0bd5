/**
 * A hook of an agent that `send` has started. The sender begins and ends that turn, since only it knows of a cancel,
 * and hooks may not run at all. They add what it cannot do: snapshots around calls, and context with the prompt.
 */

import { readIfPresent, removeIfPresent, replaceFile } from "../../git/base/disk";
import type { Repository } from "../../git/repository/repository";
import type { Signal } from "../agents/shared/adapter";
import { startOfLog } from "../agents/shared/log-lines";
import { type Conversation, conversationOf } from "../model/conversation";
import { addUsage } from "../model/transcript";
import { noteLatestConversation } from "../record/binding";
import { afterCall, beforeCall, callStarts, callWaits } from "../record/calls";
import type { RunningTurns } from "../record/running-turns";
import type { Told } from "../resident/protocol";
import { readCheckpoint, saveCheckpoint, turnFolder } from "../store/checkpoint";
import type { Journal } from "../store/journal";
import { agentBinding, bindingKey, sessionHome } from "../store/local";
import { callOf } from "./call";
import { commitEvent } from "./event";
import type { Hook } from "./recorder";

const contextFile = (repository: Repository, session: string) => `${turnFolder(repository, session)}/context`;

/**
 * Leaves context in a file for the hook of the turn's prompt, which removes the file. Even an empty file is left: the
 * agent whose hook finds it is the one that `send` started, and not one that this agent starts later.
 */
export function leaveContext(repository: Repository, session: string, context: string): void {
  replaceFile(contextFile(repository, session), context, 0o600);
}

export function waitingContext(repository: Repository, session: string): string | undefined {
  return readIfPresent(contextFile(repository, session))?.toString();
}

function bindConversation(
  { workspace }: RunningTurns,
  journal: Journal,
  agent: string,
  { nativeId, log, promptId }: Signal,
): void {
  const { repository, host } = workspace;
  const { id, state } = journal;
  const { running } = state;
  const home = sessionHome.read(repository, id);
  if (!home || !running) return;
  const key = bindingKey(repository, agent, nativeId);
  const fresh = { session: id, last: running.number, before: state.last > 0 ? { last: 0 } : undefined };
  agentBinding.write(workspace, key, { ...(agentBinding.read(repository, key) ?? fresh), nativeId, log });
  noteLatestConversation(workspace, id, agent, key);
  sessionHome.write(workspace, id, { ...home, log, promptId });
  const cursor = log && log !== home.log ? startOfLog(log) : undefined;
  const activity = { ...running.activity, watch: "calls" as const };
  journal.append({ type: "tool_stepped", at: host.now(), steps: running.steps, activity, cursor });
  removeIfPresent(contextFile(repository, id));
}

/**
 * `mark` names the session and turn that the agent was started for. Undefined if the signal is not that turn's, as
 * when the agent has started another agent. Otherwise gives the context that is to go with a prompt.
 */
export function recordDrivenSignal(
  runningTurns: RunningTurns,
  { adapter, signal, receivedAt, receipt }: Hook,
  mark: string,
): Told | undefined {
  const { repository } = runningTurns.workspace;
  const [session = "", turnId] = mark.split(":");
  const journal = runningTurns.journals().find(({ id, state }) => id === session && state.running?.turnId === turnId);
  if (journal?.state.running?.agent !== adapter.name) return undefined;
  const earlier = receipt?.findIn(journal);
  if (earlier) return earlier.told;
  const context = signal.type === "prompt" ? waitingContext(repository, session) : undefined;
  if (context !== undefined) bindConversation(runningTurns, journal, adapter.name, signal);
  else if (agentBinding.read(repository, bindingKey(repository, adapter.name, signal.nativeId))?.session !== session)
    return undefined;
  if (signal.type === "before_call") beforeCall(runningTurns, journal, callOf(repository, signal, receivedAt));
  if (signal.type === "after_call") afterCall(runningTurns, journal, callOf(repository, signal, receivedAt));
  if (signal.type === "call_waits") callWaits(runningTurns, journal, signal.callId);
  if (signal.type === "call_starts") callStarts(runningTurns, journal, signal.callId);
  if (signal.conversation?.items.length) addCheckpoint(repository, session, signal.conversation);
  commitEvent(runningTurns.workspace, journal, receipt, { context });
  return { context };
}

/** An agent that goes on by itself after it has stopped hands over its conversation in several parts. */
function addCheckpoint(repository: Repository, session: string, more: Conversation): void {
  const {
    items,
    native,
    attachments,
    usage,
    wholeSubAgents = [],
  } = readCheckpoint(repository, session, "hook") ?? conversationOf();
  saveCheckpoint(repository, session, "hook", {
    ...more,
    items: [...items, ...more.items],
    native: [...native, ...more.native],
    attachments: [...attachments, ...more.attachments],
    usage: addUsage(usage, more.usage),
    wholeSubAgents: [...wholeSubAgents, ...(more.wholeSubAgents ?? [])],
  });
}
