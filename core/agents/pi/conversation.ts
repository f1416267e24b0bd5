import { type Conversation, conversationOf } from "../../model/conversation";
import { addUsage, type Item } from "../../model/transcript";
import { type Block, type Message, mapBlocks, OMITTED, PROMPT_MARK, type Row, textOf } from "./rows";

type Attached = Pick<Item, "attachments">;

/** Besides our prompt marks, the entries that decide what the model is sent. */
const RESUMED_TYPES = [
  ...["message", "custom_message", "compaction", "branch_summary", "context_edit"],
  ...["model_change", "thinking_level_change"],
];

/** How a turn has ended if this is its last reply. No outcome after a reply that calls a tool. */
export function endingOf(reply: Message | undefined): Pick<Conversation, "outcome" | "error"> {
  const { stopReason = "toolUse", errorMessage = "" } = reply ?? {};
  if (stopReason === "error") return { outcome: "failed", error: { code: "api_error", message: errorMessage } };
  if (stopReason === "aborted") return { outcome: "interrupted" };
  return stopReason === "toolUse" ? {} : { outcome: "completed" };
}

function isResumed({ type, customType, message }: Row): boolean {
  if (customType?.startsWith("mendcode-")) return customType === PROMPT_MARK;
  return RESUMED_TYPES.includes(type) && message?.role !== "system";
}

/** Turns the rows of one stretch of a log into items, usage and the rows that a resume needs. */
export class ConversationBuilder {
  private readonly conversation = conversationOf();
  private readonly calls = new Map<string, Item>();
  private lastReply: Message | undefined;

  /** Stores a row for a resume, without making it part of the turn. */
  keep(row: Row): Attached {
    const attachments: NonNullable<Item["attachments"]> = [];
    if (!isResumed(row)) {
      this.conversation.native.push({ type: OMITTED, id: row.id });
      return {};
    }
    const kept = mapBlocks(row, (block) => this.detach(block, attachments));
    // A result's details repeat its diff for the screen, and pi writes its system prompt anew.
    const message = kept.message && { ...kept.message, details: undefined };
    this.conversation.native.push({ ...kept, message, systemMessage: undefined });
    return attachments.length > 0 ? { attachments } : {};
  }

  add(row: Row): void {
    const attached = this.keep(row);
    const { id, type, message } = row;
    const usage = message?.usage ?? row.usage;
    if (usage) {
      this.conversation.usage = addUsage(this.conversation.usage, {
        input: usage.input ?? 0,
        output: usage.output ?? 0,
        cacheRead: usage.cacheRead ?? 0,
        cacheWrite: usage.cacheWrite ?? 0,
      });
    }
    if (!isResumed(row)) return;
    if (message) this.addMessage(id, message, attached);
    else if (type === "compaction") this.push(id, "notice", "Conversation compacted", { source: "compaction" });
    else if (type === "branch_summary") this.push(id, "notice", "An abandoned branch was summarised");
    else if (type === "custom_message") this.push(id, "notice", textOf(row.content), attached);
  }

  finish(): Conversation {
    return { ...this.conversation, ...endingOf(this.lastReply) };
  }

  private push(itemId: string, kind: string, text: string, more: Partial<Item> = {}): Item {
    const item = { itemId, kind, text, status: "completed", ...more };
    this.conversation.items.push(item);
    return item;
  }

  private addMessage(id: string, message: Message, attached: Attached): void {
    const { role, content, toolCallId = id, isError, command = "" } = message;
    if (role === "assistant") this.addReply(id, message);
    else if (role === "user") this.push(id, "user_message", textOf(content), attached);
    else if (role === "bashExecution") this.push(id, "user_message", command, { source: "shell" });
    else if (role === "toolResult") {
      const call = this.calls.get(toolCallId) ?? this.push(toolCallId, "tool", "");
      Object.assign(call, { text: textOf(content), status: isError ? "failed" : "completed" }, attached);
    }
  }

  private addReply(rowId: string, reply: Message): void {
    this.lastReply = reply;
    this.conversation.model = reply.model ?? this.conversation.model;
    for (const [position, block] of (Array.isArray(reply.content) ? reply.content : []).entries()) {
      const id = block.id ?? `${rowId}:${position}`;
      if (block.type === "text" && block.text) this.push(id, "agent_message", block.text);
      if (block.type === "thinking" && block.thinking) this.push(id, "reasoning", block.thinking);
      if (block.type !== "toolCall") continue;
      const tool = { name: block.name ?? "", input: block.arguments };
      this.calls.set(id, this.push(id, "tool", "", { status: "interrupted", tool }));
    }
    if (reply.stopReason === "error") this.push(rowId, "notice", reply.errorMessage ?? "", { status: "failed" });
  }

  /** Moves an image out of a row into `attachments/`, where git stores it once and as it is. */
  private detach(block: Block, listed: NonNullable<Item["attachments"]>): Block {
    const { type, data, mimeType = "" } = block;
    if (type !== "image" || data === undefined) return block;
    const content = Buffer.from(data, "base64");
    const extension = /\/([a-z0-9]{1,8})$/.exec(mimeType)?.[1] ?? "bin";
    const name = `${Bun.CryptoHasher.hash("sha256", content, "hex").slice(0, 16)}.${extension}`;
    this.conversation.attachments.push({ name, content });
    listed.push({ name, mime: mimeType, bytes: content.length });
    return { type: "attachment", mimeType, name };
  }
}
