import { lstatIfPresent } from "../../../git/base/disk";
import type { Environment } from "../../../git/base/environment";
import * as is from "../../../git/base/schema";
import { isFields } from "../../../git/base/schema";
import { dirname } from "../../../git/platform/paths";
import type { Reply, Signal, ToolCall } from "../shared/adapter";
import { fieldsOf } from "../shared/fields";
import { checkPayload, commandHookFields } from "../shared/payload";
import { awaitLog, newestRow } from "../shared/recent-rows";
import { isPlainId } from "../shared/sub-agent-logs";
import { filesWrittenBy } from "../shared/written-files";
import { backgroundShell, backgroundWork } from "./calls";
import { logOf } from "./folders";
import { parseRow, type Row, rowsIn, timeOf } from "./rows";

/** Tools that never write in the worktree. Hooks get Claude Code's name for a tool, where it has one. */
export const READING_TOOLS: readonly string[] = [
  ...["Read", "Grep", "Glob", "WebFetch", "WebSearch", "AskUserQuestion", "TodoWrite"],
  ...["rg", "list_bash", "read_agent", "list_agents", "write_agent", "skill", "sql", "session_store_sql"],
  ...["report_intent", "task_complete", "exit_plan_mode", "fetch_copilot_cli_documentation"],
];
/** What comes before the typed words in plan mode. */
const PLAN_MODE = /^\[\[PLAN\]\] (?:I want to create an implementation plan\.[\s\S]*?\nMy request: )?/;
const LONGEST_FLUSH_MS = 1000;

function parsePayload(value: unknown) {
  const text = is.nullish(is.string());
  const own = { agent_id: text, parent_agent_id: text, reason: text, notification_type: text };
  const unchecked = { timestamp: is.optional(is.unknown()), tool_result: is.optional(is.unknown()) };
  // A notification has its id in camel case.
  const named = isFields(value) ? { session_id: value.sessionId, ...value } : value;
  return checkPayload(is.object({ ...commandHookFields(), ...own, ...unchecked }), named);
}

type Payload = ReturnType<typeof parsePayload>;

/** Copilot CLI logs the start of each hook, but writes its rows only once it has been quiet for 100 ms. */
function awaitRows(log: string, { timestamp }: Payload): void {
  const firedAt = Date.parse(String(timestamp));
  if (!firedAt || !lstatIfPresent(dirname(log))) return;
  awaitLog(log, LONGEST_FLUSH_MS, () => (timeOf(newestRow(log, parseRow)) ?? 0) >= firedAt);
}

/** Hooks give no id for a call, so it is found in the log by its input. */
function callOf({ tool_name, tool_input: input, tool_result, agent_id }: Payload, log: string): ToolCall {
  const actor = agent_id ?? undefined;
  const isStart = ({ type, data, agentId }: Row) =>
    type === "tool.execution_start" && agentId === actor && Bun.deepEquals(data.arguments, input);
  const start = newestRow(log, (value) => [parseRow(value)].find((row) => row && isStart(row)));
  const id = String(start?.data.toolCallId ?? `${tool_name}-${Bun.hash(JSON.stringify(input ?? null)).toString(36)}`);
  const call = { id, tool: String(start?.data.toolName ?? tool_name), actor };
  // The hooks of a sub-agent's own sub-agents do not name the conversation, so the call that starts one covers them.
  if (tool_name === "Agent") return { ...call, files: actor ? undefined : [] };
  const isCommand = tool_name === "Bash";
  const goesOn = isCommand && backgroundShell(fieldsOf(tool_result).text_result_for_llm) !== undefined;
  const isPatch = tool_name === "Edit" && (typeof input === "string" || call.tool === "apply_patch");
  return { ...call, isCommand, goesOn, files: filesWrittenBy(isPatch ? "apply_patch" : (tool_name ?? ""), input) };
}

export function parseSignal(value: unknown, env: Environment): Signal | undefined {
  // Claude Code's hook for questions gets this before every call, asked about or not.
  if (fieldsOf(value).hookName === "permissionRequest") return undefined;
  const payload = parsePayload(value);
  const { hook_event_name: event, prompt, tool_name } = payload;
  const nativeId = payload.parent_agent_id ?? payload.session_id;
  if (!isPlainId(nativeId)) throw new Error("the payload has no valid session_id");
  const log = logOf(nativeId, env);
  const common = { nativeId, cwd: payload.cwd, log };
  if (event === "PreToolUse" || event === "PostToolUse" || event === "PostToolUseFailure") {
    if (!tool_name || READING_TOOLS.includes(tool_name)) return undefined;
    if (event === "PreToolUse") awaitRows(log, payload);
    return { ...common, type: event === "PreToolUse" ? "before_call" : "after_call", call: callOf(payload, log) };
  }
  if (payload.notification_type === "permission_prompt")
    return { ...common, type: "question", question: { kind: "permission" }, needsWatcher: true };
  if (payload.agent_id) return undefined;
  switch (event) {
    case "UserPromptSubmit":
      if (typeof prompt !== "string") throw new Error("the payload has no valid prompt");
      return {
        ...common,
        type: prompt.startsWith("<system_notification>") ? "notice" : "prompt",
        text: prompt.replace(PLAN_MODE, ""),
      };
    case "Stop":
      awaitRows(log, payload);
      return { ...common, type: "stop", outcome: "completed", ...backgroundWork(rowsIn(log, undefined)) };
    case "SessionEnd":
      if (payload.reason === "error") awaitRows(log, payload);
      return { ...common, type: "exit" };
    default:
      return undefined;
  }
}

export function formatReply(reply: Reply): string {
  if ("answer" in reply) return JSON.stringify({ decision: "block", reason: reply.answer });
  if ("deny" in reply) return JSON.stringify({ permissionDecision: "deny", permissionDecisionReason: reply.deny });
  if ("context" in reply) return JSON.stringify({ additionalContext: reply.context });
  // It shows a line of progress, and passes over a `systemMessage`.
  return `${JSON.stringify({ type: "progress", message: reply.warning })}\n`;
}
