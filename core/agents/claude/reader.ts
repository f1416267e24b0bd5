import type { Quoting } from "../../model/conversation";
import { countOf, fieldsOf, stringOf } from "../shared/fields";
import { drop, partsOfBlocks, replace, withText } from "../shared/reader/parts";
import type { Part, Reader, RowFile } from "../shared/reader/reader";
import { COMPACTED_FILE, isContext, partsOfContext, quotedFileOf } from "./context-rows";
import { splitPrompt } from "./editor-context";
import { wholeResult } from "./large-results";
import { type Block, blocksOf, isCompaction, parseRow, type Row, textOf, userRowKind } from "./rows";
import { isNotice } from "./signals";
import { subAgentOfCall, subAgentOfNotice, subAgentOfResult } from "./sub-agents";

const SYNTHETIC_MODEL = "<synthetic>";

/** The images and documents among these blocks, without those inside a tool's result. */
function filesIn(content: unknown): RowFile[] {
  const blocks = blocksOf(content);
  return blocks.flatMap((block): RowFile[] => {
    const { type, media_type, data, name } = fieldsOf(block.source);
    const mime = stringOf(media_type);
    if (mime === undefined) return [];
    if (type === "base64" && typeof data === "string") {
      const detach = (name: string) => Object.assign(block, { source: { type: "attachment", media_type, name } });
      return [{ mime, base64: data, detach }];
    }
    const attach = (data: string | undefined) => {
      if (data) block.source = { type: "base64", media_type, data };
      else replace(blocks, block, { type: "text", text: "[An attachment that is no longer stored]" });
    };
    return type === "attachment" && typeof name === "string" ? [{ name, attach }] : [];
  });
}

function notice(id: string, text: string, files?: RowFile[]): Part {
  return { kind: "notice", id, text, subAgent: subAgentOfNotice(text), files };
}

function prompt(id: string, content: unknown, set: (blocks: Block[]) => void): Part {
  const write = (text: string) => set(withText(blocksOf(content), text));
  return { kind: "prompt", id, text: splitPrompt(textOf(content)), files: filesIn(content), write };
}

function partsOfReply({ uuid, message, isApiErrorMessage }: Row): Part[] {
  const parts: Part[] = [];
  if (isApiErrorMessage) {
    const text = textOf(message?.content);
    parts.push({ kind: "notice", id: uuid, text, status: "failed" });
    parts.push({ kind: "ending", outcome: "failed", error: { code: "api_error", message: text } });
  }
  if (!message || message.model === SYNTHETIC_MODEL) return parts;
  if (message.model) parts.push({ kind: "model", model: message.model });
  if (message.usage) {
    const { input_tokens, output_tokens, cache_read_input_tokens, cache_creation_input_tokens } = message.usage;
    const usage = {
      input: input_tokens ?? 0,
      output: output_tokens ?? 0,
      cacheRead: cache_read_input_tokens ?? 0,
      cacheWrite: cache_creation_input_tokens ?? 0,
    };
    const cacheWriteHour = countOf(fieldsOf(message.usage.cache_creation).ephemeral_1h_input_tokens);
    // A reply spans several rows, each repeating its usage.
    parts.push({ kind: "usage", usage, id: message.id ?? uuid, cacheWriteHour });
  }
  if (typeof message.content === "string") {
    const write = (content: string) => Object.assign(message, { content });
    return [...parts, { kind: "reply", id: uuid, text: message.content, write }];
  }
  for (const part of partsOfBlocks(message.content, (position) => (position === 0 ? uuid : `${uuid}:${position}`))) {
    if (part.kind === "call") part.subAgent = subAgentOfCall(part.id, part.tool.name, part.tool.input);
    parts.push(part);
  }
  return parts;
}

function partsOfResults({ uuid, message, toolUseResult }: Row, log: string | undefined): Part[] {
  const blocks = blocksOf(message?.content);
  return blocks
    .filter(({ type }) => type === "tool_result")
    .map((block, position): Part => {
      const id = block.tool_use_id ?? uuid;
      return {
        kind: "result",
        id,
        text: wholeResult(textOf(block.content), log),
        status: block.is_error ? "failed" : "completed",
        subAgent: subAgentOfResult(id, toolUseResult),
        files: [...filesIn(block.content), ...(position === 0 ? filesIn(blocks) : [])],
        write: (text) => Object.assign(block, { content: withText(blocksOf(block.content), text) }),
        remove: () => drop(blocks, block),
      };
    });
}

function partsOfUserRow(row: Row, message: NonNullable<Row["message"]>, log: string | undefined): Part[] {
  const { uuid: id } = row;
  const { content } = message;
  switch (userRowKind(row)) {
    case "prompt":
      return [prompt(id, content, (blocks) => Object.assign(message, { content: blocks }))];
    case "result":
      return partsOfResults(row, log);
    case "shell":
      return [{ kind: "shell", id, text: textOf(content).replace(/^<bash-input>|<\/bash-input>$/g, "") }];
    case "notice":
      return [notice(id, textOf(content), filesIn(content))];
    case "interrupt":
      return [notice(id, textOf(content)), { kind: "ending", outcome: "interrupted", yields: true }];
    default: {
      const files = filesIn(content);
      return files.length > 0 ? [{ kind: "context", files }] : [];
    }
  }
}

/** What the user typed, or a background task reported, while the turn was running. */
function partOfQueued(id: string, attachment: NonNullable<Row["attachment"]>): Part {
  const text = textOf(attachment.prompt);
  if (isNotice(text)) return notice(id, text, filesIn(attachment.prompt));
  return prompt(id, attachment.prompt, (blocks) => Object.assign(attachment, { prompt: blocks }));
}

function endingsOf({ preventContinuation, subtype }: Row): Part[] {
  if (preventContinuation) return [{ kind: "ending", outcome: "cancelled", yields: true }];
  const isOver = subtype === "stop_hook_summary" || subtype === "turn_duration";
  return isOver ? [{ kind: "ending", outcome: "completed", yields: true }] : [];
}

function partsOf(row: Row, log: string | undefined): Part[] {
  const { uuid, type, message, attachment } = row;
  if (attachment?.type === "queued_command") return [partOfQueued(uuid, attachment)];
  if (isCompaction(row)) return [{ kind: "compaction", id: uuid }];
  if (type === "assistant") return partsOfReply(row);
  const parts = message ? partsOfUserRow(row, message, log) : [...partsOfContext(row), ...endingsOf(row)];
  return row.isCompactSummary || attachment?.type === COMPACTED_FILE ? [...parts, { kind: "compaction" }] : parts;
}

function stored(row: Row): unknown {
  // `toolUseResult` repeats whole files, and a resume does not need it.
  if (row.message || isCompaction(row)) return { ...row, toolUseResult: undefined };
  if (row.attachment?.type === "queued_command") return row;
  const quoting: Quoting = { quotedFile: quotedFileOf(row) };
  return isContext(row.attachment) ? { ...row, ...quoting } : undefined;
}

/** With a `log`, large results are read from the files beside it. */
export function readerOf(log: string | undefined): Reader<Row> {
  return { parse: parseRow, partsOf: (row) => partsOf(row, log), stored, idOf: ({ uuid }) => uuid };
}

export const reader: Reader<Row> = readerOf(undefined);
