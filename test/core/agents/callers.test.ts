import { expect, test } from "bun:test";
import { callerOf, requireAdapter } from "../../../core/agents/registry";
import { BINARY, sandbox } from "../../support/sandbox";

const CLAUDES = { hook_event_name: "Stop", session_id: "s", cwd: "/p", transcript_path: "/h/.claude/s.jsonl" };
const VS_CODES_LOG = "/h/workspaceStorage/1/GitHub.copilot-chat/transcripts/s.jsonl";

test.each([
  ["Claude Code", CLAUDES, { CLAUDE_CODE_SESSION_ID: "s" }, "claude"],
  ["a Claude Code that sets no variable", CLAUDES, {}, "claude"],
  ["Claude Code started by Copilot", CLAUDES, { CLAUDE_CODE_SESSION_ID: "s", COPILOT_CLI: "1" }, "claude"],
  ["Copilot", CLAUDES, { COPILOT_CLI: "1" }, "copilot"],
  ["Copilot started by Claude Code", CLAUDES, { CLAUDE_CODE_SESSION_ID: "outer", COPILOT_CLI: "1" }, "copilot"],
  ["VS Code started by Copilot", { ...CLAUDES, transcript_path: VS_CODES_LOG }, { COPILOT_CLI: "1" }, "vscode"],
  ["Cursor", { hook_event_name: "stop", conversation_id: "c", cursor_version: "2.4.0" }, {}, "cursor"],
  ["Devin CLI", CLAUDES, { DEVIN_PROJECT_DIR: "/p" }, undefined],
  ["a stranger in camel case", { hookEventName: "Stop", sessionId: "s" }, {}, undefined],
  ["nonsense, which is logged as a fault", [], {}, "claude"],
])("Claude Code's hook knows a call from %s", (_, payload, env, name) => {
  expect(callerOf(requireAdapter("claude"), payload, env)?.name).toBe(name);
});

test("Codex's hook is Codex's, whoever has started it", () => {
  expect(callerOf(requireAdapter("codex"), CLAUDES, { COPILOT_CLI: "1" })?.name).toBe("codex");
});

/** Made from the two vendors' documents. Neither program has been run. */
const DOCUMENTED = {
  cursor: (root) => ({
    common: { conversation_id: "c", generation_id: "g", cursor_version: "2.4.0", workspace_roots: [root] },
    events: ["beforeSubmitPrompt", "preToolUse", "postToolUse", "stop"].map((name) => ({ hook_event_name: name })),
    call: { tool_name: "Write", tool_input: { file_path: `${root}/new.txt` }, tool_use_id: "1" },
    answer: { continue: false, user_message: expect.stringContaining("Undid turn 1") },
  }),
  vscode: (root) => ({
    common: { sessionId: "s", cwd: root, transcript_path: VS_CODES_LOG },
    events: ["UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"].map((name) => ({ hookEventName: name })),
    call: { tool_name: "create_file", tool_input: { filePath: `${root}/new.txt` }, tool_use_id: "1" },
    answer: { continue: false, stopReason: expect.stringContaining("Undid turn 1") },
  }),
};

test.each(Object.keys(DOCUMENTED))("%s's documented payloads make a turn, which `mend undo` takes back", (agent) => {
  using repo = sandbox({ "a.txt": "a\n" });
  const { common, events, call, answer } = DOCUMENTED[agent](repo.root);
  const [prompt, before, after, stop] = events;
  const send = (...fields) =>
    repo.ok([BINARY, "hook", "claude", "--before-calls"], {
      stdin: JSON.stringify(Object.assign({}, common, ...fields)),
    });
  send(prompt, { prompt: "Add it" });
  send(before, call);
  repo.write({ "new.txt": "new\n", "a.txt": "mine\n" });
  send(after, call);
  send(stop);

  expect(repo.json("timeline").turns).toMatchObject([{ agent, preview: "Add it", outcome: "completed" }]);
  expect(JSON.parse(send(prompt, { prompt: "mend undo" }))).toEqual(answer);
  expect([repo.exists("new.txt"), repo.read("a.txt"), repo.json("status").faults]).toEqual([false, "mine\n", []]);
});
