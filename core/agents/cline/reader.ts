import { isFields } from "../../../git/base/schema";
import type { SubAgent } from "../../model/transcript";
import { countOf, type Fields, fieldsOf, stringOf } from "../shared/fields";
import { drop, fileIn, partsOfBlocks, usageWithCache, withText } from "../shared/reader/parts";
import type { LogReader, Part, RowFile } from "../shared/reader/reader";
import { type Block, COMPACTION, checkRow, isOurs, isTyped, type Row, splitPrompt, TEAM_NEWS, textOf } from "./rows";
import { subAgentReader } from "./sub-agent-logs";

/** Without its screen, Cline ends a turn with this call, whose input has the answer. */
const SUBMIT = "submit_and_exit";
const BRIEFING = '<hook_context source="RunStart">';

/** An image may be a block of a prompt, or lie inside the entry for one file of a call's result. */
function imagesIn(value: unknown): RowFile[] {
  if (Array.isArray(value)) return value.flatMap(imagesIn);
  if (!isFields(value)) return [];
  if (value.type !== "image") return [value.result, value.content, value.message].flatMap(imagesIn);
  const lost = { type: "text", text: "[image no longer stored]", data: undefined, mediaType: undefined };
  return fileIn(value, "data", stringOf(value.mediaType) ?? "", () => Object.assign(value, lost));
}

/** Cline's tools report one entry for each command or file. A lone entry is logged as its JSON. */
function entriesOf(content: unknown): Fields[] {
  if (typeof content !== "string") return [content].flat().map(fieldsOf);
  const entry = fieldsOf(content.startsWith("{") ? Bun.JSONL.parseChunk(content).values[0] : undefined);
  const isClines = "success" in entry || Object.keys(entry).join() === "error" || "finishReason" in entry;
  return [isClines ? entry : { text: content }];
}

function outputOf({ text, result, error }: Fields): string {
  const output = Array.isArray(result) ? result.map(fieldsOf).map(outputOf).join("") : stringOf(result);
  return output || stringOf(error) || stringOf(text) || "";
}

export function outputIn(content: unknown): { text: string; hasFailed: boolean } {
  const entries = entriesOf(content);
  return { text: entries.map(outputOf).join("\n"), hasFailed: entries.some(({ success }) => success === false) };
}

function partsOfResult(row: Row, block: Block): Part[] {
  const output = outputIn(block.content);
  const hasFailed = block.is_error === true || output.hasFailed;
  const result: Part = {
    kind: "result",
    id: block.tool_use_id ?? row.id,
    text: output.text,
    status: hasFailed ? "failed" : "completed",
    files: imagesIn(block.content),
    write: (text) => Object.assign(block, { content: text }),
    remove: () => drop(row.content, block),
  };
  return block.name === SUBMIT && !hasFailed ? [result, { kind: "ending", outcome: "completed" }] : [result];
}

function partsOfUser(row: Row): Part[] {
  const { id, content } = row;
  const results = content.filter(({ type }) => type === "tool_result");
  if (results.length > 0) return results.flatMap((block) => partsOfResult(row, block));
  const text = textOf(row);
  const { userRunSpan } = fieldsOf(row.metadata);
  if (text.startsWith(BRIEFING) && !text.includes("\n<hook_context ")) return [{ kind: "briefing" }];
  if (userRunSpan === 0 && !isTyped(text)) return [{ kind: "context" }];
  const prompt = splitPrompt(text);
  if (prompt.typed.startsWith(TEAM_NEWS)) return [{ kind: "notice", id, text: prompt.typed }];
  const write = (whole: string) => Object.assign(row, { content: withText(content, whole) });
  const joinsTurn = userRunSpan === 0;
  return [
    { kind: "prompt", id, promptId: id, text: prompt, joinsTurn, files: imagesIn(content), write },
    { kind: "ending" },
  ];
}

function subAgentOf(call: string, { name, input }: { name: string; input?: unknown }): SubAgent | undefined {
  if (name === "spawn_agent" || name === "ux_verifier") return { call };
  const teammate = stringOf(fieldsOf(input).agentId);
  return name === "team_run_task" ? { call, nativeId: teammate, agent: teammate } : undefined;
}

function partsOfReply({ id, content, metrics, modelInfo }: Row): Part[] {
  const parts = partsOfBlocks(content, (position) => `${id}:${position}`);
  const calls = parts.filter((part) => part.kind === "call");
  for (const call of calls) {
    call.subAgent = subAgentOf(call.id, call.tool);
    const summary = call.tool.name === SUBMIT && stringOf(fieldsOf(call.tool.input).summary);
    if (summary) parts.push({ kind: "reply", id: `${call.id}:summary`, text: summary, only: "screen", remove() {} });
  }
  const model = stringOf(fieldsOf(modelInfo).id);
  if (model) parts.push({ kind: "model", model });
  const { inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens, cost } = fieldsOf(metrics);
  const usage = usageWithCache(inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens);
  const dropSignatures = () => {
    for (const block of content) block.signature = undefined;
  };
  return [
    ...parts,
    { kind: "usage", usage, cost: countOf(cost) },
    { kind: "signature", remove: dropSignatures },
    { kind: "ending", outcome: calls.length === 0 ? "completed" : undefined },
  ];
}

/** Such a message, as an API's error is, never reaches the model. */
const isForScreen = ({ metadata }: Row) => fieldsOf(metadata).displayOnly === true;

function partsOf(row: Row): Part[] {
  const { id, role, content, metadata } = row;
  if (role === COMPACTION) return [{ kind: "compaction", id, files: imagesIn(content) }];
  if (fieldsOf(metadata).displayRole === "error") {
    const message = textOf(row);
    return [
      { kind: "notice", id, text: message, status: "failed" },
      { kind: "ending", outcome: "failed", error: { code: "api_error", message } },
    ];
  }
  if (isForScreen(row) || isOurs(row)) return [];
  return role === "user" ? partsOfUser(row) : partsOfReply(row);
}

export const reader: LogReader<Row> = {
  parse: (value) => checkRow(value).data,
  partsOf,
  stored: (row) => (isForScreen(row) || isOurs(row) ? undefined : row),
  idOf: ({ id }) => id,
  timeOf: ({ ts }) => ts,
  subAgentsOf: (log) => subAgentReader(reader, log),
};
