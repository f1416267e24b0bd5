import { expect, test } from "bun:test";
import { lstatSync, statSync } from "node:fs";
import { parse } from "jsonc-parser";
import { HookSession } from "../../support/agents/hooks";
import { BINARY, type Sandbox, sandbox } from "../../support/sandbox";

const SETTINGS = ".claude/settings.local.json";
const CLAUDE = ["--agent", "claude"];
const THEIR_HOOK = { hooks: [{ type: "command", command: "say done" }] };

const settingsOf = (repo: Sandbox) => parse(repo.read(SETTINGS).trimStart());
const promptCommand = (repo: Sandbox): string => settingsOf(repo).hooks.UserPromptSubmit.at(-1).hooks[0].command;

test.each([
  ["other hooks", JSON.stringify({ hooks: { Stop: [THEIR_HOOK], Notification: [THEIR_HOOK] } })],
  ["comments and unknown keys", '{\n    // Mine.\n    "future": { "a": [1,2] }, /* too */\n    "hooks": {},\n}'],
  ["tabs, CRLF and a byte-order mark", '\ufeff{\r\n\t"model": "é"\r\n}\r\n'],
  ["nothing in it", ""],
])("a settings file with %s keeps what it held, and --remove gives back its bytes", (_, original) => {
  using repo = sandbox({ "a.txt": "a\n" });
  repo.write({ [SETTINGS]: original });
  const { hooks = {}, ...rest } = settingsOf(repo) ?? {};

  expect(repo.json("init", ...CLAUDE).agents).toMatchObject([{ agent: "claude", changed: true }]);
  const written = repo.read(SETTINGS);
  expect(settingsOf(repo)).toMatchObject(rest);
  for (const event of Object.keys(hooks)) expect(settingsOf(repo).hooks[event]).toContainEqual(THEIR_HOOK);
  expect(written.match(/\/\/ Mine.|\/\* too \*\//g)).toEqual(original.match(/\/\/ Mine.|\/\* too \*\//g));
  expect(repo.json("status").agents[0]).toMatchObject({ state: "recording" });

  expect(repo.json("init", ...CLAUDE).agents).toMatchObject([{ changed: false }]);
  expect(repo.read(SETTINGS)).toBe(written);
  repo.json("init", "--remove");
  expect(repo.read(SETTINGS)).toBe(original);
});

test("init stays out of git status, and --remove leaves nothing behind", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  const before = [repo.state(), repo.read(".git/info/exclude")];
  repo.json("init", ...CLAUDE);
  expect(repo.git("status", "--porcelain")).toBe("");
  repo.json("init", "--remove");
  expect([repo.state(), repo.read(".git/info/exclude")]).toEqual(before);
  expect(repo.json("init", "--remove").agents[0]).toMatchObject({ changed: false });
});

test("a slash command of the user's is neither replaced, hidden from git nor removed", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  repo.write({ ".claude/commands/redo.md": "Do it again.\n" });
  const before = repo.state();
  repo.json("init", ...CLAUDE);

  expect(repo.read(".claude/commands/undo.md")).toContain("Written by mendcode init");
  expect(repo.git("status", "--porcelain", "-uall")).toBe("?? .claude/commands/redo.md");
  repo.json("init", "--remove");
  expect(repo.state()).toEqual(before);
});

test("--remove keeps what was added to the file after init", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  repo.json("init", ...CLAUDE);
  const settings = { ...settingsOf(repo), permissions: { allow: ["Bash(ls)"] } };
  settings.hooks.Stop[0].hooks.push(...THEIR_HOOK.hooks);
  repo.write({ [SETTINGS]: JSON.stringify(settings, null, 2) });
  repo.json("init", "--remove");

  expect(JSON.parse(repo.read(SETTINGS))).toEqual({ hooks: { Stop: [THEIR_HOOK] }, permissions: settings.permissions });
});

test.each([
  ["cut short", '{\n  "model": "a",\n  "hooks": {', "line 3"],
  ["a list", "[]", "its top level"],
  ["hooks of the wrong shape", '{"hooks":{"Stop":"x"}}', "hooks.Stop"],
  ["not UTF-8", Buffer.from('{"model":"é"}', "latin1"), "UTF-8"],
])("a settings file that is %s is refused and left alone", (_, content, problem) => {
  using repo = sandbox({ "a.txt": "a\n" });
  repo.write({ [SETTINGS]: content });
  const before = repo.state();

  expect(repo.refusal("init", ...CLAUDE)).toMatchObject({
    code: "invalid_input",
    message: expect.stringContaining(problem),
  });
  expect(repo.state()).toEqual(before);
  expect(repo.json("status").agents[0]).toMatchObject({ state: "broken" });
});

test("a linked settings file stays a link, with its permissions", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  repo.sh(`mkdir .claude; echo {} > ../real.json; chmod 600 ../real.json; ln -s ../../real.json ${SETTINGS}`);
  repo.json("init", ...CLAUDE);

  expect(lstatSync(`${repo.root}/${SETTINGS}`).isSymbolicLink()).toBe(true);
  expect(repo.read("../real.json")).toContain("hook claude");
  expect(statSync(`${repo.base}/real.json`).mode & 0o777).toBe(0o600);
});

test("init in a linked worktree writes the main checkout's settings, which cover both", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  repo.git("worktree", "add", "--quiet", "../linked");

  expect(repo.json("-C", "../linked", "init", ...CLAUDE).agents).toMatchObject([{ file: `${repo.root}/${SETTINGS}` }]);
  expect(repo.exists(`../linked/${SETTINGS}`)).toBe(false);
  expect(repo.exists("../linked/.claude/commands/undo.md")).toBe(true);
  expect(repo.git("-C", "../linked", "status", "--porcelain")).toBe("");
  expect(repo.git("status", "--porcelain")).toBe("");
});

test("hooks run a program whose path needs quoting, and init mends them once it has moved", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  const program = `${repo.base}/Jo's $tools/mendcode`;
  repo.ok(["sh", "-ec", 'mkdir "$(dirname "$1")"; ln "$0" "$1" 2>/dev/null || cp "$0" "$1"', BINARY, program]);
  repo.ok([program, "init", ...CLAUDE]);
  const stdin = new HookSession(repo).payload("UserPromptSubmit", { prompt: "Hello" });
  repo.ok(["sh", "-c", promptCommand(repo)], { stdin });
  expect(repo.json("status").running.preview).toBe("Hello");

  repo.write({ [program]: null });
  expect(repo.json("status").agents[0]).toMatchObject({ state: "broken", problem: expect.stringContaining(program) });
  repo.json("init", ...CLAUDE);
  expect(repo.read(SETTINGS)).not.toContain("$tools");
  expect(repo.json("status").agents[0]).toMatchObject({ state: "recording" });
  repo.json("init", "--remove");
  expect(repo.exists(".claude")).toBe(false);
});

test("an unknown agent is refused with the known ones", () => {
  using repo = sandbox();
  expect(repo.refusal("init", "--agent", "claude,clod").hint).toContain("claude");
  expect(repo.exists(".claude")).toBe(false);
});
