import { expect, test } from "bun:test";
import { acpSite } from "../../support/agents/acp";
import { BINARY, type Sandbox, sandbox } from "../../support/sandbox";
import { killFanout, worktreesBeside } from "../../support/scenarios/killed-fanout";
import { gate } from "../../support/scenarios/recording";
import { start } from "../../support/scenarios/sending";
import { sessionsOf } from "../../support/scenarios/team";

function project() {
  const repo = sandbox({ "a.txt": "one\n", ".gitignore": ".env\nopencode.json\n.codex/\n" });
  repo.write({ "a.txt": "mine\n", "opencode.json": "{}", ".codex/config.toml": "" });
  return acpSite({ ant: [] }, repo);
}

function hasClaudeHooks(repo: Sandbox): boolean {
  return repo.json("status").agents.find(({ agent }: { agent: string }) => agent === "claude").state !== "not_set_up";
}

test("gc removes the unused forks of a killed fan-out, with their settings and the borrowed hooks", () => {
  using site = project();
  const { repo } = site;
  const before = repo.state();
  const { directory } = killFanout(repo, "claude", "ant");
  expect([hasClaudeHooks(repo), repo.exists(`${directory}/.codex/config.toml`)]).toEqual([true, true]);
  repo.json("gc");
  expect([worktreesBeside(repo), sessionsOf(repo), repo.state()]).toEqual([[], [], before]);
  expect([repo.git("worktree", "list").split("\n").length, repo.json("doctor").problems]).toEqual([1, []]);
});

test("hooks that the user has asked for since the crash stay", () => {
  using site = project();
  const { repo } = site;
  killFanout(repo, "claude", "ant");
  repo.json("init", "--agent", "claude", "--yes");
  repo.json("gc");
  expect([hasClaudeHooks(repo), worktreesBeside(repo)]).toEqual([true, []]);
});

test.each([
  ["edited a file", "echo more >> a.txt"],
  ["made an ignored file", "echo A=1 > .env"],
  ["made a file in a folder of settings", "echo mine > .codex/notes"],
  ["committed", "git commit -qam Mine"],
  ["renamed the session", `${BINARY} session rename Mine`],
  ["sent the waiting prompt", `${BINARY} queue send`],
])("a fork in which the user has %s stays, and so does its parent", (_, script) => {
  using site = project();
  const { repo } = site;
  const { id, directory } = killFanout(repo, "ant", "ant");
  repo.sh(`cd ${directory}; ${script}`);
  const files = repo.state(directory);
  repo.json("gc");
  expect([worktreesBeside(repo), repo.state(directory)]).toEqual([[directory], files]);
  expect(sessionsOf(repo)).toContain(id);
  expect(sessionsOf(repo)).toHaveLength(2);
});

test("gc leaves the hooks of a fan-out that is still running", async () => {
  using site = project();
  const { repo } = site;
  const { command, reached, open } = gate(repo);
  repo.write({ "../home/bin/claude": "#!/bin/sh\n" });
  repo.sh("chmod +x ~/bin/claude");
  repo.env.PATH = `${repo.home}/bin:${repo.env.PATH}`;
  const { done } = start(repo, "fanout", `run ${command}`, "claude", "ant");
  await reached();
  repo.json("gc");
  const meanwhile = [hasClaudeHooks(repo), worktreesBeside(repo).length];
  open();
  await done;
  expect([meanwhile, hasClaudeHooks(repo)]).toEqual([[true, 2], false]);
});
