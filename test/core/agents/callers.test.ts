import { expect, test } from "bun:test";
import { callerOf, requireAdapter, requireAgent } from "../../../core/agents/registry";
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

test.each([
  ["copilot", CLAUDES, { COPILOT_CLI: "1" }, "copilot"],
  ["copilot", { ...CLAUDES, transcript_path: VS_CODES_LOG }, {}, "vscode"],
  ["vscode", CLAUDES, { COPILOT_CLI: "1" }, "copilot"],
  ["vscode", CLAUDES, {}, "vscode"],
  ["vscode", { hookEventName: "Stop", sessionId: "s" }, {}, "vscode"],
])("the hook of %s, which shares its folder, knows its caller: %j %j", (installed, payload, env, name) => {
  expect(callerOf(requireAgent(installed), payload, env)?.name).toBe(name);
});

/** Made from the two vendors' documents. Neither program has been run. */
const DOCUMENTED = {
  cursor: (root) => ({
    common: { conversation_id: "c", generation_id: "g", cursor_version: "2.4.0", workspace_roots: [root] },
    events: ["beforeSubmitPrompt", "preToolUse", "postToolUse", "stop"].map((name) => ({ hook_event_name: name })),
    call: { tool_name: "Write", tool_input: { file_path: `${root}/new.txt` }, tool_use_id: "1" },
    answer: { continue: false, user_message: expect.stringContaining("Undid turn") },
  }),
  vscode: (root) => ({
    common: { sessionId: "s", cwd: root, transcript_path: VS_CODES_LOG },
    events: ["UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"].map((name) => ({ hookEventName: name })),
    call: { tool_name: "create_file", tool_input: { filePath: `${root}/new.txt` }, tool_use_id: "1" },
    answer: { continue: false, stopReason: expect.stringContaining("Undid turn") },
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

/** Runs the commands that `init` has put in these files for an event, as the agent would, and returns their output. */
function fire(repo, files: string[], names: string[], payload: object): string {
  const listed = files.flatMap((file) => names.flatMap((name) => JSON.parse(repo.read(file)).hooks[name] ?? []));
  const commands = listed.flatMap((entry) => entry.hooks ?? entry).map(({ command }) => command);
  return commands.map((command) => repo.ok(["sh", "-c", command], { stdin: JSON.stringify(payload) })).join("");
}

test.each([
  ["cursor", [".cursor/hooks.json", "../home/.cursor/hooks.json"]],
  ["vscode", [".github/hooks/mendcode-vscode.json", "../home/.copilot/hooks/mendcode-vscode.json"]],
])("%s runs its own hooks at both levels and Claude Code's, and each event counts once", (agent, own) => {
  using repo = sandbox({ "a.txt": "a\n" });
  for (const flags of [[agent], [agent, "--global"], ["claude"]]) repo.json("init", "--agent", ...flags);
  const { common, events, call, answer } = DOCUMENTED[agent](repo.root);
  const send = (step: number, fields = {}) => {
    const names = [Object.values(events[step])[0], ["UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"][step]];
    const payload = { ...common, ...events[step], ...fields };
    return fire(repo, [...own, ".claude/settings.local.json"], [...new Set(names)], payload);
  };
  for (const name of ["first.txt", "new.txt"]) {
    const input = JSON.parse(JSON.stringify(call).replace("new.txt", name));
    send(0, { prompt: "Add it" });
    send(1, input);
    repo.write({ [name]: "new\n" });
    send(2, input);
    send(3);
  }
  expect(repo.json("timeline").turns).toMatchObject(Array(2).fill({ agent, outcome: "completed" }));
  expect(JSON.parse(send(0, { prompt: "mend undo" }))).toEqual(answer);
  expect([repo.exists("first.txt"), repo.exists("new.txt"), repo.json("status").faults]).toEqual([true, false, []]);
  expect(repo.run("status").stdout).toMatch(/\(untested\) +recording/);
});

test("Cursor's stop gives the outcome, and the project's own hooks come back as they were", () => {
  const theirs = '{ "version": 1, "hooks": { "stop": [{ "command": "true" }] } }\n';
  using repo = sandbox({ ".cursor/hooks.json": theirs });
  repo.json("init", "--agent", "cursor");
  const { common } = DOCUMENTED.cursor(repo.root);
  const events = { beforeSubmitPrompt: { prompt: "Ask" }, stop: { status: "aborted" } };
  for (const [name, fields] of Object.entries(events))
    fire(repo, [".cursor/hooks.json"], [name], { ...common, hook_event_name: name, ...fields });
  expect(repo.json("show")).toMatchObject({ prompt: "Ask", outcome: "interrupted" });

  repo.write({ ".cursor/hooks.json": `${repo.read(".cursor/hooks.json")}\n` });
  repo.json("init", "--agent", "cursor", "--remove");
  expect(JSON.parse(repo.read(".cursor/hooks.json"))).toEqual(JSON.parse(theirs));
});

test("Cursor's calls are watched whichever hook is first, and its own \"off\" holds for Claude Code's hook too", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  repo.json("init", "--global", "--agent", "claude,cursor");
  const { common } = DOCUMENTED.cursor(repo.root);
  const send = (fields) =>
    repo.ok([BINARY, "hook", "claude", "--global", "--before-calls"], {
      stdin: JSON.stringify({ ...common, ...fields }),
    });
  const call = { tool_name: "Shell", tool_input: {}, tool_use_id: "a" };
  send({ hook_event_name: "beforeSubmitPrompt", prompt: "Ask" });
  send({ hook_event_name: "preToolUse", ...call });
  send({ hook_event_name: "postToolUse", ...call });
  repo.write({ "mine.txt": "mine\n" });
  send({ hook_event_name: "stop", status: "completed" });
  repo.json("undo");
  expect(repo.read("mine.txt")).toBe("mine\n");

  repo.json("init", "--remove", "--agent", "cursor");
  send({ hook_event_name: "beforeSubmitPrompt", prompt: "Unseen" });
  expect(repo.json("status").running).toBeFalsy();
});

test("the server that Claude Code and Copilot CLI share stays until both are removed", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  repo.json("init", "--agent", "claude,copilot", "--mcp");
  const staysWithout = (agent) => repo.json("init", "--remove", "--agent", agent) && repo.exists(".mcp.json");
  expect([staysWithout("copilot"), staysWithout("claude")]).toEqual([true, false]);
});
