/**
 * Most agents signal nothing when a permission question is answered. File times then tell the user's edits during the
 * wait from the call's work, except in a file that both change. That takes a snapshot between the two.
 */
import { callsAreIdle, stepDuringWait } from "../record/calls";
import { RunningTurns } from "../record/running-turns";
import { agentBinding, bindingKey } from "../store/local";
import type { SpooledConversation } from "../store/spool";
import type { LockedWorkspace, Workspace } from "../store/workspace";
import { commitEvent, type Receipt, type Sighting, type WaitEvent } from "./event";
import { lockedInTime } from "./hook-lock";
import { spoolEvent } from "./spool-event";

/** Does nothing once the session has no open call. */
export function observeWait(writer: LockedWorkspace, session: string, sighting: Sighting, receipt?: Receipt): void {
  const runningTurns = new RunningTurns(writer);
  const journal = runningTurns.openIfSound(session);
  const before = journal?.state.running;
  if (!journal || !before?.activity.open.length || receipt?.findIn(journal)) return;
  if (sighting.of === "files") stepDuringWait(runningTurns, journal, sighting.waitingAt, sighting.ids);
  else callsAreIdle(journal, sighting.ids, sighting.at);
  // A file that no snapshot holds may change all through a long wait, and must not fill the journal.
  if (!Bun.deepEquals(journal.state.running, before)) commitEvent(writer, journal, receipt);
}

export function recordSighting(
  writer: LockedWorkspace,
  { agent, nativeId, sighting }: WaitEvent,
  receipt?: Receipt,
): void {
  const { repository } = writer;
  const binding = agentBinding.read(repository, bindingKey(repository, agent, nativeId));
  if (binding) observeWait(writer, binding.session, sighting, receipt);
}

function withIdleCalls(
  conversation: SpooledConversation,
  { agent, nativeId, sighting }: WaitEvent,
): SpooledConversation {
  if (sighting.of !== "idle_calls" || conversation.agent !== agent || conversation.nativeId !== nativeId)
    return conversation;
  const openCalls = conversation.openCalls.map((call) =>
    sighting.ids.includes(call.id) ? { ...call, idleAt: [...(call.idleAt ?? []), sighting.at] } : call,
  );
  return { ...conversation, openCalls };
}

export async function reportSighting(workspace: Workspace, event: WaitEvent): Promise<void> {
  if (await lockedInTime(workspace, (writer) => recordSighting(writer, event))) return;
  await spoolEvent(workspace, { event, update: (all) => all.map((it) => withIdleCalls(it, event)) });
}
