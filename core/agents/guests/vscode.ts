/** VS Code's own agent, as its documentation describes it. It has not been run. */
import type { Guest, Reply } from "../shared/adapter";
import { fieldsOf } from "../shared/fields";
import { parsePlainHook } from "../shared/plain-hooks";

const TOOLS = {
  reading: ["read_file", "list_dir", "file_search", "grep_search", "semantic_search", "get_errors", "fetch_webpage"],
  editing: ["create_file", "replace_string_in_file", "insert_edit_into_file"],
  pathFields: ["filePath"],
  shell: "run_in_terminal",
};

function formatReply(reply: Reply): string {
  if ("answer" in reply) return JSON.stringify({ continue: false, stopReason: reply.answer });
  if ("warning" in reply) return JSON.stringify({ systemMessage: reply.warning });
  const hookSpecificOutput =
    "deny" in reply
      ? { hookEventName: "PreToolUse", permissionDecision: "deny", permissionDecisionReason: reply.deny }
      : { hookEventName: "UserPromptSubmit", additionalContext: reply.context };
  return JSON.stringify({ hookSpecificOutput });
}

export const vscode: Guest = {
  name: "vscode",
  title: "VS Code",
  recognises: ({ transcript_path }) => /github\.copilot-chat/i.test(String(transcript_path)),
  parseSignal(value) {
    // Some versions write these two fields in camel case.
    const { hookEventName, sessionId, ...others } = fieldsOf(value);
    return parsePlainHook({ hook_event_name: hookEventName, session_id: sessionId, ...others }, TOOLS);
  },
  formatReply,
  contextLimit: 10_000,
};
