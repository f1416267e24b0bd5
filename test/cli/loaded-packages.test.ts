/** A hook runs at every tool call, so it must not load packages such as cac, zod, yaml or isomorphic-git. */
import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { ADAPTERS } from "../../core/agents/registry";
import { type Sandbox, sandbox } from "../support/sandbox";

const BUN = [
  process.execPath,
  "--preload",
  `${import.meta.dir}/list-modules.ts`,
  `${import.meta.dir}/../../cli/main.ts`,
];

/** Runs mendcode from its source, where a package is still a set of modules that can be told apart. */
function packagesLoadedBy(repo: Sandbox, words: string[], payload?: object): string[] {
  const list = `${repo.base}/modules`;
  repo.ok([...BUN, ...words], { env: { MODULE_LIST: list }, stdin: JSON.stringify(payload) });
  const modules = repo.read(list);
  expect(modules.includes("/core/store/journal.ts")).toBe(true);
  return [...new Set(modules.match(/(?<=\/node_modules\/)(?:@[^/]+\/)?[^/]+/g))];
}

/** The hooks of Claude Code, Codex and Gemini CLI differ only in the names of events and tools. */
function commandHooks(events: string[], tool_name: string) {
  return (cwd: string) =>
    events.map((hook_event_name) => ({
      hook_event_name,
      session_id: "one",
      cwd,
      transcript_path: `${cwd}/../log.jsonl`,
      prompt: "Write",
      tool_name,
      tool_use_id: "call",
      tool_input: { command: "make" },
    }));
}

const CLAUDE_EVENTS = ["UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop", "SessionEnd"];
const CALL = { id: "call", tool: "bash" };

/** For each agent: a prompt, the start and end of a call, the turn's end, and the agent's exit. */
const TURNS: Record<string, (cwd: string) => object[]> = {
  claude: commandHooks(CLAUDE_EVENTS, "Bash"),
  codex: commandHooks(CLAUDE_EVENTS, "Bash"),
  copilot: commandHooks(CLAUDE_EVENTS, "Bash"),
  qwen: commandHooks(CLAUDE_EVENTS, "run_shell_command"),
  gemini: commandHooks(["BeforeAgent", "BeforeTool", "AfterTool", "AfterAgent", "SessionEnd"], "run_shell_command"),
  pi: (cwd) =>
    ["prompt", "before_call", "after_call", "stop", "exit"].map((event) => ({
      event,
      session: "one",
      cwd,
      log: `${cwd}/../log.jsonl`,
      text: "Write",
      call: CALL,
    })),
  cline: (cwd) => TURNS.pi(cwd).map((payload) => ({ ...payload, status: "completed" })),
  kilo: (directory) => TURNS.opencode(directory),
  opencode: (directory) =>
    ["prompt", "before", "after", "idle", "exit"].map((event) => ({
      event,
      session: "one",
      directory,
      parts: [{ id: "part", type: "text", text: "Write" }],
      call: CALL,
    })),
};

const CONFIG = { ".mendcode.yaml": "handoffTokenCap: 1000\n" };

test.each(ADAPTERS.map(({ name }) => name))("%s's hooks load no package while the config is cached", (agent) => {
  using repo = sandbox(CONFIG);
  repo.write({ "../log.jsonl": "" });
  repo.turn("Read the config", "true");
  for (const [step, payload] of TURNS[agent](repo.root).entries()) {
    // Between the call's start and its end.
    if (step === 2) repo.write({ "a.txt": "a\n" });
    expect(packagesLoadedBy(repo, ["hook", agent], payload)).toEqual([]);
  }
  // A hook swallows its faults, so make sure that these did their work.
  expect(repo.exists(".git/mendcode/faults.log")).toBe(false);
  expect(repo.json("undo")).toMatchObject({ prompt: "Write", files: { removed: ["a.txt"] } });
});

test("a question's hook loads no package", () => {
  using repo = sandbox();
  const [prompt, question] = commandHooks(["UserPromptSubmit", "PermissionRequest"], "Bash")(repo.root);
  packagesLoadedBy(repo, ["hook", "claude"], prompt);
  expect(packagesLoadedBy(repo, ["hook", "claude"], question)).toEqual([]);
  expect(readdirSync(`${repo.root}/.git/mendcode/questions`)).toHaveLength(1);
});

test("a command loads cac only for an option, and yaml and zod only for a config that has changed", () => {
  using repo = sandbox(CONFIG);
  const first = packagesLoadedBy(repo, ["run", "-m", "One", "--", "true"]);
  expect(first).toEqual(expect.arrayContaining(["cac", "yaml", "zod"]));
  expect(packagesLoadedBy(repo, ["undo"]).filter((name) => ["cac", "yaml", "zod"].includes(name))).toEqual([]);
  expect(packagesLoadedBy(repo, ["redo", "--json"])).toContain("cac");
});

test("the highlighter is loaded only for a diff in colour", () => {
  using repo = sandbox();
  repo.turn("Write", { "a.ts": "let a;\n" });
  expect(packagesLoadedBy(repo, ["diff"])).not.toContain("lowlight");
  repo.env.FORCE_COLOR = "1";
  expect(packagesLoadedBy(repo, ["timeline"])).not.toContain("lowlight");
  for (const words of [["diff"], ["show"], ["undo", "--dry-run"]])
    expect(packagesLoadedBy(repo, words)).toContain("lowlight");
});

test("the price list is loaded only to price a turn that the index lacks", () => {
  using repo = sandbox();
  repo.turn("Write", "true");
  const loadsPrices = (command: string) => packagesLoadedBy(repo, [command]).includes("@pydantic/genai-prices");
  expect(["sessions", "tree", "tree", "usage"].map(loadsPrices)).toEqual([false, true, false, false]);
});
