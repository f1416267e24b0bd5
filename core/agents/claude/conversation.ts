import * as is from "../../../git/base/schema";
import { type Conversation, conversationOf } from "../../model/conversation";
import { addUsage, type Item } from "../../model/transcript";
import { attachmentOf, attachmentsField, type DetachedFile } from "../shared/attachments";
import { ItemBuilder } from "../shared/item-builder";
import { storedContext } from "./context-rows";
import { splitPrompt } from "./editor-context";
import { wholeResult } from "./large-results";
import { type Block, blocksOf, isCompaction, type Row, textOf, userRowKind } from "./rows";
import { isNotice } from "./signals";
import { subAgentOfCall, subAgentOfNotice, subAgentOfResult } from "./sub-agents";

const SYNTHETIC_MODEL = "<synthetic>";

/** Turns the rows of one stretch of a log into items, usage and the rows that a resume needs. */
export class ConversationBuilder {
  private readonly conversation = conversationOf();
  private readonly items = new ItemBuilder(this.conversation.items);
  /** A reply spans several rows, each repeating its usage. */
  private readonly usages = new Map<string, NonNullable<NonNullable<Row["message"]>["usage"]>>();

  /**
   * `lastMessage` is the id of the reply whose usage the previous reading of the log has counted. With `log`, large
   * results are read from the files beside it.
   */
  constructor(
    public lastMessage: string | undefined,
    private readonly log?: string,
  ) {}

  add(row: Row): void {
    if (row.attachment?.type === "queued_command") {
      this.addQueued(row);
      return;
    }
    if (!row.message && !isCompaction(row)) {
      const context = storedContext(row, this.conversation.attachments);
      if (context) this.conversation.native.push(context);
      if (row.preventContinuation) this.conversation.outcome ??= "cancelled";
      if (row.subtype === "stop_hook_summary" || row.subtype === "turn_duration")
        this.conversation.outcome ??= "completed";
      return;
    }
    const files: DetachedFile[] = [];
    const content = row.message?.content;
    const message = row.message && {
      ...row.message,
      content: Array.isArray(content) ? content.map((block) => this.detach(block, files)) : content,
    };
    // `toolUseResult` repeats whole files, and a resume does not need it.
    this.conversation.native.push({ ...row, message, toolUseResult: undefined });
    if (isCompaction(row)) this.items.addCompaction(row.uuid);
    else if (row.type === "assistant") this.addReply(row);
    else this.addUserRow(row, attachmentsField(files));
  }

  /** Leaves out the usage of the reply `counted`, whose first rows were in the previous reading. */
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

  private addNotice(itemId: string, text: string, more?: Partial<Item>): void {
    this.items.add(itemId, "notice", text, { subAgent: subAgentOfNotice(text), ...more });
  }

  private addReply({ uuid, message, isApiErrorMessage }: Row): void {
    if (isApiErrorMessage) {
      const text = textOf(message?.content);
      this.addNotice(uuid, text, { status: "failed" });
      Object.assign(this.conversation, { outcome: "failed", error: { code: "api_error", message: text } });
    }
    if (!message || message.model === SYNTHETIC_MODEL) return;
    this.conversation.model = message.model ?? this.conversation.model;
    this.lastMessage = message.id ?? uuid;
    if (message.usage) this.usages.set(this.lastMessage, message.usage);
    for (const [position, block] of blocksOf(message.content).entries()) {
      const id = position === 0 ? uuid : `${uuid}:${position}`;
      if (block.type === "text" && block.text) this.items.add(id, "agent_message", block.text);
      if (block.type === "thinking" && block.thinking) this.items.add(id, "reasoning", block.thinking);
      if (block.type !== "tool_use") continue;
      const tool = { name: block.name ?? "", input: block.input };
      const call = block.id ?? id;
      const subAgent = subAgentOfCall(call, tool.name, tool.input);
      this.items.addCall(call, { subAgent, tool });
    }
  }

  /** What the user typed, or a background task reported, while the turn was running. */
  private addQueued(row: Row): void {
    const files: DetachedFile[] = [];
    const content = row.attachment?.prompt;
    const prompt = Array.isArray(content) ? blocksOf(content).map((block) => this.detach(block, files)) : content;
    this.conversation.native.push({ ...row, attachment: { ...row.attachment, prompt } });
    const text = textOf(content);
    if (isNotice(text)) this.addNotice(row.uuid, text, attachmentsField(files));
    else this.items.add(row.uuid, "user_message", splitPrompt(text).typed, attachmentsField(files));
  }

  private addUserRow(row: Row, more: Partial<Item>): void {
    const kind = userRowKind(row);
    const text = textOf(row.message?.content);
    if (kind === "prompt") this.items.add(row.uuid, "user_message", splitPrompt(text).typed, more);
    if (kind === "shell")
      this.items.add(row.uuid, "user_message", text.replace(/^<bash-input>|<\/bash-input>$/g, ""), { source: "shell" });
    if (kind === "notice" || kind === "interrupt") this.addNotice(row.uuid, text);
    if (kind === "interrupt") this.conversation.outcome ??= "interrupted";
    for (const block of kind === "result" ? blocksOf(row.message?.content) : []) {
      if (block.type !== "tool_result") continue;
      const id = block.tool_use_id ?? row.uuid;
      const started = this.items.findCall(id)?.subAgent;
      const ended = subAgentOfResult(id, row.toolUseResult);
      const subAgent = ended ? { ...started, ...ended } : started;
      const result = wholeResult(textOf(block.content), this.log);
      this.items.addResult(id, result, block.is_error ? "failed" : "completed", { subAgent, ...more });
    }
  }

  /** Returns the block with a name in place of its image or document, and adds that file to `files`. */
  private detach(block: Block, files: DetachedFile[]): Block {
    if (Array.isArray(block.content))
      return { ...block, content: blocksOf(block.content).map((inner) => this.detach(inner, files)) };
    if (!block.source) return block;
    const source = is
      .object({ type: is.literal("base64"), media_type: is.string(), data: is.string() })
      .safeParse(block.source).data;
    if (!source) return block;
    const file = attachmentOf(source.media_type, source.data);
    this.conversation.attachments.push(file);
    files.push(file);
    return { ...block, source: { type: "attachment", media_type: file.mime, name: file.name } };
  }
}
