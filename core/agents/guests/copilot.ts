import type { Guest, Reply } from "../shared/adapter";
import { parsePlainHook } from "../shared/plain-hooks";

/** It gives its tools Claude Code's names, and keeps their own inputs. */
const TOOLS = {
  reading: ["Read", "Grep", "Glob", "WebFetch", "WebSearch", "AskUserQuestion", "TodoWrite", "Agent", "Task"],
  editing: ["Edit", "Write"],
  pathFields: ["path", "file_path"],
  shell: "Bash",
};

function formatReply(reply: Reply): string {
  if ("answer" in reply) return JSON.stringify({ decision: "block", reason: reply.answer });
  if ("deny" in reply) return JSON.stringify({ permissionDecision: "deny", permissionDecisionReason: reply.deny });
  return JSON.stringify("context" in reply ? { additionalContext: reply.context } : { systemMessage: reply.warning });
}

export const copilot: Guest = {
  name: "copilot",
  title: "Copilot CLI",
  recognises: (_, env) => Boolean(env.COPILOT_CLI),
  parseSignal: (payload) => parsePlainHook(payload, TOOLS),
  formatReply,
  contextLimit: 10_000,
};
