/** Claude Code's hook events, payloads and replies, which Qwen Code has taken over. */
import * as is from "../../../git/base/schema";
import type { Reply, Signal, ToolCall } from "./adapter";
import { checkPayload, commandHookFields } from "./payload";
import { subjectOf } from "./subject";
import { filesWrittenBy } from "./written-files";

const text = () => is.nullish(is.string());
/** A function, so that the schema is not built in the hooks of other agents, which load this file too. */
const payloadSchema = () =>
  is.object({
    ...commandHookFields(),
    prompt_id: text(),
    agent_id: text(),
    permission_mode: text(),
    tool_use_id: text(),
    /** The model's id for the call, where `tool_use_id` is another. */
    tool_call_id: text(),
    last_assistant_message: text(),
    model: is.optional(is.unknown()),
    error: is.optional(is.unknown()),
    duration_ms: is.optional(is.unknown()),
    tool_response: is.optional(is.unknown()),
    background_tasks: is.optional(is.unknown()),
  });
export type Payload = is.Infer<ReturnType<typeof payloadSchema>>;

/** The fields that every signal has. */
export type Origin = Pick<Signal, "nativeId" | "cwd" | "startedIn" | "log" | "promptId">;

export interface BackgroundTask {
  id?: string | null;
  type?: string | null;
}

/** What differs between the agents that send these events. */
export interface Dialect {
  /** Tools that never write in the worktree. Any tool not listed, those of MCP servers included, may. */
  readingTools: readonly string[];
  /** Tools that start a sub-agent. They write nothing themselves, and the sub-agent's own calls fire hooks. */
  delegatingTools: ReadonlySet<string>;
  shellTool: string;
  /** `PreToolUse` comes before the question of permission, so that nothing signals the call's start. */
  announcesBeforeAsking: boolean;
  promptOf(text: string): { type: "prompt" | "notice"; text: string };
  /** Whether a call's `tool_response` says that its command goes on in the background. */
  goesOn(response: unknown): boolean;
  /** `running` is undefined if the payload lists no tasks. */
  backgroundWork(running: BackgroundTask[] | undefined): { stillWorking: string[]; commandsAreOver: boolean };
}

export function parsePayload(value: unknown): Payload {
  return checkPayload(payloadSchema(), value);
}

export function originOf({ session_id, cwd, transcript_path }: Payload, startedIn: string | undefined): Origin {
  return { nativeId: session_id, cwd, startedIn, log: transcript_path || undefined };
}

function callOf(payload: Payload, dialect: Dialect): ToolCall {
  const { tool_name, tool_call_id, tool_use_id, tool_input, tool_response, duration_ms, agent_id } = payload;
  const call = {
    id: tool_call_id ?? tool_use_id ?? tool_name ?? "",
    tool: tool_name ?? undefined,
    actor: agent_id ?? undefined,
    isCommand: tool_name === dialect.shellTool,
    durationMs: typeof duration_ms === "number" ? duration_ms : undefined,
    goesOn: dialect.goesOn(tool_response),
  };
  if (dialect.delegatingTools.has(tool_name ?? "")) {
    const makesWorktree = is.object({ isolation: is.literal("worktree") }).safeParse(tool_input).success;
    return { ...call, files: [], makesWorktree };
  }
  const files = filesWrittenBy(tool_name ?? "", tool_input);
  return files ? { ...call, files } : call;
}

function runningTasks({ background_tasks }: Payload): BackgroundTask[] | undefined {
  const tasks = is.array(is.object({ id: text(), type: text(), status: text() })).safeParse(background_tasks).data;
  return tasks?.filter(({ status }) => status === "running");
}

export function signalOf(payload: Payload, origin: Origin, dialect: Dialect): Signal | undefined {
  const { prompt, last_assistant_message } = payload;
  const model = typeof payload.model === "string" ? payload.model : undefined;
  switch (payload.hook_event_name) {
    case "UserPromptSubmit":
      if (typeof prompt !== "string") throw new Error("the payload has no valid prompt");
      return { ...origin, ...dialect.promptOf(prompt), permissionMode: payload.permission_mode ?? undefined };
    case "PreToolUse":
    case "PostToolUse":
    case "PostToolUseFailure":
      if (dialect.readingTools.includes(payload.tool_name ?? "")) return undefined;
      return {
        ...origin,
        type: payload.hook_event_name === "PreToolUse" ? "before_call" : "after_call",
        call: callOf(payload, dialect),
      };
    case "PermissionRequest": {
      const about = { tool: payload.tool_name ?? undefined, subject: subjectOf(payload.tool_input) };
      const needsWatcher = dialect.announcesBeforeAsking;
      return { ...origin, type: "question", question: { kind: "permission", ...about }, needsWatcher };
    }
    case "Stop": {
      const reply = last_assistant_message || undefined;
      const background = dialect.backgroundWork(runningTasks(payload));
      return { ...origin, type: "stop", outcome: "completed", reply, model, ...background };
    }
    case "StopFailure": {
      const error = {
        code: typeof payload.error === "string" ? payload.error : "unknown",
        message: last_assistant_message ?? "",
      };
      return { ...origin, type: "stop", outcome: "failed", model, error };
    }
    case "SessionEnd":
      return { ...origin, type: "exit" };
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
