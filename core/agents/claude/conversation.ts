import * as is from "../../../git/base/schema";
import { type Conversation, conversationOf } from "../../model/conversation";
import { addUsage, type Item } from "../../model/transcript";
import { type Block, blocksOf, isCompaction, type Row, textOf, userRowKind } from "./rows";
import { isNotice } from "./signals";
import { subAgentOfCall, subAgentOfNotice, subAgentOfResult } from "./sub-agents";

const SYNTHETIC_MODEL = "<synthetic>";

/** Turns the rows of one stretch of a log into items, usage and the rows that a resume needs. */
export class ConversationBuilder {
  private readonly conversation = conversationOf();
  private readonly calls = new Map<string, Item>();
  /** A reply spans several rows, each repeating its usage. */
  private readonly usages = new Map<string, NonNullable<NonNullable<Row["message"]>["usage"]>>();

  /** `lastMessage` is the reply whose usage the previous stretch has counted. */
  constructor(public lastMessage: string | undefined) {}

  add(row: Row): void {
    if (row.attachment?.type === "queued_command") {
      this.addQueued(row);
      return;
    }
    if (!row.message && !isCompaction(row)) {
      if (row.preventContinuation) this.conversation.outcome ??= "cancelled";
      if (row.subtype === "stop_hook_summary" || row.subtype === "turn_duration")
        this.conversation.outcome ??= "completed";
      return;
    }
    const attachments: NonNullable<Item["attachments"]> = [];
    const content = row.message?.content;
    const message = row.message && {
      ...row.message,
      content: Array.isArray(content) ? content.map((block) => this.detach(block, attachments)) : content,
    };
    // The details of a result repeat whole files, and a resume does without them.
    this.conversation.native.push({ ...row, message, toolUseResult: undefined });
    if (isCompaction(row)) this.push(row.uuid, "notice", "Conversation compacted", { source: "compaction" });
    else if (row.type === "assistant") this.addReply(row);
    else this.addUserRow(row, attachments.length > 0 ? { attachments } : {});
  }

  finish(counted: string | undefined): Conversation {
    for (const [id, usage] of this.usages) {
      if (id === counted) continue;
      this.conversation.usage = addUsage(this.conversation.usage, {
        input: usage.input_tokens ?? 0,
        output: usage.output_tokens ?? 0,
        cacheRead: usage.cache_read_input_tokens ?? 0,
        cacheWrite: usage.cache_creation_input_tokens ?? 0,
      });
    }
    return this.conversation;
  }

  private push(itemId: string, kind: string, text: string, more: Partial<Item> = {}): Item {
    const subAgent = kind === "notice" ? subAgentOfNotice(text) : undefined;
    const item = { itemId, kind, text, status: "completed", subAgent, ...more };
    this.conversation.items.push(item);
    return item;
  }

  private addReply({ uuid, message, isApiErrorMessage }: Row): void {
    if (isApiErrorMessage) {
      const text = textOf(message?.content);
      this.push(uuid, "notice", text, { status: "failed" });
      Object.assign(this.conversation, { outcome: "failed", error: { code: "api_error", message: text } });
    }
    if (!message || message.model === SYNTHETIC_MODEL) return;
    this.conversation.model = message.model ?? this.conversation.model;
    this.lastMessage = message.id ?? uuid;
    if (message.usage) this.usages.set(this.lastMessage, message.usage);
    for (const [position, block] of blocksOf(message.content).entries()) {
      const id = position === 0 ? uuid : `${uuid}:${position}`;
      if (block.type === "text" && block.text) this.push(id, "agent_message", block.text);
      if (block.type === "thinking" && block.thinking) this.push(id, "reasoning", block.thinking);
      if (block.type !== "tool_use") continue;
      const tool = { name: block.name ?? "", input: block.input };
      const call = block.id ?? id;
      const subAgent = subAgentOfCall(call, tool.name, tool.input);
      this.calls.set(call, this.push(call, "tool", "", { status: "interrupted", tool, subAgent }));
    }
  }

  /** What the user typed, or a background task reported, while the turn was running. */
  private addQueued(row: Row): void {
    const attachments: NonNullable<Item["attachments"]> = [];
    const content = row.attachment?.prompt;
    const prompt = Array.isArray(content) ? blocksOf(content).map((block) => this.detach(block, attachments)) : content;
    this.conversation.native.push({ ...row, attachment: { ...row.attachment, prompt } });
    const text = textOf(content);
    this.push(row.uuid, isNotice(text) ? "notice" : "user_message", text, attachments.length ? { attachments } : {});
  }

  private addUserRow(row: Row, more: Partial<Item>): void {
    const kind = userRowKind(row);
    const text = textOf(row.message?.content);
    if (kind === "prompt") this.push(row.uuid, "user_message", text, more);
    if (kind === "shell")
      this.push(row.uuid, "user_message", text.replace(/^<bash-input>|<\/bash-input>$/g, ""), { source: "shell" });
    if (kind === "notice" || kind === "interrupt") this.push(row.uuid, "notice", text);
    if (kind === "interrupt") this.conversation.outcome ??= "interrupted";
    for (const block of kind === "result" ? blocksOf(row.message?.content) : []) {
      if (block.type !== "tool_result") continue;
      const id = block.tool_use_id ?? row.uuid;
      const call = this.calls.get(id) ?? this.push(id, "tool", "");
      Object.assign(call, { text: textOf(block.content), status: block.is_error ? "failed" : "completed" }, more);
      const ended = subAgentOfResult(id, row.toolUseResult);
      if (ended) call.subAgent = { ...call.subAgent, ...ended };
    }
  }

  /** Moves an image or document out of a row into `attachments/`, where git stores it once and as it is. */
  private detach(block: Block, listed: NonNullable<Item["attachments"]>): Block {
    if (Array.isArray(block.content))
      return { ...block, content: blocksOf(block.content).map((inner) => this.detach(inner, listed)) };
    if (!block.source) return block;
    const source = is
      .object({ type: is.literal("base64"), media_type: is.string(), data: is.string() })
      .safeParse(block.source).data;
    if (!source) return block;
    const content = Buffer.from(source.data, "base64");
    const extension = /\/([a-z0-9]{1,8})$/.exec(source.media_type)?.[1] ?? "bin";
    const name = `${Bun.CryptoHasher.hash("sha256", content, "hex").slice(0, 16)}.${extension}`;
    this.conversation.attachments.push({ name, content });
    listed.push({ name, mime: source.media_type, bytes: content.length });
    return { ...block, source: { type: "attachment", media_type: source.media_type, name } };
  }
}
