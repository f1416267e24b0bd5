/** Turns an agent's updates into a turn's live output, items and snapshots. */
import type { SessionUpdate, ToolCallUpdate } from "@agentclientprotocol/sdk";
import type { Call } from "../../model/calls";
import { type Conversation, conversationOf } from "../../model/conversation";
import type { LiveOutput } from "../../model/messages";
import type { Item } from "../../model/transcript";
import type { DrivenTurn, Permission } from "../shared/driver";
import { withMessages } from "../shared/messages";
import { addLiveOutput } from "../shared/streamed";
import { editedPaths, inputOf, mayWrite, resultOf, textOf } from "./calls";

interface KnownCall {
  call: ToolCallUpdate;
  item?: Item;
  isOver?: boolean;
  /** It waits for permission, or was refused it. */
  isHeld?: boolean;
}

const nameOf = ({ name, kind }: ToolCallUpdate) => name ?? kind ?? "tool";

export class Updates {
  private readonly items: Item[] = [];
  private readonly calls = new Map<string, KnownCall>();
  /** The files that we have written for the agent, in order. */
  private readonly written: string[] = [];
  /** The agent has begun to answer, so the prompt is surely in its session. */
  hasAnswered = false;

  constructor(private readonly turn: DrivenTurn) {}

  conversation(): Conversation {
    // A call that never left `pending` is recorded too.
    for (const known of this.calls.values()) this.announce(known);
    return withMessages(conversationOf(this.items), this.turn.messages, [], undefined);
  }

  add(output: LiveOutput): void {
    addLiveOutput(this.items, output);
    this.turn.report(output);
  }

  take(update: SessionUpdate): void {
    switch (update.sessionUpdate) {
      case "agent_message_chunk":
      case "agent_thought_chunk": {
        const type = update.sessionUpdate === "agent_message_chunk" ? "text" : "reasoning";
        this.hasAnswered = true;
        this.add({ type, text: textOf(update.content) });
        return;
      }
      case "tool_call":
      case "tool_call_update":
        this.takeCall(update);
        return;
      case "plan": {
        const steps = update.entries.map(({ status, content }) => `[${status === "completed" ? "x" : " "}] ${content}`);
        if (steps.length > 0) this.add({ type: "notice", text: ["Plan:", ...steps].join("\n") });
        return;
      }
      case "notice":
        this.add({ type: "notice", text: [update.title, update.description ?? []].flat().join("\n") });
    }
  }

  /** Each update carries only what has changed. Returns all that is known of the call. */
  takeCall(update: ToolCallUpdate): ToolCallUpdate {
    const id = update.toolCallId;
    const known = this.calls.get(id) ?? { call: update };
    const given = Object.entries(update).filter(([, value]) => value !== null && value !== undefined);
    const call: ToolCallUpdate = { ...known.call, ...Object.fromEntries(given) };
    known.call = call;
    this.calls.set(id, known);
    this.hasAnswered = true;
    // While a call is pending, its input may still be on its way.
    if ((call.status ?? "pending") === "pending" || known.isOver) return call;
    this.announce(known);
    if (known.item?.tool && update.rawInput) known.item.tool.input = inputOf(call);
    if (call.status === "in_progress") this.checkpoint();
    else this.finish(known);
    return call;
  }

  /** Asks the user about a call that `takeCall` has been given. */
  async approve(id: string, permission: Permission): Promise<boolean> {
    const known = this.calls.get(id);
    const writtenBefore = this.written.length;
    if (known) known.isHeld = true;
    const isAllowed = await this.turn.approve(
      { ...permission, call: known && { id, name: nameOf(known.call) } },
      () => {
        const paths = this.written.slice(writtenBefore);
        return [...this.runningCalls(), ...(paths.length > 0 ? [{ id, paths }] : [])];
      },
    );
    if (known) known.isHeld = !isAllowed;
    return isAllowed;
  }

  noteWritten(paths: readonly string[]): void {
    this.written.push(...paths);
  }

  /** A `pending` call counts too, since not every agent says when one starts. */
  private runningCalls(): Call[] {
    return [...this.calls.values()]
      .filter(({ call, isOver, isHeld }) => !isOver && !isHeld && mayWrite(call))
      .map(({ call }) => ({ id: call.toolCallId, paths: editedPaths(this.turn.workspace.repository, call) }));
  }

  /** Ends a call that was not allowed, since not every agent reports the end of such a call. */
  deny(id: string): void {
    const text = "It was not allowed.";
    this.takeCall({
      toolCallId: id,
      status: "failed",
      content: [{ type: "content", content: { type: "text", text } }],
    });
  }

  checkpoint(): void {
    this.turn.checkpoint(withMessages(conversationOf(this.items), this.turn.messages, [], undefined));
  }

  private announce(known: KnownCall): void {
    if (known.item) return;
    const { call } = known;
    this.add({ type: "call", id: call.toolCallId, name: nameOf(call), input: inputOf(call) });
    known.item = this.items.at(-1);
  }

  private finish(known: KnownCall): void {
    const { call } = known;
    const id = call.toolCallId;
    known.isOver = true;
    if (mayWrite(call) && !known.isHeld)
      this.turn.afterCall({ id, paths: editedPaths(this.turn.workspace.repository, call) });
    this.add({ type: "result", id, isError: call.status === "failed", text: resultOf(call) });
    this.checkpoint();
  }
}
