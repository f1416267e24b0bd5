import { expect, test } from "bun:test";
import { covers } from "../../../core/agents/shared/user-level";
import { userConfig } from "../../support/agents/acp";
import { HookSession } from "../../support/agents/hooks";
import { BINARY, Sandbox, sandbox } from "../../support/sandbox";

const ALL = ["--agent", "claude,codex", "--agent", "pi,opencode,gemini"];

function globalSession(repo: Sandbox, cwd = repo.root) {
  return Object.assign(new HookSession(repo, cwd), { flags: ["--global"] });
}

function sendTurn(agent: HookSession) {
  agent.promptId = crypto.randomUUID();
  agent.send("UserPromptSubmit", { prompt: "Work" });
  agent.shell("true");
  agent.stop();
}

const claudeIn = (repo: Sandbox) => repo.json("status").agents.find(({ agent }) => agent === "claude");

test("it works outside any project, writes only in the home folder, and --remove restores each byte", () => {
  using site = new Sandbox();
  site.write({
    [`${site.home}/.claude/settings.json`]: '// Mine\r\n{\t"model": "opus" }',
    [`${site.home}/.claude/commands/redo.md`]: "Mine",
  });
  const settings = () =>
    Object.entries(site.state(site.home)).filter(
      ([path, it]) => !path.startsWith(".local") && !it.startsWith("folder"),
    );
  const before = settings();
  expect([site.json("init", "--global", "--dry-run", ...ALL).agents.length, settings()]).toEqual([5, before]);

  expect(site.json("init", "--global", ...ALL).agents).toMatchObject(Array(5).fill({ changed: true }));
  expect(site.json("init", "--global", ...ALL).agents).toMatchObject(Array(5).fill({ changed: false }));
  expect([site.state(), site.read(`${site.home}/.claude/commands/redo.md`)]).toEqual([{}, "Mine"]);
  site.json("init", "--global", "--remove");
  expect(settings()).toEqual(before);
});

test("settings that do not parse stop all agents from being changed", () => {
  using site = new Sandbox();
  site.write({ [`${site.home}/.gemini/settings.json`]: "{ oops" });
  const before = site.state(site.home);
  expect(site.refusal("init", "--global", ...ALL).message).toContain(".gemini/settings.json was left as it is");
  expect(site.state(site.home)).toEqual(before);
});

test.each([
  ["/w/secret", "/w/secret", true],
  ["/w/secret/", "/w/secret/app", true],
  ["/w/secret", "/w/secrets", false],
  ["~/work", "/home/me/work/a/b", true],
  ["~", "/home/me/a", true],
  ["/w/client-*", "/w/client-a/app", true],
  ["/w/secret/**", "/w/secret", true],
  ["/w/*/private", "/w/a/public", false],
  ["/w/[old]", "/w/[old]/app", true],
])("excluding %s covers %s: %p", (pattern, folder, isCovered) => {
  expect(covers(pattern, folder, { HOME: "/home/me" })).toBe(isCovered);
});

test.each([
  ["an excluded folder", (repo) => userConfig(repo, { exclude: [repo.root] }), "excludes"],
  ["the project's config", (repo) => repo.write({ ".mendcode.yaml": "record: false\n" }), "record: false"],
  ["git's config", (repo) => repo.git("config", "mendcode.claude.record", "no"), "turned off here"],
  ["no repository", (repo) => repo.write({ ".git": null }), "no git repository"],
  ["a config that cannot be read", (repo) => userConfig(repo, { exclude: ["work"] }), "starts with / or ~/"],
])("with %s, a hook leaves no trace, and /undo says why", (_, turnOff, reason) => {
  using repo = sandbox({ "a.txt": "a\n" });
  turnOff(repo);
  const everything = () => repo.sh("find .. -not -name '*.jsonl' | sort");
  const before = everything();
  const agent = globalSession(repo);
  sendTurn(agent);
  expect(JSON.parse(agent.send("UserPromptSubmit", { prompt: "/undo" }).stdout).reason).toContain(reason);
  expect(everything()).toBe(before);
});

test("a project cannot set `exclude`, nor turn on what the user has turned off", () => {
  using repo = sandbox({ ".mendcode.yaml": "record: true\n" });
  userConfig(repo, { record: false });
  sendTurn(globalSession(repo));
  expect(repo.json("sessions").sessions).toEqual([]);
  repo.write({ ".mendcode.yaml": "exclude: []\n" });
  expect(repo.refusal("sessions").message).toContain("exclude cannot be set by a project");
});

test("an excluded project's worktrees are excluded too, and its conversation is not recorded where it wanders", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  repo.sh("git worktree add -q --detach ../linked; git init -q ../other");
  userConfig(repo, { exclude: [repo.root] });
  sendTurn(globalSession(repo, `${repo.base}/linked`));
  repo.env.CLAUDE_PROJECT_DIR = repo.root;
  sendTurn(globalSession(repo, `${repo.base}/other`));
  expect([repo.git("for-each-ref", "refs/mendcode"), repo.exists("../other/.git/mendcode")]).toEqual(["", false]);
});

test("`init --remove` turns the user's hooks off in a project, where `init` still records", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  expect(repo.json("init", "--remove").turnedOff).toBeUndefined();
  repo.json("init", "--global", ...ALL);
  expect(claudeIn(repo)).toMatchObject({ state: "recording", level: "user" });

  expect(repo.json("init", "--remove", "--agent", "claude").turnedOff).toEqual(["mendcode.claude.record"]);
  expect(repo.run("status").stdout).toMatch(/Claude Code +not recording: it was turned off here.*opencode +recording/s);
  repo.json("init", "--agent", "claude");
  expect(claudeIn(repo)).toMatchObject({ state: "recording", level: "project" });
  expect(globalSession(repo).send("UserPromptSubmit", { prompt: "/undo" }).stdout).toBe("");

  expect(repo.json("init", "--remove", "--delete-history", "--yes").turnedOff).toEqual(["mendcode.record"]);
  sendTurn(globalSession(repo));
  expect(repo.sh("ls .git")).not.toContain("mendcode");
});

test("with hooks at both levels one answers, whichever comes first, and one that runs alone always does", async () => {
  using repo = sandbox({ "n.txt": "0\n" });
  repo.json("init", "--global", "--agent", "claude");
  repo.json("init", "--agent", "claude");
  const agent = new HookSession(repo);
  const stdin = agent.payload("UserPromptSubmit", { prompt: "/timeline" });
  const answers = (...flags) => repo.ok([BINARY, "hook", "claude", ...flags], { stdin }) !== "";

  expect([answers("--global"), answers(), answers(), answers("--global")]).toEqual([true, false, true, false]);
  for (let round = 0; round < 10; round++) {
    const together = [[], ["--global"]].map((flags) =>
      Bun.spawn([BINARY, "hook", "claude", ...flags], {
        cwd: repo.root,
        env: repo.env,
        stdin: Buffer.from(stdin),
      }).stdout.text(),
    );
    expect((await Promise.all(together)).filter(Boolean)).toHaveLength(1);
  }
  expect([answers("--global"), answers("--global")]).toEqual([true, true]);
});

test.each([
  ["../home/.claude/settings.json", undefined, "needs_approval"],
  [".claude/settings.json", undefined, "needs_approval"],
  ["../home/.claude/settings.json", ".claude/settings.json", "recording"],
])("disableAllHooks in %s, turned back in %s, shows as %s", (off, on, state) => {
  using repo = sandbox({ "a.txt": "a\n" });
  repo.json("init", "--agent", "claude");
  repo.write({ [off]: '{"disableAllHooks":true}', ...(on && { [on]: '{"disableAllHooks":false}' }) });
  expect(claudeIn(repo).state).toBe(state);
});

test("`doctor` finds fault with hooks that do not run only once their agent has worked here", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  repo.json("init", ...ALL);
  repo.write({ "../home/.claude/settings.json": '{"disableAllHooks":true}' });
  expect(repo.run("doctor").exitCode).toBe(0);
  const folder = `../home/.claude/projects/${repo.root.replace(/[^A-Za-z0-9]/g, "-")}`;
  repo.write({ [`${folder}/${crypto.randomUUID()}.jsonl`]: `${JSON.stringify({ type: "user", cwd: repo.root })}\n` });
  expect(repo.run("doctor")).toMatchObject({ exitCode: 1, stdout: expect.stringContaining("disableAllHooks") });
});

test.each([
  ["inside a repository", (repo) => [`${repo.root}/clients`, `${repo.root}/clients`]],
  ["that is no repository", (repo) => [`${repo.base}/clients`, repo.root]],
])("an agent that was started in an excluded folder %s is not recorded", (_, places) => {
  using repo = sandbox({ "clients/plan.txt": "plan\n", "../clients/plan.txt": "plan\n" });
  const [startedIn, cwd] = places(repo);
  userConfig(repo, { exclude: [startedIn] });
  repo.env.CLAUDE_PROJECT_DIR = startedIn;
  sendTurn(globalSession(repo, cwd));
  expect(repo.git("for-each-ref", "refs/mendcode")).toBe("");
});

test.each([true, false])(
  "both levels record once in a repository inside a plain folder (began outside: %p)",
  (isOld) => {
    using site = new Sandbox();
    site.sh("git init -q api");
    site.json("init", "--agent", "claude");
    site.json("init", "--global", "--agent", "claude");
    site.env.CLAUDE_PROJECT_DIR = site.root;
    const agent = new HookSession(site);
    const send = agent.send.bind(agent);
    agent.send = (...event) => [[], ["--global"]].map((flags) => Object.assign(agent, { flags }) && send(...event))[0];
    const turn = (name) => {
      agent.promptId = name;
      agent.send("UserPromptSubmit", { prompt: name });
      agent.write({ [name]: "new\n" });
      agent.stop();
    };
    if (isOld) turn("outer");
    agent.cwd = `${site.root}/api`;
    turn("one");
    turn("two");
    agent.promptId = "undo";
    agent.send("UserPromptSubmit", { prompt: "/undo" });
    expect([site.exists("api/one"), site.exists("api/two")]).toEqual([true, false]);
    expect(site.git("-C", "api", "for-each-ref", "refs/mendcode/sessions") === "").toBe(isOld);
  },
);

test("`resume` adds no hooks in an excluded project", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  sendTurn(globalSession(repo));
  userConfig(repo, { exclude: [repo.root] });
  expect([repo.refusal("resume").hint, repo.exists(".claude")]).toEqual([expect.stringContaining("init"), false]);
});

test.each([
  ["{ oops", "not_set_up"],
  ['{ oops "mendcode hook claude --global"', "broken"],
])("with %j in the user's settings, the agent is %s", (settings, state) => {
  using repo = sandbox({ "a.txt": "a\n" });
  repo.write({ [`${repo.home}/.claude/settings.json`]: settings });
  expect(claudeIn(repo).state).toBe(state);
});
