import { expect, test } from "bun:test";
import { HookSession } from "../../support/agents/hooks";
import { BINARY, sandbox } from "../../support/sandbox";

const PROJECT = ".mendcode.yaml";
const USER = "../home/.config/mendcode/config.yaml";

test.each([
  ["# Mine\nlimits:\n  paths: 5\n  fileSize: huge\n", ":4: limits.fileSize must be a size"],
  ["limits:\n  fileSize: 1,5 MiB\n", ":2: limits.fileSize must be a size"],
  ["limits:\n  paths: 1.000\n", ":2: limits.paths must be a whole number"],
  ["snapshot:\n  exclude:\n    - a\n    - 7\n", ":4: snapshot.exclude.1 must be a pattern"],
  ["snapshot:\n  include:\n    - !keep.log\n", ":3: A pattern that starts with * or ! needs quotes"],
  ["snapshot:\n  exclude:\n    - *.log\n", ":3: A pattern that starts with * or ! needs quotes"],
  ["\ufeff# Other line ends\rundo:\r\n  conflicts: ask\r", ":3: undo.conflicts must be refuse or merge"],
  ['engine:\n  summaryPrompt: " "\n', ":2: engine.summaryPrompt must be the instructions"],
  ["snapshot: no\n", ":1: snapshot must be true, false or"],
  ["\nsnapshot:\n  exlude: [a]\n", ":3: snapshot.exlude is not a setting"],
  ["undo: {}\nundo: {}\n", ":2: Map keys must be unique"],
  ["undo:\n\tconflicts: merge\n", ":2: Tabs"],
])("the config %j is refused by file, line and key", (text, problem) => {
  using repo = sandbox({ [PROJECT]: text });
  expect(repo.refusal("run", "--", "touch", "ran")).toMatchObject({
    code: "invalid_input",
    message: expect.stringContaining(PROJECT + problem),
  });
  expect(repo.exists("ran")).toBe(false);
});

test("a mistyped key in the user's file names that file and the right key", () => {
  using repo = sandbox();
  repo.write({ [USER]: "limit:\n  paths: 9\n" });
  expect(repo.refusal("init")).toMatchObject({
    message: expect.stringContaining("mendcode/config.yaml:1"),
    hint: "Did you mean limits?",
  });
});

test("the project's values override the user's, and their patterns add up", () => {
  using repo = sandbox({ [PROJECT]: "snapshot:\n  exclude: ['*.b']\nlimits:\n  fileSize: 1 kB\n" });
  repo.write({ [USER]: "snapshot:\n  exclude: ['*.a']\n  include: [.env]\nlimits:\n  fileSize: 100\n" });
  const files = { "x.a": "", "x.b": "", ".env": "A=1", small: "s".repeat(1000), large: "l".repeat(1001) };
  const { session } = repo.turn("Write", files);

  const kept = repo.git("ls-tree", "--name-only", `mendcode/sessions/${session}:worktree`);
  expect(kept.split("\n")).toEqual([".env", PROJECT, "small"]);
});

test("with `snapshot: false` the conversation is recorded and no file is stored or restored", () => {
  using repo = sandbox({ [PROJECT]: "snapshot: false\n" });
  const { session } = repo.turn("Write", { "a.txt": "a\n" });

  expect(repo.git("ls-tree", "-r", "--name-only", `mendcode/sessions/${session}`)).not.toContain("worktree/");
  expect(repo.json("status")).toMatchObject({ snapshots: false, turns: 1 });
  expect(repo.json("undo").prompt).toBe("Write");
  expect(repo.read("a.txt")).toBe("a\n");
});

test.each([
  ["breaks the config", "limits: [\n"],
  ["turns snapshots off", "snapshot: false\n"],
])("a turn that %s can still be undone", (_, text) => {
  using repo = sandbox({ [PROJECT]: "snapshot:\n  exclude: ['*.log']\n", "a.txt": "a\n" });
  const before = repo.state();
  const agent = new HookSession(repo);
  agent.prompt("Configure");
  agent.write({ [PROJECT]: text, "a.txt": "b\n" });
  agent.stop();

  repo.json("undo");
  expect(repo.state()).toEqual(before);
});

test("a repository's .env and bunfig.toml are not loaded", () => {
  using repo = sandbox({
    ".env": "FROM_DOTENV=loaded\n",
    "bunfig.toml": 'preload = ["./preload.ts"]\n',
    "preload.ts": 'require("fs").writeFileSync("preloaded", "");\n',
  });
  expect(repo.ok([BINARY, "run", "--", "sh", "-c", 'echo "[$FROM_DOTENV]"'])).toBe("[]\n");
  expect(repo.exists("preloaded")).toBe(false);

  // Bun itself does load both, so the files above are what it looks for.
  expect(repo.ok([process.execPath, "-p", "process.env.FROM_DOTENV"])).toBe("loaded\n");
  expect(repo.exists("preloaded")).toBe(true);
});
