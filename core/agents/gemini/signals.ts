import * as is from "../../../git/base/schema";
import type { Question } from "../../model/presence";
import type { Reply, Signal, ToolCall } from "../shared/adapter";
import { fieldsOf, stringOf } from "../shared/fields";
import { checkPayload, commandHookFields } from "../shared/payload";
import { subjectOf } from "../shared/subject";
import { filesWrittenBy } from "../shared/written-files";
import { newestExchange } from "./log";
import { DELEGATING_TOOL } from "./reader";
import { typedText } from "./rows";

/** Tools that never write in the worktree. Any tool not listed, those of MCP servers included, may. */
export const READING_TOOLS: readonly string[] = [
  "read_file",
  "read_many_files",
  "list_directory",
  "glob",
  "grep_search",
  "web_fetch",
  "google_web_search",
  "list_mcp_resources",
  "read_mcp_resource",
  "get_internal_docs",
  "activate_skill",
  "ask_user",
  "write_todos",
  "update_topic",
  "complete_task",
  "enter_plan_mode",
  "exit_plan_mode",
];
const SHELL_TOOL = "run_shell_command";
const NO_REPLY = "[no response text]";

function parsePayload(value: unknown) {
  const text = is.nullish(is.string());
  return checkPayload(
    is.object({
      ...commandHookFields(),
      prompt_response: text,
      notification_type: text,
      details: is.optional(is.unknown()),
      tool_response: is.optional(is.unknown()),
    }),
    value,
  );
}

function fileOf(input: unknown): string | undefined {
  return is.object({ file_path: is.string() }).safeParse(input).data?.file_path;
}

/**
 * Hooks give no id for a call, but the reply that makes it is logged before it runs. A call that is not in that reply
 * is a sub-agent's, or else was changed on its way, by another hook or by the user at the approval.
 */
function callOf(name: string, input: unknown, log: string | undefined): ToolCall {
  const logged = (log && newestExchange(log)?.toolCalls) || [];
  const [file] = filesWrittenBy(name, input) ?? [];
  const named = logged.filter((call) => call.name === name);
  const exact = named.find(({ args }) => Bun.deepEquals(args, input));
  const actor = exact ? undefined : logged.find((call) => call.name === DELEGATING_TOOL)?.id;
  const similar = actor ? [] : named.filter(({ args }) => !file || file.endsWith(fileOf(args) ?? ""));
  // Commands run side by side, so a guess among several could give two of them one id.
  const likely = file || similar.length === 1 ? similar[0] : undefined;
  const id = (exact ?? likely)?.id ?? `${name}:${Bun.hash(file ?? JSON.stringify(input ?? null)).toString(36)}`;
  if (name === DELEGATING_TOOL) return { id, tool: name, actor, files: [] };
  return { id, tool: name, actor, files: file ? [file] : undefined, isCommand: name === SHELL_TOOL };
}

/** The model asked for that with `is_background`, or the user did with a key. */
function wentToBackground(response: unknown): boolean {
  return /^(?:<untrusted_context>\n)?Command (?:moved to|is running in) background/.test(
    stringOf(fieldsOf(response).llmContent) ?? "",
  );
}

/** A notification names the type of its dialog, and not the tool. */
function questionOf(details: unknown): Question {
  const { type, toolName } = fieldsOf(details);
  if (type === "ask_user") return { kind: "answer" };
  if (type === "exit_plan_mode") return { kind: "plan" };
  const tool = type === "exec" ? SHELL_TOOL : undefined;
  return { kind: "permission", tool, subject: subjectOf(details) ?? stringOf(toolName) };
}

export function parseSignal(value: unknown): Signal | undefined {
  const payload = parsePayload(value);
  const log = payload.transcript_path || undefined;
  const common = { nativeId: payload.session_id, cwd: payload.cwd, log };
  switch (payload.hook_event_name) {
    case "BeforeAgent":
      if (typeof payload.prompt !== "string") throw new Error("the payload has no valid prompt");
      return { ...common, type: "prompt", text: typedText(payload.prompt) };
    case "BeforeTool":
    case "AfterTool": {
      const name = payload.tool_name ?? "";
      if (READING_TOOLS.includes(name)) return undefined;
      const type = payload.hook_event_name === "BeforeTool" ? "before_call" : "after_call";
      const goesOn = wentToBackground(payload.tool_response);
      return { ...common, type, call: { ...callOf(name, payload.tool_input, log), goesOn } };
    }
    case "Notification":
      if (payload.notification_type !== "ToolPermission") return undefined;
      return { ...common, type: "question", question: questionOf(payload.details), needsWatcher: true };
    case "AfterAgent": {
      const reply = payload.prompt_response === NO_REPLY ? undefined : payload.prompt_response || undefined;
      const newest = log && newestExchange(log);
      // The model's last reply is logged by now. If a prompt or a call is newest, the request after it got no answer.
      const hasFailed = newest && (newest.type === "user" || newest.toolCalls?.length);
      return { ...common, type: "stop", outcome: hasFailed ? "failed" : "completed", reply };
    }
    case "SessionEnd":
      return { ...common, type: "exit" };
    default:
      return undefined;
  }
}

export function formatReply(reply: Reply): string {
  if ("warning" in reply) return JSON.stringify({ systemMessage: reply.warning });
  if ("context" in reply)
    return JSON.stringify({ hookSpecificOutput: { hookEventName: "BeforeAgent", additionalContext: reply.context } });
  return JSON.stringify({ decision: "deny", reason: "deny" in reply ? reply.deny : reply.answer });
}
