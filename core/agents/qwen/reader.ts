import type { SubAgent } from "../../model/transcript";
import { countOf, type Fields, fieldsOf, listOf, stringOf } from "../shared/fields";
import { drop, fileIn, replace, usageWithCache } from "../shared/reader/parts";
import type { LogReader, Part, RowFile } from "../shared/reader/reader";
import { type Block, eventOf, isPrompt, parseRow, promptOfEvent, type Row, splitPrompt } from "./rows";
import { subAgentReader } from "./sub-agents";

export const DELEGATING_TOOL = "agent";
/** What hooks add to a prompt comes as a block of its own. */
const HOOK_CONTEXT = "<qwen:user-prompt-submit-context>";

const isHookContext = ({ text }: Block) => text?.startsWith(HOOK_CONTEXT) === true;

/** A tool's result has its images in blocks of its own. */
function filesIn(blocks: unknown[]): RowFile[] {
  return blocks.flatMap((block) => {
    const { inlineData, functionResponse } = fieldsOf(block);
    const file = fieldsOf(inlineData);
    const whenLost = () => replace(blocks, block, { text: "[file no longer stored]" });
    const inResult = filesIn(listOf(fieldsOf(functionResponse).parts));
    return [...fileIn(file, "data", stringOf(file.mimeType) ?? "", whenLost), ...inResult];
  });
}

function briefingsIn(blocks: Block[]): Part[] {
  return blocks.filter(isHookContext).map((block) => ({ kind: "briefing", remove: () => drop(blocks, block) }));
}

/** Gemini's API signs blocks that are no reasoning too. */
function signatureOf(blocks: Block[]): Part {
  const remove = () => {
    for (const block of blocks.filter(({ thought }) => thought)) drop(blocks, block);
    for (const block of blocks) block.thoughtSignature = undefined;
  };
  return { kind: "signature", remove };
}

/** The total is the one figure that holds thinking exactly once, whichever API has answered. */
function usageOf(prompt: unknown, cached: unknown, output: unknown, total: unknown): Part {
  const usage = usageWithCache(prompt, Math.max(countOf(output), countOf(total) - countOf(prompt)), cached);
  return { kind: "usage", usage };
}

function subAgentOfNotice(notice: string): SubAgent | undefined {
  const field = (name: string) => new RegExp(`^<${name}>([^]*?)</${name}>$`, "m").exec(notice)?.[1];
  const call = field("tool-use-id");
  return call ? { call, nativeId: field("task-id"), state: field("status"), result: field("result") } : undefined;
}

function partsOfPrompt(row: Row, blocks: Block[]): Part[] {
  const { uuid: id, subtype } = row;
  const texts = blocks.filter((block) => block.text !== undefined && !isHookContext(block));
  const whole = texts.map(({ text }) => text).join("");
  const files = filesIn(blocks);
  if (!isPrompt(row) && subtype !== "mid_turn_user_message")
    return [{ kind: "notice", id, text: whole, files, subAgent: subAgentOfNotice(whole) }];
  const write = (text: string) => {
    for (const block of texts) drop(blocks, block);
    blocks.unshift({ text });
  };
  const text = splitPrompt(whole);
  return [{ kind: "prompt", id, promptId: id, joinsTurn: !isPrompt(row), text, files, write }, ...briefingsIn(blocks)];
}

function partOfReply(block: Block, id: string, remove: () => void): Part[] {
  const { text, thought, functionCall } = block;
  if (functionCall) {
    const { id: call = id, name = "", args } = functionCall;
    const agent = stringOf(fieldsOf(args).subagent_type) ?? "general-purpose";
    const subAgent = name === DELEGATING_TOOL ? { call, agent } : undefined;
    return [{ kind: "call", id: call, tool: { name, input: args }, subAgent, remove }];
  }
  if (thought) return [{ kind: "reasoning", id, text: text ?? "", remove }];
  const write = (text: string) => Object.assign(block, { text, thoughtSignature: undefined });
  return text === undefined ? [] : [{ kind: "reply", id, text, write, remove }];
}

/**
 * A reply that Esc has cut short looks like a whole one, but has no `api_response` before it. Nor has one in a rebuilt
 * log, whose rows lack the `version`.
 */
function endingAt({ version }: Row, blocks: Block[]): Part {
  if (blocks.some(({ functionCall }) => functionCall)) return { kind: "ending" };
  return { kind: "ending", outcome: version === undefined ? "completed" : "interrupted", yields: true };
}

function partsOfReply(row: Row, blocks: Block[]): Part[] {
  const { promptTokenCount, cachedContentTokenCount, candidatesTokenCount, totalTokenCount } = fieldsOf(
    row.usageMetadata,
  );
  const parts = blocks.flatMap((block, at) => partOfReply(block, `${row.uuid}:${at}`, () => drop(blocks, block)));
  if (row.model) parts.push({ kind: "model", model: row.model });
  const usage = usageOf(promptTokenCount, cachedContentTokenCount, candidatesTokenCount, totalTokenCount);
  return [...parts, usage, signatureOf(blocks), endingAt(row, blocks)];
}

function partsOfResult({ uuid, toolCallResult }: Row, blocks: Block[]): Part[] {
  const { status, resultDisplay } = fieldsOf(toolCallResult);
  const display = fieldsOf(resultDisplay);
  const results = blocks.flatMap(({ functionResponse: result }): Part[] => {
    if (!result) return [];
    const { id = uuid } = result;
    const { output, error } = fieldsOf(result.response);
    const ofSubAgent = { call: id, state: stringOf(display.status), result: stringOf(display.result) };
    return [
      {
        kind: "result",
        id,
        text: stringOf(error) ?? stringOf(output) ?? "",
        status: status === "cancelled" ? status : error === undefined ? "completed" : "failed",
        subAgent: display.type === "task_execution" ? ofSubAgent : undefined,
        files: filesIn(blocks),
        write: (text) => Object.assign(result, { response: error === undefined ? { output: text } : { error: text } }),
      },
    ];
  });
  return [...results, { kind: "ending", outcome: status === "cancelled" ? "interrupted" : undefined }];
}

/** A compaction has the whole history that it leaves, which may hold earlier messages as they were. */
function partsOfCompaction(id: string, history: Block[][]): Part[] {
  const inside = history.flatMap((blocks) => [...briefingsIn(blocks), signatureOf(blocks)]);
  return [{ kind: "compaction", id, files: history.flatMap(filesIn) }, ...inside];
}

function partsOfEvent(event: Fields): Part[] {
  const isResponse = event["event.name"] === "qwen-code.api_response";
  // No other row has the tokens of a summary.
  if (isResponse && stringOf(event.prompt_id)?.startsWith("compress-")) {
    const { input_token_count, cached_content_token_count, output_token_count, total_token_count } = event;
    return [usageOf(input_token_count, cached_content_token_count, output_token_count, total_token_count)];
  }
  if (!promptOfEvent(event)) return [];
  if (isResponse) return [{ kind: "ending", outcome: "completed" }];
  if (event["event.name"] !== "qwen-code.api_error") return [];
  const error = { code: "api_error", message: stringOf(event.error_message) ?? stringOf(event.error) ?? "" };
  return [{ kind: "ending", outcome: "failed", error }];
}

function partsOf(row: Row): Part[] {
  const blocks = row.message?.parts ?? [];
  if (row.type === "user") return [...partsOfPrompt(row, blocks), { kind: "ending" }];
  if (row.type === "assistant") return partsOfReply(row, blocks);
  if (row.type === "tool_result") return partsOfResult(row, blocks);
  const history = row.systemPayload?.compressedHistory?.map(({ parts }) => parts);
  return history ? partsOfCompaction(row.uuid, history) : partsOfEvent(eventOf(row));
}

/** What is only for the screen stays out: it repeats a prompt and its briefing, or has a changed file's whole content. */
function stored(row: Row): Fields | undefined {
  const { uuid, type, subtype, provenance, timestamp, model, message, usageMetadata, systemPayload } = row;
  const kept = { uuid, type, subtype, provenance, timestamp };
  if (systemPayload?.compressedHistory) return { ...kept, systemPayload };
  const { callId, status } = fieldsOf(row.toolCallResult);
  const toolCallResult = row.toolCallResult === undefined ? undefined : { callId, status };
  return message && { ...kept, model, message, usageMetadata, toolCallResult };
}

export const reader: LogReader<Row> = {
  parse: parseRow,
  partsOf,
  stored,
  idOf: ({ uuid }) => uuid,
  parentOf: ({ parentUuid }) => parentUuid,
  timeOf: ({ timestamp }) => timestamp,
  subAgentsOf: (log) => subAgentReader(reader, log),
};
