import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { acpSite } from "../../support/agents/acp";
import { Sandbox, sandbox } from "../../support/sandbox";
import { gate, until } from "../../support/scenarios/recording";
import { result, start } from "../../support/scenarios/sending";
import { lacksProc, processesIn } from "../../support/system/processes";

const TWO = { ant: [], bee: [] };
const SIGN = "run echo WHO >> a.txt\nsay Signed by WHO";

function everything(repo: Sandbox) {
  const git = repo.sh("git for-each-ref; git worktree list; git status --porcelain; git diff --cached");
  return { files: repo.state(), git, beside: readdirSync(repo.base) };
}

test("agents work side by side on the checkout as it is, and one is checked and merged", async () => {
  using site = acpSite(TWO);
  const { repo } = site;
  const { session } = repo.turn("Earlier work", "echo old > old.txt");
  repo.sh("echo mine >> a.txt; git add a.txt; echo new > untracked.txt");
  const mine = () => [repo.state(), repo.sh("git status --porcelain; git rev-parse HEAD"), repo.json("timeline")];
  const before = mine();
  const meet = `run touch ~/WHO.here; until [ -e ~/ant.here -a -e ~/bee.here ]; do sleep 0.05; done`;
  const { exitCode, parent, sessions } = await result(repo, "fanout", `${meet}\n${SIGN}`, "ant", "bee:large");
  expect([exitCode, parent]).toEqual([0, session]);
  expect(sessions).toMatchObject([
    { agent: "ant", turn: 2, text: "Signed by ant", files: 1, additions: 1 },
    { agent: "bee", model: "large", text: "Signed by bee", files: 1, additions: 1 },
  ]);
  expect(repo.read(`${sessions[0].directory}/untracked.txt`)).toBe("new\n");
  expect(site.told("bee")).toContain("Earlier work");
  expect(mine()).toEqual(before);

  expect((await result(repo, "compare", "--exec", "grep bee a.txt")).sessions).toMatchObject([
    { check: { exitCode: 1 } },
    { check: { exitCode: 0 } },
  ]);
  repo.json("merge", sessions[1].session);
  expect(repo.read("a.txt")).toBe("one\ntwo\nmine\nbee\n");
  repo.json("undo");
  expect(repo.read("a.txt")).toBe("one\ntwo\nmine\n");
  repo.json("session", "remove-worktree", sessions[0].session);
  expect([repo.run("doctor").exitCode, repo.fsck()]).toEqual([0, ""]);
  expect(repo.json("replay", sessions[1].session).deterministic).toBe(true);
});

test.each([
  ["a repository", () => sandbox({ "b.txt": "" })],
  ["a repository without a commit", () => sandbox()],
  ["a plain folder", () => new Sandbox()],
])("with no session yet in %s, the forks get a parent to be merged into", async (_, make) => {
  using site = acpSite(TWO, make());
  const { repo } = site;
  repo.write({ "a.txt": "mine\n" });
  const { sessions } = await result(repo, "fanout", SIGN, "ant", "ant");
  expect(sessions).toMatchObject([{ label: "ant #1" }, { label: "ant #2" }]);
  expect(repo.json("compare").sessions).toMatchObject([{ additions: 1 }, { additions: 1 }]);
  repo.json("merge", sessions[0].session);
  expect(repo.read("a.txt")).toBe("mine\nant\n");
  expect(repo.run("doctor").exitCode).toBe(0);
});

test("a session that the checkout does not show is fanned out with its own files", async () => {
  using site = acpSite(TWO);
  const { repo } = site;
  const { session } = repo.turn("First", "echo first > a.txt");
  const other = repo.turn("Second", "echo second > a.txt", "--new");
  const { sessions } = await result(repo, "fanout", SIGN, "ant", "bee", "-s", session);
  expect(repo.read(`${sessions[0].directory}/a.txt`)).toBe("first\nant\n");
  expect([repo.read("a.txt"), repo.json("timeline").session]).toEqual(["second\n", other.session]);
});

test("each agent gets the waiting digests and the project's ignored settings, even with --no-copy", async () => {
  using site = acpSite(TWO);
  const { repo } = site;
  const rules = '{"permission":{"bash":"deny"}}';
  repo.write({ ".gitignore": "opencode.json\n.env\n", "opencode.json": rules, ".env": "A=1" });
  const { session } = repo.turn("First", "true");
  repo.json("fork");
  const aside = repo.turn("An aside", "true");
  repo.json("merge", aside.session, "--context-only");
  repo.json("switch", session);
  const { sessions } = await result(repo, "fanout", SIGN, "ant", "bee", "--no-copy");
  expect(site.told("bee")).toContain("An aside");
  expect(repo.read(`${sessions[1].directory}/opencode.json`)).toBe(rules);
  expect(repo.exists(`${sessions[1].directory}/.env`)).toBe(false);
});

test("off a terminal progress is plain lines, nothing is allowed unasked, and one failure stops no other", () => {
  using site = acpSite({ ant: ["login"], bee: [] });
  const { exitCode, stdout, stderr } = site.repo.run("fanout", `ask touch b\n${SIGN}`, "ant", "bee");
  expect(exitCode).toBe(1);
  for (const line of [
    "[ant] failed after",
    "[bee] execute echo bee >> a.txt",
    "[bee] completed",
    "asked: [bee] touch b",
  ])
    expect(stderr).toContain(line);
  expect(stdout).toMatch(/bee +completed +1 +1 .*Signed by bee.*ant: ant wants a login/s);
  expect(stdout + stderr).not.toContain("\x1b");
});

test.skipIf(lacksProc())("Ctrl-C cancels all, and leaves no process", async () => {
  using site = acpSite(TWO);
  const { repo } = site;
  const { child, done } = start(repo, "fanout", "run touch ~/WHO.here; sleep 600", "ant", "bee", "--json");
  await until(() => ["ant", "bee"].every((name) => repo.exists(`${repo.home}/${name}.here`)));
  child.kill("SIGINT");
  const { exitCode, stdout } = await done;
  expect([exitCode, JSON.parse(stdout).sessions]).toMatchObject([
    1,
    [{ outcome: "cancelled" }, { outcome: "cancelled" }],
  ]);
  expect(processesIn(repo)).toEqual([]);
});

test.each([
  [["Go", "ant"], 2, "2 to 8"],
  [["Go", ...Array(9).fill("ant")], 2, "2 to 8"],
  [["Go", "ant", "bee:"], 2, "AGENT:MODEL"],
  [[" ", "ant", "bee"], 1, "empty"],
  [["Go", "ant", "wasp"], 1, "builtin, ant, bee"],
  [["Go", "ant", "builtin"], 1, "model"],
])("fanout %j is refused, and changes nothing", (args, status, words) => {
  using site = acpSite(TWO);
  const before = everything(site.repo);
  const { exitCode, stderr } = site.repo.run("fanout", ...args);
  expect([exitCode, stderr]).toEqual([status, expect.stringContaining(words)]);
  expect(everything(site.repo)).toEqual(before);
});

test.each([false, true])("if a later agent's set-up fails, none starts and all goes (session: %p)", (hasSession) => {
  using site = acpSite(TWO);
  const { repo } = site;
  repo.sh("mkdir ~/bin .gemini; printf '#!/bin/sh\\n' | tee ~/bin/claude ~/bin/gemini; chmod +x ~/bin/*");
  repo.write({ ".gemini/settings.json": "{ broken" });
  repo.env.PATH = `${repo.home}/bin:${repo.env.PATH}`;
  if (hasSession) repo.turn("First", "true");
  const before = everything(repo);
  expect(repo.refusal("fanout", SIGN, "ant", "claude", "gemini").message).toContain("No agent was started");
  expect([everything(repo), site.log()]).toEqual([before, []]);
});

test("Ctrl-C during set-up starts no agent, and leaves nothing", async () => {
  using site = acpSite(TWO);
  const { repo } = site;
  const { command, reached, open } = gate(repo);
  const wrapper = `#!/bin/sh\ncase "$*" in *read-tree*) ${command};; esac\nexec ${Bun.which("git")} "$@"\n`;
  const before = everything(repo);
  repo.write({ [`${repo.home}/bin/git`]: wrapper });
  repo.sh("chmod +x ~/bin/git");
  repo.env.PATH = `${repo.home}/bin:${repo.env.PATH}`;
  const { child, done } = start(repo, "fanout", SIGN, "ant", "bee", "--json");
  await reached();
  child.kill("SIGINT");
  open();
  expect(JSON.parse((await done).stdout).error.code).toBe("cancelled");
  expect([everything(repo), site.log()]).toEqual([before, []]);
});
