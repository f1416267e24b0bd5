import { type Conversation, conversationOf } from "../model/conversation";
import type { RunningTurn } from "../model/state";
import type { Item } from "../model/transcript";
import type { TurnEnd } from "../record/turns";
import type { StopSignal } from "./decide";

function holdsReply(items: readonly Item[], reply: string): boolean {
  return items.some(({ kind, text }) => kind === "agent_message" && reply.trim().endsWith(text.trim()));
}

/** How a turn ends on the agent's stop. `logged` is what its log holds so far, and `events` makes an item's id unique. */
export function turnEndOf(
  running: Pick<RunningTurn, "turnId" | "activity" | "continues">,
  { outcome, reply, model, error, stillWorking, commandsAreOver }: StopSignal,
  logged: Conversation | undefined,
  events: number,
): TurnEnd {
  const conversation = logged ?? conversationOf();
  const items = [...conversation.items];
  // With no log and no call signalled, nothing shows that the agent was idle, so the changes are taken as its own.
  const wasUnwatched = items.length === 0 && running.activity.lead === undefined && !running.continues;
  if (reply && !holdsReply(items, reply)) {
    const itemId = `${running.turnId}:reply:${events}`;
    items.push({ itemId, kind: "agent_message", text: reply, status: "completed", provisional: true });
  }
  return {
    outcome,
    stillWorking,
    commandsAreOver,
    conversation: { ...conversation, items, model: conversation.model ?? model, error: error ?? conversation.error },
    activity: wasUnwatched ? { ...running.activity, watch: "after" } : undefined,
  };
}
