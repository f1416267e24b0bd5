import { type Fields, fieldsOf, listOf, stringOf } from "../shared/fields";
import { type Reading, readRows } from "../shared/reader/conversation";
import { usageWithCache } from "../shared/reader/parts";
import type { CallPart, Part, Reader, ResultPart } from "../shared/reader/reader";
import { splitPrompt } from "./editor-context";
import { imagesIn } from "./images";
import { join } from "./joining";
import { keepSubAgentVersions, nativeRow } from "./native";
import { signatureOf } from "./reasoning";
import { eventOf, isInjected, parseJson, parseRow, type Row, splitMessage, textOf } from "./rows";

/** In code mode the model calls only this tool, with a script that calls the others. */
const SCRIPT_TOOL = "exec";
const SHELL_TOOLS = new Set<unknown>(["exec_command", "shell_command", "shell"]);

function commandOf(argv: readonly unknown[]): string {
  return argv.length === 3 && /^-l?c$/.test(textOf(argv[1])) ? textOf(argv[2]) : argv.map(textOf).join(" ");
}

function usageOf({ input_tokens, output_tokens, cached_input_tokens, cache_write_input_tokens }: Fields): Part {
  const usage = usageWithCache(input_tokens, output_tokens, cached_input_tokens, cache_write_input_tokens);
  return { kind: "usage", usage };
}

/** An API error fires no hook, so the row that ends a task is the only sign of one. */
function partsOfEnd({ turn_id, error }: Fields): Part[] {
  if (!error) return [{ kind: "ending", outcome: "completed", yields: true }];
  const body = textOf(fieldsOf(error).message);
  const message = stringOf(fieldsOf(fieldsOf(parseJson(body)).error).message) ?? body;
  return [
    { kind: "notice", id: `${textOf(turn_id)}:error`, text: message, status: "failed" },
    { kind: "ending", outcome: "failed", error: { code: "api_error", message }, yields: true },
  ];
}

function statusOf(output: string): ResultPart["status"] {
  if (output.startsWith("aborted")) return "interrupted";
  const hasFailed = /^(?:Script failed|apply_patch verification failed|\w+ (?:call )?blocked by)/.test(output);
  return hasFailed ? "failed" : "completed";
}

function partsOfCall(payload: Fields): Part[] {
  const { type, call_id: id, name, arguments: json, input, output } = payload;
  const builtIn = /^(?!function_|custom_tool_)(\w+)_call$/.exec(textOf(type))?.[1];
  if (builtIn) {
    const tool = { name: builtIn, input: payload.action ?? json ?? payload.revised_prompt };
    return [{ kind: "call", id: textOf(id ?? payload.id), tool, needsNoResult: true }];
  }
  if (typeof id !== "string") return [];
  if (type === "function_call" || type === "custom_tool_call") {
    const given = type === "function_call" ? parseJson(json) : input;
    const { cmd, command: argv } = fieldsOf(given);
    const command = SHELL_TOOLS.has(name) && (cmd ?? stringOf(argv) ?? commandOf(listOf(argv)));
    const tool = command ? { name: "Bash", input: { command } } : { name: textOf(name), input: given };
    return [{ kind: "call", id, tool, isScript: name === SCRIPT_TOOL }];
  }
  if (output === undefined) return [{ kind: "result", id, text: "", status: "completed", only: "model" }];
  const text = textOf(output);
  const write = (output: string) => Object.assign(payload, { output });
  return [{ kind: "result", id, text, status: statusOf(text), files: imagesIn(output), write }];
}

function partsForModel(payload: Fields): Part[] {
  const { type, role, content, summary } = payload;
  const only = "model";
  if (type === "reasoning") return [{ kind: "reasoning", id: "", text: textOf(summary) || textOf(content), only }];
  const images: Part = { kind: "context", files: "output" in payload ? [] : imagesIn(payload) };
  if (type !== "message") return [images, ...partsOfCall(payload)];
  const said = listOf(content)
    .map(fieldsOf)
    .map((block): Part => {
      const text = textOf(block.text);
      const write = (text: string) => Object.assign(block, { text });
      if (role === "user") return { kind: "prompt", id: "", text: splitPrompt(text), only, write };
      return { kind: "reply", id: "", text, only, write };
    });
  return [images, ...said];
}

/** The event for a call's end has all of the call. */
function partsOfEndedCall({ id, status }: Fields, text: string, tool: CallPart["tool"]): Part[] {
  const call = { id: textOf(id), only: "screen" } as const;
  return [
    { ...call, kind: "call", tool },
    { ...call, kind: "result", text, status: status === "completed" ? status : "failed" },
  ];
}

/** The event for a sub-agent's end does not name the call that started it, so its thread's id joins the two. */
function partsOfSubAgent(id: string, { kind, agent_thread_id, agent_path, model }: Fields): Part[] {
  const call = textOf(agent_thread_id);
  const agent = textOf(agent_path).replace(/^\/root\//, "");
  if (kind === "completed" || kind === "interrupted")
    return [{ kind: "notice", id: `${id}:end`, text: `Sub-agent ${agent} ${kind}`, subAgent: { call, state: kind } }];
  if (kind !== "started") return [];
  const subAgent = { call, agent, model: stringOf(model), state: "running" };
  return [{ kind: "call", id, only: "screen", tool: { name: "spawn_agent" }, subAgent, needsNoResult: true }];
}

function partsForScreen(item: Fields): Part[] {
  const id = textOf(item.id);
  const only = "screen";
  const write = (text: string) => {
    const block = listOf(item.content).find((block) => fieldsOf(block).text === textOf(item.content));
    Object.assign(fieldsOf(block), { text });
  };
  switch (item.type) {
    case "UserMessage":
      return [{ kind: "prompt", id, text: splitMessage(item.content), files: imagesIn(item), only, write }];
    case "AgentMessage":
      return [{ kind: "reply", id, text: textOf(item.content), only, write }];
    case "Reasoning":
      return [{ kind: "reasoning", id, text: textOf(item.summary_text) || textOf(item.raw_content), only }];
    case "CommandExecution": {
      const command = commandOf(listOf(item.command));
      if (item.source === "user_shell") return [{ kind: "shell", id, text: command }];
      return partsOfEndedCall(item, textOf(item.aggregated_output), { name: "Bash", input: { command } });
    }
    case "FileChange": {
      const tool = { name: "apply_patch", input: { changes: item.changes } };
      return partsOfEndedCall(item, textOf(item.stdout) + textOf(item.stderr), tool);
    }
    case "McpToolCall": {
      const text = textOf(fieldsOf(item.result).content) || textOf(fieldsOf(item.error).message);
      const name = `mcp__${textOf(item.server)}__${textOf(item.tool)}`;
      return partsOfEndedCall(item, text, { name, input: item.arguments });
    }
    case "SubAgentActivity":
      return partsOfSubAgent(id, item);
    default:
      return item.type === "ContextCompaction" ? [{ kind: "compaction", id }] : [];
  }
}

function partsOf(row: Row): Part[] {
  const { type, payload } = row;
  switch (eventOf(row) ?? type) {
    case "turn_context":
      return typeof payload.model === "string" ? [{ kind: "model", model: payload.model }] : [];
    case "token_usage_record":
      return [usageOf(fieldsOf(payload.usage))];
    case "response_item":
      return isInjected(payload) ? [] : [...partsForModel(payload), signatureOf(row)];
    case "compacted":
      return [{ kind: "compaction", files: imagesIn(payload.replacement_history) }, signatureOf(row)];
    case "item_completed":
      return partsForScreen(fieldsOf(payload.item));
    case "turn_aborted":
      return [{ kind: "ending", outcome: "interrupted", yields: true }];
    case "task_complete":
      return partsOfEnd(payload);
    default:
      return [];
  }
}

/** A row whose signed content held a secret has lost its payload, and does not parse. */
export const reader: Reader<Row> = { parse: parseRow, partsOf, stored: nativeRow, join };

export function readRollout(rows: readonly Row[], history: readonly Row[] = []): Reading {
  keepSubAgentVersions([...history, ...rows]);
  return readRows(reader, rows, { history });
}
