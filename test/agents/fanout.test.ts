import { expect, test } from "bun:test";
import { dirname } from "node:path";
import { acpSite } from "../support/agents/acp";
import { ChatServer, call } from "../support/agents/engine";
import { say } from "../support/agents/model-server";
import * as responses from "../support/agents/responses-server";
import { BINARY, type Sandbox } from "../support/sandbox";
import { worktreesBeside } from "../support/scenarios/killed-fanout";
import { until } from "../support/scenarios/recording";
import { result, start } from "../support/scenarios/sending";
import { processesIn } from "../support/system/processes";
import { startScreen } from "../support/system/screen";
import { lacks } from "../support/system/tools";
import { Claude, shell as claudeShell } from "./claude";
import { Codex, shell as codexShell } from "./codex";
import { rigFor } from "./profiles/profile";
import { programPath } from "./programs";

const AGENTS = ["claude", "codex", "builtin:test/main"];

/** Claude Code, Codex and the built-in engine in one project. The user lets Claude Code run commands. */
function threeAgents() {
  const stack = new AsyncDisposableStack();
  const claude = stack.use(new Claude());
  const { repo } = claude;
  const codex = stack.use(new Codex(repo));
  const engine = stack.use(new ChatServer());
  engine.configure(repo);
  Object.assign(repo.env, claude.env, codex.env, { PATH: `${dirname(programPath("claude"))}:${repo.env.PATH}` });
  repo.write({ [`${repo.home}/.claude/settings.json`]: '{"permissions":{"allow":["Bash"],"defaultMode":"default"}}' });
  return {
    repo,
    script(prompt: string, command: (agent: string) => string) {
      claude.model.script(prompt, claudeShell(command("claude")), say("Claude is done."));
      codex.model.script(prompt, codexShell(command("codex")), responses.say("Codex is done."));
      engine.script(prompt, call("shell", { command: command("builtin") }), say("The engine is done."));
    },
    [Symbol.asyncDispose]: () => stack.disposeAsync(),
  };
}

test.each(["with", "without"])("three real agents fan out %s init, and the best is merged", async (init) => {
  await using site = threeAgents();
  const { repo } = site;
  if (init === "without") repo.json("init", "--remove", "--agent", "claude,codex");
  repo.write({ "greet.txt": "hello\nmine\n" });
  const before = repo.state();
  site.script("Sign it", (agent) => `echo ${agent} >> greet.txt`);
  const { exitCode, sessions } = await result(repo, "fanout", "Sign it", ...AGENTS, "--allow", "command");
  expect(sessions).toMatchObject(
    ["Claude", "Codex", "The engine"].map((who) => ({ text: `${who} is done.`, files: 1, additions: 1 })),
  );
  expect([exitCode, repo.state()]).toEqual([0, before]);
  expect(repo.json("sessions").sessions).toHaveLength(4);
  const checked = await result(repo, "compare", "--exec", "grep -q codex greet.txt");
  expect(checked.sessions).toMatchObject([1, 0, 1].map((exitCode) => ({ check: { exitCode } })));
  expect(repo.json("merge", sessions[1].session).files.restored).toEqual(["greet.txt"]);
  expect(repo.state()).toEqual({ ...before, "greet.txt": expect.stringContaining("hello\nmine\ncodex\n") });
  for (const { session } of sessions) repo.json("session", "remove-worktree", session);
});

/** Two packages and a dependency, installed by npm itself. The test fails, and needs `.env` and a build to pass. */
function installWorkspace(repo: Sandbox) {
  const manifest = (fields: object) => JSON.stringify({ version: "1.0.0", ...fields });
  repo.write({
    "package.json": manifest({
      workspaces: ["packages/*"],
      scripts: { test: "npm run build --workspace @shop/prices && shop-check" },
    }),
    "packages/prices/package.json": manifest({
      name: "@shop/prices",
      main: "dist/total.js",
      scripts: { build: "mkdir -p dist && cp total.js dist" },
    }),
    "packages/prices/total.js": "exports.total = (a, b) => a - b;\n",
    "packages/check/package.json": manifest({ name: "@shop/check", bin: { "shop-check": "check.js" } }),
    "packages/check/check.js": `#!/usr/bin/env node
      const expected = Number(require("fs").readFileSync(".env", "utf8").split("=")[1]);
      require("assert").equal(require("@shop/prices").total(1, 2), expected);
      console.log(require("picocolors").green("passed on port " + process.env.MENDCODE_PORT));`,
    ".gitignore": "node_modules/\ndist/\n.env\n",
    ".env": "EXPECTED=3\n",
  });
  Object.assign(repo.env, { npm_config_offline: "true", npm_config_update_notifier: "false" });
  repo.sh(`tar -czf picocolors.tgz -C ${import.meta.dir}/../../node_modules picocolors
    npm install --no-audit ./picocolors.tgz; git add -A; git commit -qm Workspace`);
}

test("two real agents run the tests of an npm workspace in their forks, with no config, and one is kept", async () => {
  await using site = threeAgents();
  const { repo } = site;
  installWorkspace(repo);
  expect(repo.exec(["npm", "test"]).exitCode).not.toBe(0);
  const fix = (agent) => `sed -i 's/a - b/${agent === "codex" ? "a + b" : "a * b"}/' packages/prices/total.js`;
  site.script("Fix the total", (agent) => `${fix(agent)}; npm test > ${agent}.txt 2>&1; true`);
  const [claude, codex] = (await result(repo, "fanout", "Fix the total", "claude", "codex")).sessions;

  expect(repo.read(`${claude.directory}/claude.txt`)).toContain("2 == 3");
  expect(repo.read(`${codex.directory}/codex.txt`)).toContain(`passed on port ${codex.port}`);
  const checked = await result(repo, "compare", "--exec", "npm test");
  expect(checked.sessions).toMatchObject([1, 0].map((exitCode) => ({ check: { exitCode } })));
  expect(repo.read("packages/prices/dist/total.js")).toContain("a - b");
  expect(repo.json("merge", codex.session, "--clean", "--others").cleaned).toMatchObject(
    Array(2).fill({ settled: true }),
  );
  expect([worktreesBeside(repo), repo.exec(["npm", "test"]).exitCode]).toEqual([[], 0]);
});

test.each(["pi", "opencode", "gemini"] as const)("%s works in its worktree, beside another agent", async (name) => {
  await using rig = rigFor(name);
  const { repo } = rig;
  acpSite({ ant: [] }, repo);
  const before = repo.state();
  rig.script("say Touch it", { shell: "touch new.txt" }, "Touched.");
  const { sessions } = await result(repo, "fanout", "say Touch it", name, "ant");
  expect(sessions).toMatchObject([{ text: "Touched.", files: 1 }, { text: "Touch it" }]);
  expect(repo.state()).toEqual(before);
});

test("a deny rule that git ignores holds in the worktree, and --allow does not lift it", async () => {
  await using site = threeAgents();
  const { repo } = site;
  const local = ".claude/settings.local.json";
  repo.write({
    [local]: JSON.stringify({ ...JSON.parse(repo.read(local)), permissions: { deny: ["Bash(touch:*)"] } }),
  });
  expect(repo.git("status", "--porcelain")).toBe("");
  site.script("Touch it", () => "touch new.txt");
  const { sessions } = await result(repo, "fanout", "Touch it", "claude", "builtin", "--allow", "write,command");
  expect(sessions).toMatchObject([0, 1].map((files) => ({ outcome: "completed", files })));
});

test("Ctrl-C ends three real agents and their commands", async () => {
  await using site = threeAgents();
  const { repo } = site;
  site.script("Wait", () => "touch waiting; tail -f waiting");
  const { child, done } = start(repo, "fanout", "Wait", ...AGENTS, "--allow", "command", "--json");
  await until(() => [...new Bun.Glob("project-*/waiting").scanSync(repo.base)].length === 3);
  child.kill("SIGINT");
  expect(JSON.parse((await done).stdout).sessions).toMatchObject(AGENTS.map(() => ({ outcome: "cancelled" })));
  expect(processesIn(repo)).toEqual([]);
});

test.skipIf(lacks("tmux"))(
  "on a terminal, questions come one at a time, and the board gives way to the result",
  async () => {
    using site = acpSite({ ant: [], bee: [] });
    const prompt = "ask touch asked\nrun touch ~/WHO.here; [ WHO = ant ] || sleep 600";
    const argv = [
      "sh",
      "-c",
      'trap : INT; "$@"; echo "Exit $?"; sleep 600',
      "sh",
      BINARY,
      "fanout",
      prompt,
      "ant",
      "bee",
    ];
    using screen = startScreen(site.repo, argv, 100, 40);
    for (const asked of [1, 2]) {
      await until(() => screen.text().split("Allow this?").length === asked + 1, screen.text);
      screen.press("y");
    }
    await until(
      () => /✓ ant +\d+s +2 calls +completed\n. bee +\d+s +2 calls +execute touch/.test(screen.text()),
      screen.text,
    );
    screen.press("C-c");
    await screen.shows("Exit 1");
    expect(screen.text()).toMatch(/ant +completed.*bee +cancelled/s);
    expect(screen.text()).not.toContain("2 calls");
  },
);
