import { isFields } from "../../../git/base/schema";
import { countOf, type Fields, fieldsOf, listOf, stringOf } from "../shared/fields";
import { drop, fileIn, usageWithCache } from "../shared/reader/parts";
import type { LogReader, Part, RowFile } from "../shared/reader/reader";
import { unwrapped } from "../shared/typed-text";
import { assetsOf, isAgentsOwn, opensTurn, parseRow, promptIdOf, type Row } from "./rows";

/** The rows that decide what the model is sent. */
const RESUMED =
  /^(?:user\.message|assistant\.message|tool\.(?:execution_complete|user_requested)|system\.notification|abort|skill\..*|tool_search\.activated|session\.(?:compaction_complete|context_cleared|mode_notice_delivered))$/;
const REASONING_FIELDS = ["reasoningText", "reasoningOpaque", "reasoningBlocks", "encryptedContent"];
/** Copilot CLI puts what hooks tell the model after the prompt, in one such block. */
const BRIEFING = /\n\n<system_reminder>\n(?:(?!<\/system_reminder>)[\s\S])*?<mendcode-[\s\S]*<\/system_reminder>/;
const CLEAN_EXIT = /\n?<shellId: \S+ completed with exit code 0>$/;

function filesOf(row: Row): RowFile[] {
  return assetsOf(row).flatMap((asset) =>
    fileIn(asset, "data", stringOf(asset.mimeType) ?? "", () =>
      drop(listOf(row.data.attachments ?? fieldsOf(row.data.result).binaryResultsForLlm), asset),
    ),
  );
}

/** `content` is what was typed, and `transformedContent` holds it as the model gets it. */
function partsOfPrompt(row: Row): Part[] {
  const { id, data } = row;
  const typed = stringOf(data.content) ?? "";
  if (isAgentsOwn(data) && !row.agentId) return [{ kind: "notice", id, text: typed }];
  const sent = () => stringOf(data.transformedContent) ?? "";
  const afterTyped = () => sent().indexOf(typed, sent().indexOf("\n")) + typed.length;
  const write = (text: string) => {
    const start = sent().indexOf(typed, sent().indexOf("\n"));
    const rewritten = start < 0 ? undefined : sent().slice(0, start) + text + sent().slice(afterTyped());
    Object.assign(data, { content: text, transformedContent: rewritten });
  };
  const parts: Part[] = [
    {
      kind: "prompt",
      id,
      text: unwrapped(typed),
      promptId: promptIdOf(row),
      joinsTurn: !opensTurn(row),
      files: filesOf(row),
      write,
    },
  ];
  if (!BRIEFING.test(sent().slice(afterTyped()))) return parts;
  const remove = () => {
    data.transformedContent = sent().slice(0, afterTyped()) + sent().slice(afterTyped()).replace(BRIEFING, "");
  };
  return [...parts, { kind: "briefing", remove }];
}

function partOfCall(requests: unknown[], request: Fields): Part {
  const id = stringOf(request.toolCallId) ?? "";
  const tool = { name: stringOf(request.name) ?? "", input: request.arguments };
  const subAgent = tool.name === "task" ? { call: id, agent: stringOf(fieldsOf(tool.input).agent_type) } : undefined;
  return { kind: "call", id, tool, subAgent, remove: () => drop(requests, request) };
}

function partsOfReply({ id, data }: Row): Part[] {
  const parts: Part[] = [];
  if (REASONING_FIELDS.some((field) => data[field])) {
    const remove = () => {
      for (const field of REASONING_FIELDS) delete data[field];
    };
    parts.push({ kind: "reasoning", id: `${id}:reasoning`, text: stringOf(data.reasoningText) ?? "", remove });
  }
  const text = stringOf(data.content);
  const write = (content: string) => Object.assign(data, { content });
  if (text) parts.push({ kind: "reply", id, text, write, remove: () => write("") });
  const requests = listOf(data.toolRequests);
  parts.push(...requests.filter(isFields).map((request) => partOfCall(requests, request)));
  if (typeof data.model === "string") parts.push({ kind: "model", model: data.model });
  return [...parts, { kind: "ending", outcome: requests.length === 0 ? "completed" : undefined }];
}

function partOfResult(row: Row): Part {
  const { toolCallId, success, result, error, shellExecution, isUserRequested } = row.data;
  if (isUserRequested) return { kind: "context" };
  const hasFailed = !success || countOf(fieldsOf(shellExecution).exitCode) !== 0;
  const [holder, field] = success ? [fieldsOf(result), "content"] : [fieldsOf(error), "message"];
  return {
    kind: "result",
    id: stringOf(toolCallId) ?? "",
    text: stringOf(holder[field])?.replace(CLEAN_EXIT, "") ?? "",
    status: hasFailed ? "failed" : "completed",
    files: filesOf(row),
    write: (text) => Object.assign(holder, { [field]: text }),
  };
}

/** `inputTokens` includes those of the cache. */
function partOfUsage(counts: unknown): Part {
  const { inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens } = fieldsOf(counts);
  return { kind: "usage", usage: usageWithCache(inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens) };
}

function partsOf(row: Row): Part[] {
  const { id, data } = row;
  switch (row.type) {
    case "user.message":
      return [...partsOfPrompt(row), { kind: "ending" }];
    case "assistant.message":
      return partsOfReply(row);
    case "tool.execution_complete":
      return [partOfResult(row)];
    case "tool.user_requested":
      return [{ kind: "shell", id, text: stringOf(fieldsOf(data.arguments).command) ?? "" }];
    case "system.notification":
      return [
        { kind: "notice", id, text: stringOf(data.content)?.replace(/\s*<\/?system_notification>\s*/g, "") ?? "" },
      ];
    case "session.usage_record":
      return [partOfUsage(data.usage)];
    case "session.compaction_complete":
      return data.success ? [{ kind: "compaction", id }, partOfUsage(data.compactionTokensUsed)] : [];
    case "abort":
      return [{ kind: "ending", outcome: "interrupted", yields: true }];
    case "session.error": {
      const message = stringOf(data.message) ?? "";
      const notice: Part = { kind: "notice", id, text: message, status: "failed" };
      return [notice, { kind: "ending", outcome: "failed", error: { code: "api_error", message }, yields: true }];
    }
    default:
      return [];
  }
}

/** A result's details repeat its diff for the screen. */
function stored(row: Row): Row | undefined {
  if (!RESUMED.test(row.type)) return undefined;
  const result = isFields(row.data.result) ? { ...row.data.result, detailedContent: undefined } : undefined;
  return { ...row, data: { ...row.data, result, toolTelemetry: undefined } };
}

/** Earlier versions marked a sub-agent's row only by the call that had started it. */
function parseMainRow(value: unknown): Row | undefined {
  const row = parseRow(value);
  return row?.agentId || row?.data.parentToolCallId ? undefined : row;
}

export const reader: LogReader<Row> = {
  parse: parseMainRow,
  partsOf,
  stored,
  idOf: ({ id }) => id,
  timeOf: ({ timestamp }) => timestamp,
};
