import { expect, test } from "bun:test";
import { BINARY } from "../support/sandbox";
import { Fixture, RELEASED_PROGRAM } from "./fixture";

/** Runs the command that a settings file gives for an event, with the binary upgraded in place. */
function runHook(repo: Fixture, file: string, event: string, fields: object): void {
  const { command } = Bun.JSONC.parse(repo.read(file)).hooks[event][0].hooks[0];
  const stdin = JSON.stringify({ hook_event_name: event, session_id: "s1", cwd: repo.root, ...fields });
  repo.ok(["sh", "-c", command.replaceAll(RELEASED_PROGRAM, BINARY)], { stdin });
}

test.each([
  ["claude", ".claude/settings.local.json", "UserPromptSubmit", "Stop"],
  ["codex", ".codex/hooks.json", "UserPromptSubmit", "Stop"],
  ["gemini", ".gemini/settings.json", "BeforeAgent", "AfterAgent"],
])("the hooks that were installed for %s record a turn", (agent, file, begin, end) => {
  using repo = new Fixture("installed");
  runHook(repo, file, begin, { prompt: "Shout" });
  repo.write({ "greet.txt": "HELLO\n" });
  runHook(repo, file, end, {});
  expect(repo.json("timeline").turns).toMatchObject([{ agent, preview: "Shout", outcome: "completed", files: 1 }]);
});

test("the conversation that resume was waiting for lands in its session", () => {
  using repo = new Fixture("installed");
  // As the installed plugin reports a prompt.
  const parts = [{ id: "prt_1", sessionID: "ses_1", messageID: "msg_1", type: "text", text: "Begin" }];
  const stdin = JSON.stringify({ event: "prompt", session: "ses_1", directory: repo.root, prompt: "msg_1", parts });
  repo.ok([BINARY, "hook", "opencode"], { stdin });
  expect(repo.json("status")).toMatchObject({ session: repo.ids.session, running: { agent: "opencode" } });
});

test.each([
  ["pi", ".pi/extensions/mendcode.js"],
  ["opencode", ".opencode/plugins/mendcode.js"],
])("the script that was installed for %s counts as complete unless edited, and init replaces it", (agent, file) => {
  using repo = new Fixture("installed");
  const released = repo.read(file).replace(RELEASED_PROGRAM, BINARY);
  const stateWith = (text: string) => {
    repo.write({ [file]: text });
    return repo.json("status").agents.find(({ file: found }) => found.endsWith(file)).state;
  };
  const working = /^(recording|needs_approval)$/;
  expect(stateWith(`${released}// edited\n`)).not.toMatch(working);
  expect(stateWith(released)).toMatch(working);
  repo.json("init", "--agent", agent, "--yes");
  expect(repo.read(file)).toContain("setWaiting");
});

test("init takes over the five agents' hooks and servers, and --remove gives back the settings' very bytes", () => {
  for (const upgrades of [false, true]) {
    using repo = new Fixture("installed");
    if (upgrades) {
      repo.json("init", "--agent", "claude,codex,pi,opencode,gemini", "--yes");
      expect(repo.exec(["grep", "-rl", "--exclude-dir=.git", RELEASED_PROGRAM, "."]).stdout).toBe("");
      const states = repo.json("status").agents.flatMap(({ state }) => (state === "not_set_up" ? [] : state));
      expect(states).toEqual(Array(5).fill(expect.stringMatching(/^(recording|needs_approval)$/)));
    }
    repo.json("init", "--remove", "--yes");
    expect(repo.state()).toEqual(repo.expected.beforeInit);
  }
});

test.each([
  ["claude", ".claude/settings.local.json", "PermissionRequest"],
  ["codex", ".codex/hooks.json", "PermissionRequest"],
  ["gemini", ".gemini/settings.json", "Notification"],
])("the released hooks of %s are complete, and init adds to them without moving one", (agent, file, added) => {
  using repo = new Fixture("installed");
  const settings = Bun.JSONC.parse(repo.read(file).replaceAll(RELEASED_PROGRAM, BINARY));
  settings.hooks.SessionEnd.push({ hooks: [{ type: "command", command: "true" }] });
  repo.write({ [file]: JSON.stringify(settings) });
  const { state } = repo.json("status").agents.find((found) => found.agent === agent);
  expect(state).toMatch(/^(recording|needs_approval)$/);
  repo.json("init", "--agent", agent, "--yes");
  expect(Bun.JSONC.parse(repo.read(file)).hooks).toEqual({ ...settings.hooks, [added]: [expect.anything()] });
});
