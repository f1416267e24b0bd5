import type { Environment } from "../../../git/base/environment";
import * as is from "../../../git/base/schema";
import type { Reply, Signal, ToolCall } from "../shared/adapter";
import { checkPayload, commandHookFields } from "../shared/payload";
import { subjectOf } from "../shared/subject";
import { filesWrittenBy } from "../shared/written-files";
import { splitPrompt } from "./editor-context";

/** Tools that never write in the worktree. Any tool not listed, those of MCP servers included, may. */
export const READING_TOOLS: readonly string[] = [
  "Read",
  "Glob",
  "Grep",
  "LS",
  "NotebookRead",
  "WebFetch",
  "WebSearch",
  "ToolSearch",
  "AskUserQuestion",
  "TodoWrite",
  "TaskCreate",
  "TaskGet",
  "TaskList",
  "TaskUpdate",
  "EnterPlanMode",
  "ExitPlanMode",
];
/** Tools that start a sub-agent. They write nothing themselves, and the sub-agent's own calls fire hooks. */
export const DELEGATING_TOOLS = new Set(["Agent", "Task"]);

const text = () => is.nullish(is.string());
/** A function, so that the schema is not built in the hooks of other agents, which load this file too. */
const payloadSchema = () =>
  is.object({
    ...commandHookFields(),
    prompt_id: text(),
    agent_id: text(),
    tool_use_id: text(),
    last_assistant_message: text(),
    model: is.optional(is.unknown()),
    error: is.optional(is.unknown()),
    duration_ms: is.optional(is.unknown()),
    tool_response: is.optional(is.unknown()),
    background_tasks: is.optional(is.unknown()),
  });
type Payload = is.Infer<ReturnType<typeof payloadSchema>>;

export function isNotice(prompt: string): boolean {
  return prompt.startsWith("<task-notification>");
}

function callOf({ tool_name, tool_use_id, tool_input, tool_response, duration_ms, agent_id }: Payload): ToolCall {
  const call = {
    id: tool_use_id ?? tool_name ?? "",
    tool: tool_name ?? undefined,
    actor: agent_id ?? undefined,
    isCommand: tool_name === "Bash",
    durationMs: typeof duration_ms === "number" ? duration_ms : undefined,
    goesOn: is.object({ backgroundTaskId: is.string() }).safeParse(tool_response).success,
  };
  if (DELEGATING_TOOLS.has(tool_name ?? "")) {
    const makesWorktree = is.object({ isolation: is.literal("worktree") }).safeParse(tool_input).success;
    return { ...call, files: [], makesWorktree };
  }
  const files = filesWrittenBy(tool_name ?? "", tool_input);
  return files ? { ...call, files } : call;
}

/** A shell does not count as still working: a development server may run for as long as the session does. */
function backgroundWork({ background_tasks }: Payload): { stillWorking: string[]; commandsAreOver: boolean } {
  const tasks = is.array(is.object({ id: text(), type: text(), status: text() })).safeParse(background_tasks).data;
  const running = tasks?.filter(({ status }) => status === "running") ?? [];
  return {
    stillWorking: running.flatMap(({ id, type }) => (id && type === "subagent" ? [id] : [])),
    commandsAreOver: tasks !== undefined && running.every(({ type }) => type === "subagent"),
  };
}

export function parseSignal(value: unknown, env: Environment): Signal | undefined {
  const payload = checkPayload(payloadSchema(), value);
  const { session_id: nativeId, cwd, transcript_path, prompt_id, prompt, last_assistant_message } = payload;
  const common = {
    nativeId,
    cwd,
    startedIn: env.CLAUDE_PROJECT_DIR,
    log: transcript_path || undefined,
    promptId: prompt_id ?? undefined,
  };
  const model = typeof payload.model === "string" ? payload.model : undefined;
  switch (payload.hook_event_name) {
    case "UserPromptSubmit":
      if (typeof prompt !== "string") throw new Error("the payload has no valid prompt");
      if (isNotice(prompt)) return { ...common, type: "notice", text: prompt };
      return { ...common, type: "prompt", text: splitPrompt(prompt).typed };
    case "PreToolUse":
    case "PostToolUse":
    case "PostToolUseFailure":
      if (READING_TOOLS.includes(payload.tool_name ?? "")) return undefined;
      return {
        ...common,
        type: payload.hook_event_name === "PreToolUse" ? "before_call" : "after_call",
        call: callOf(payload),
      };
    case "PermissionRequest": {
      const about = { tool: payload.tool_name ?? undefined, subject: subjectOf(payload.tool_input) };
      return { ...common, type: "question", question: { kind: "permission", ...about }, needsWatcher: true };
    }
    case "Stop": {
      const reply = last_assistant_message || undefined;
      return { ...common, type: "stop", outcome: "completed", reply, model, ...backgroundWork(payload) };
    }
    case "StopFailure": {
      const error = {
        code: typeof payload.error === "string" ? payload.error : "unknown",
        message: last_assistant_message ?? "",
      };
      return { ...common, type: "stop", outcome: "failed", model, error };
    }
    case "SessionEnd":
      return { ...common, type: "exit" };
    default:
      return undefined;
  }
}

export function formatReply(reply: Reply): string {
  if ("warning" in reply) return JSON.stringify({ systemMessage: reply.warning });
  if ("answer" in reply) {
    const hookSpecificOutput = { hookEventName: "UserPromptSubmit", suppressOriginalPrompt: true };
    return JSON.stringify({ decision: "block", reason: reply.answer, hookSpecificOutput });
  }
  const hookSpecificOutput =
    "deny" in reply
      ? { hookEventName: "PreToolUse", permissionDecision: "deny", permissionDecisionReason: reply.deny }
      : { hookEventName: "UserPromptSubmit", additionalContext: reply.context };
  return JSON.stringify({ hookSpecificOutput });
}
