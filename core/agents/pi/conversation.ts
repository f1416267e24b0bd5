import { type Conversation, conversationOf } from "../../model/conversation";
import { addUsage, type Item } from "../../model/transcript";
import { attachmentOf, attachmentsField, type DetachedFile } from "../shared/attachments";
import { ItemBuilder } from "../shared/item-builder";
import { type Block, type Message, mapBlocks, OMITTED, PROMPT_MARK, type Row, splitPrompt, textOf } from "./rows";

type Attached = Pick<Item, "attachments">;

/** Besides our prompt marks, the entries that decide what the model is sent. */
const RESUMED_TYPES = [
  "message",
  "custom_message",
  "compaction",
  "branch_summary",
  "context_edit",
  "model_change",
  "thinking_level_change",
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
  private readonly items = new ItemBuilder(this.conversation.items);
  private lastReply: Message | undefined;

  /** Stores a row for a resume, without making it part of the turn. */
  keep(row: Row): Attached {
    const files: DetachedFile[] = [];
    if (!isResumed(row)) {
      this.conversation.native.push({ type: OMITTED, id: row.id });
      return {};
    }
    const kept = mapBlocks(row, (block) => this.detach(block, files));
    // A result's details repeat its diff for the screen, and pi writes its system prompt anew.
    const message = kept.message && { ...kept.message, details: undefined };
    this.conversation.native.push({ ...kept, message, systemMessage: undefined });
    return attachmentsField(files);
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
    else if (type === "compaction") this.items.addCompaction(id);
    else if (type === "branch_summary") this.items.add(id, "notice", "An abandoned branch was summarised");
    else if (type === "custom_message") this.items.add(id, "notice", textOf(row.content), attached);
  }

  finish(): Conversation {
    return { ...this.conversation, ...endingOf(this.lastReply) };
  }

  private addMessage(id: string, message: Message, attached: Attached): void {
    const { role, content, toolCallId = id, isError, command = "" } = message;
    if (role === "assistant") this.addReply(id, message);
    else if (role === "user") this.items.add(id, "user_message", splitPrompt(textOf(content)).typed, attached);
    else if (role === "bashExecution") this.items.add(id, "user_message", command, { source: "shell" });
    else if (role === "toolResult")
      this.items.addResult(toolCallId, textOf(content), isError ? "failed" : "completed", attached);
  }

  private addReply(rowId: string, reply: Message): void {
    this.lastReply = reply;
    this.conversation.model = reply.model ?? this.conversation.model;
    for (const [position, block] of (Array.isArray(reply.content) ? reply.content : []).entries()) {
      const id = block.id ?? `${rowId}:${position}`;
      if (block.type === "text" && block.text) this.items.add(id, "agent_message", block.text);
      if (block.type === "thinking" && block.thinking) this.items.add(id, "reasoning", block.thinking);
      if (block.type !== "toolCall") continue;
      const tool = { name: block.name ?? "", input: block.arguments };
      this.items.addCall(id, { tool });
    }
    if (reply.stopReason === "error") this.items.add(rowId, "notice", reply.errorMessage ?? "", { status: "failed" });
  }

  /** Returns the block with a name in place of its image, and adds that file to `files`. */
  private detach(block: Block, files: DetachedFile[]): Block {
    const { type, data, mimeType = "" } = block;
    if (type !== "image" || data === undefined) return block;
    const file = attachmentOf(mimeType, data);
    this.conversation.attachments.push(file);
    files.push(file);
    return { type: "attachment", mimeType, name: file.name };
  }
}
