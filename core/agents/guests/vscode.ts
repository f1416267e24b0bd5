/** VS Code's own agent, as its documentation describes it. It has not been run. */
import { type Environment, homeFolder } from "../../../git/base/environment";
import type { Guest, Reply } from "../shared/adapter";
import { fieldsOf } from "../shared/fields";
import { parsePlainHook } from "../shared/plain-hooks";

/** Copilot CLI reads both folders too. Each agent has a file of its own there, so either can be removed alone. */
const HOOKS = ".github/hooks/mendcode-vscode.json";
const usersFile = (env: Environment) => `${homeFolder(env)}/.copilot/hooks/mendcode-vscode.json`;

const HOOK = { timeout: 60 };
const EVENTS = {
  UserPromptSubmit: { ...HOOK, flag: "--before-calls" },
  PreToolUse: HOOK,
  PostToolUse: HOOK,
  Stop: HOOK,
} as const;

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
  title: "VS Code (untested)",
  program: "code",
  isOwnPayload: (payload) => "hookEventName" in payload,
  recognises: ({ transcript_path }) => /github\.copilot-chat/i.test(String(transcript_path)),
  parseSignal(value) {
    // Some versions write these two fields in camel case.
    const { hookEventName, sessionId, ...others } = fieldsOf(value);
    return parsePlainHook({ hook_event_name: hookEventName, session_id: sessionId, ...others }, TOOLS);
  },
  formatReply,
  contextLimit: 10_000,
  hookFiles: { user: usersFile, project: ({ root }) => `${root}/${HOOKS}` },
  projectFiles: { folder: ".github/hooks", setUp: ["mendcode-vscode.json"], rules: [] },
  setup: async () =>
    (await import("../shared/flat-hooks")).flatHooksSetup({
      agent: "vscode",
      path: HOOKS,
      usersFile,
      events: EVENTS,
      nextStep:
        "Open this project in VS Code. mendcode has never been run with it, so check `mendcode timeline` after a prompt.",
    }),
};
