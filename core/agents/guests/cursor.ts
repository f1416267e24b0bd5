/** Cursor's editor and CLI, as their documentation describes them. Neither has been run. */
import { type Environment, homeFolder } from "../../../git/base/environment";
import type { Guest, Reply, Signal } from "../shared/adapter";
import { fieldsOf, listOf, nonEmptyStringOf } from "../shared/fields";
import { parsePlainHook } from "../shared/plain-hooks";

const HOOKS = ".cursor/hooks.json";
const usersFile = (env: Environment) => `${homeFolder(env)}/${HOOKS}`;

const HOOK = { isBare: true };
const EVENTS = {
  beforeSubmitPrompt: { ...HOOK, flag: "--before-calls" },
  preToolUse: HOOK,
  postToolUse: HOOK,
  postToolUseFailure: HOOK,
  stop: HOOK,
  sessionEnd: HOOK,
} as const;

const TOOLS = {
  reading: ["Read", "Grep", "Glob", "WebFetch", "WebSearch", "Task"],
  editing: ["Write", "Delete"],
  pathFields: ["file_path", "path"],
  shell: "Shell",
};

function parseSignal(value: unknown): Signal | undefined {
  const payload = fieldsOf(value);
  const { hook_event_name: event, conversation_id, workspace_roots, status, model } = payload;
  const [cwd] = listOf(workspace_roots);
  // A window without a folder has no files to record.
  if (cwd === undefined) return undefined;
  const name =
    event === "beforeSubmitPrompt" ? "UserPromptSubmit" : String(event).replace(/^./, (it) => it.toUpperCase());
  const signal = parsePlainHook({ ...payload, hook_event_name: name, session_id: conversation_id, cwd }, TOOLS);
  if (signal?.type !== "stop") return signal;
  const outcome = status === "aborted" ? "interrupted" : status === "error" ? "failed" : "completed";
  return { ...signal, outcome, model: nonEmptyStringOf(model) };
}

function formatReply(reply: Reply): string {
  if ("answer" in reply) return JSON.stringify({ continue: false, user_message: reply.answer });
  if ("deny" in reply) return JSON.stringify({ permission: "deny", agent_message: reply.deny });
  return JSON.stringify("context" in reply ? { continue: true, additional_context: reply.context } : {});
}

export const cursor: Guest = {
  name: "cursor",
  title: "Cursor (untested)",
  program: "cursor",
  recognises: ({ cursor_version, workspace_roots }) => cursor_version !== undefined || workspace_roots !== undefined,
  parseSignal,
  formatReply,
  contextLimit: 10_000,
  hookFiles: { user: usersFile, project: ({ root }) => `${root}/${HOOKS}` },
  projectFiles: { folder: ".cursor", setUp: ["hooks.json"], sharedSettings: /^\.cursor\/hooks\.json$/, rules: [] },
  setup: async () =>
    (await import("../shared/flat-hooks")).flatHooksSetup({
      agent: "cursor",
      path: HOOKS,
      usersFile,
      events: EVENTS,
      nextStep:
        "Open this project in Cursor. mendcode has never been run with it, so check `mendcode timeline` after a prompt.",
    }),
};
