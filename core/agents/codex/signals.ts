import * as is from "../../../git/base/schema";
import type { Reply, Signal, ToolCall } from "../shared/adapter";
import { fieldsOf, stringOf } from "../shared/fields";
import { checkPayload, commandHookFields } from "../shared/payload";
import { subjectOf } from "../shared/subject";
import { filesWrittenBy } from "../shared/written-files";
import { hasEnded } from "./log";
import { splitMessage } from "./rows";

/** In characters. Codex cuts context over 10,000 bytes, unless the hook's entry allows more, as ours does. */
export const CONTEXT_LIMIT = 64_000;

/** Not an event of Codex's: `finishRewind` reports with it. */
export const REWIND_EVENT = "MendcodeRewind";

/** Tools that write nothing in the worktree. A sub-agent's own calls fire hooks. Any other tool may write anywhere. */
const HARMLESS_TOOLS = new Set([
  "view_image",
  "update_plan",
  "request_user_input",
  "tool_search",
  "web_search",
  "spawn_agent",
  "wait_agent",
  "close_agent",
  "resume_agent",
  "interrupt_agent",
  "list_agents",
  "send_message",
  "send_input",
  "followup_task",
]);

function parsePayload(value: unknown) {
  const text = is.nullish(is.string());
  return checkPayload(
    is.object({
      ...commandHookFields(),
      turn_id: text,
      model: text,
      agent_id: text,
      tool_use_id: text,
      last_assistant_message: text,
      dropped: is.optional(is.array(is.string())),
      failure: text,
    }),
    value,
  );
}

function callOf({ tool_name, tool_use_id, tool_input, agent_id }: ReturnType<typeof parsePayload>): ToolCall {
  const call = { id: tool_use_id ?? tool_name ?? "", tool: tool_name ?? undefined, actor: agent_id ?? undefined };
  if (tool_name === "Bash") return { ...call, isCommand: true };
  const files = filesWrittenBy(tool_name ?? "", tool_input);
  return files ? { ...call, files } : call;
}

export function parseSignal(value: unknown): Signal | undefined {
  const payload = parsePayload(value);
  const { hook_event_name: event, session_id: nativeId, cwd, agent_id, prompt } = payload;
  const log = payload.transcript_path || undefined;
  // A sub-agent's events name its own log and turn, which are not the session's.
  const common = agent_id ? { nativeId, cwd } : { nativeId, cwd, log, promptId: payload.turn_id ?? undefined };
  const model = payload.model ?? undefined;
  if (event === "PreToolUse" || event === "PostToolUse") {
    // Codex puts a tool's namespace right before its name, as in `collaborationspawn_agent`.
    if (HARMLESS_TOOLS.has(payload.tool_name?.replace(/^collaboration/, "") ?? "")) return undefined;
    return { ...common, type: event === "PreToolUse" ? "before_call" : "after_call", call: callOf(payload) };
  }
  if (event === "PermissionRequest") {
    // Such a question comes after the call has run once.
    const isRetry = stringOf(fieldsOf(payload.tool_input).description)?.includes("retry without sandbox");
    const { tool, files } = callOf(payload);
    const subject = files?.join(", ") ?? subjectOf(payload.tool_input);
    return { ...common, type: "question", question: { kind: "permission", tool, subject }, needsWatcher: !isRetry };
  }
  // Unlike a sub-agent's other events, this one names the parent's log. It ends only work that went on after the
  // parent's turn, never that turn itself.
  if (event === "SubagentStop")
    return log && hasEnded(log, undefined) ? { ...common, log, type: "stop", outcome: "completed" } : undefined;
  if (agent_id) return undefined;
  switch (event) {
    case "UserPromptSubmit":
      if (typeof prompt !== "string") throw new Error("the payload has no valid prompt");
      return { ...common, type: "prompt", text: splitMessage(prompt).typed };
    case "Stop":
      return {
        ...common,
        type: "stop",
        outcome: "completed",
        model,
        reply: payload.last_assistant_message || undefined,
      };
    case "Interrupt":
      return { ...common, type: "stop", outcome: "interrupted", model };
    case "SessionEnd":
      // Forking or reverting a thread also fires this event, even during a turn, so it is ignored while one runs. A
      // turn that a real exit cuts short is closed once Codex's process is gone.
      return !log || hasEnded(log, undefined) ? { ...common, type: "exit" } : undefined;
    case REWIND_EVENT:
      if (!payload.dropped) throw new Error(`the conversation was not rewound: ${payload.failure}`);
      return { ...common, type: "rewound", dropped: payload.dropped };
    default:
      return undefined;
  }
}

export function formatReply(reply: Reply): string {
  if ("warning" in reply) return JSON.stringify({ systemMessage: reply.warning });
  if ("answer" in reply) return JSON.stringify({ decision: "block", reason: reply.answer });
  const hookSpecificOutput =
    "deny" in reply
      ? { hookEventName: "PreToolUse", permissionDecision: "deny", permissionDecisionReason: reply.deny }
      : { hookEventName: "UserPromptSubmit", additionalContext: reply.context };
  return JSON.stringify({ hookSpecificOutput });
}
