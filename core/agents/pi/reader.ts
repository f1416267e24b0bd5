import type { Conversation } from "../../model/conversation";
import { countOf, fieldsOf } from "../shared/fields";
import { partsOfBlocks, replace, withText } from "../shared/reader/parts";
import type { LogReader, Part, RowFile } from "../shared/reader/reader";
import {
  type Block,
  type Content,
  type Message,
  OMITTED,
  PROMPT_MARK,
  parseRow,
  type Row,
  splitPrompt,
  textOf,
} from "./rows";

const TOOL_CALL = { type: "toolCall", input: "arguments" };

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

function blocksOf(content: Content): Block[] {
  return Array.isArray(content) ? content : [];
}

function filesIn(content: Content): RowFile[] {
  const blocks = blocksOf(content);
  return blocks.flatMap((block): RowFile[] => {
    const { type, data, name = "", mimeType = "" } = block;
    const become = (other: Block) => replace(blocks, block, other);
    if (type === "image" && data !== undefined)
      return [{ mime: mimeType, base64: data, detach: (name) => become({ type: "attachment", mimeType, name }) }];
    const attach = (data: string | undefined) =>
      become(data ? { type: "image", data, mimeType } : { type: "text", text: "[image no longer stored]" });
    return type === "attachment" ? [{ name, attach }] : [];
  });
}

/**
 * A signature may sit on any block. OpenAI refuses an item that it knows by its id if the reasoning before it is
 * missing, and pi keeps that id in `textSignature`, or after the `|` in a call's id.
 */
function signatureOf(message: Message): Part {
  const remove = () => {
    message.toolCallId = message.toolCallId?.split("|")[0];
    for (const block of blocksOf(message.content))
      Object.assign(block, { id: block.id?.split("|")[0], textSignature: undefined, thoughtSignature: undefined });
  };
  return { kind: "signature", remove };
}

function partsOfReply(id: string, reply: Message): Part[] {
  const parts = partsOfBlocks(blocksOf(reply.content), (position) => `${id}:${position}`, TOOL_CALL);
  if (reply.model) parts.push({ kind: "model", model: reply.model });
  if (reply.stopReason === "error")
    parts.push({ kind: "notice", id, text: reply.errorMessage ?? "", status: "failed" });
  return [...parts, signatureOf(reply), { kind: "ending", ...endingOf(reply) }];
}

function partsOfMessage(id: string, message: Message): Part[] {
  const { role, content, toolCallId = id, isError, command = "" } = message;
  if (role === "assistant") return partsOfReply(id, message);
  if (role === "bashExecution") return [{ kind: "shell", id, text: command }];
  const files = filesIn(content);
  const write = (text: string) => Object.assign(message, { content: withText(blocksOf(content), text) });
  if (role === "user") return [{ kind: "prompt", id, text: splitPrompt(textOf(content)), files, write }];
  if (role !== "toolResult") return files.length > 0 ? [{ kind: "context", files }] : [];
  const status = isError ? "failed" : "completed";
  return [{ kind: "result", id: toolCallId, text: textOf(content), status, files, write }, signatureOf(message)];
}

function contentOf({ id, type, customType, message, content }: Row): Part[] {
  if (message) return partsOfMessage(id, message);
  if (customType === PROMPT_MARK) return [{ kind: "turn_start", promptId: id }];
  if (type === "compaction") return [{ kind: "compaction", id }];
  if (type === "branch_summary") return [{ kind: "notice", id, text: "An abandoned branch was summarised" }];
  return type === "custom_message" ? [{ kind: "notice", id, text: textOf(content), files: filesIn(content) }] : [];
}

function usageOf(row: Row): Part[] {
  const counts = row.message?.usage ?? row.usage;
  if (!counts) return [];
  const { input, output, cacheRead, cacheWrite } = counts;
  const usage = { input: input ?? 0, output: output ?? 0, cacheRead: cacheRead ?? 0, cacheWrite: cacheWrite ?? 0 };
  return [{ kind: "usage", usage, cost: countOf(fieldsOf(counts.cost).total) }];
}

export const reader: LogReader<Row> = {
  parse: parseRow,
  partsOf: (row) => [...usageOf(row), ...(isResumed(row) ? contentOf(row) : [])],
  // A result's details repeat its diff for the screen, and pi writes its system prompt anew.
  stored: (row) =>
    isResumed(row)
      ? { ...row, message: row.message && { ...row.message, details: undefined }, systemMessage: undefined }
      : undefined,
  placeholderFor: ({ id }) => ({ type: OMITTED, id }),
  idOf: ({ id }) => id,
  parentOf: ({ parentId }) => parentId,
  timeOf: ({ timestamp }) => timestamp,
};
