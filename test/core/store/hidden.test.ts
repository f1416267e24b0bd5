import { expect, test } from "bun:test";
import { HookSession } from "../../support/agents/hooks";
import { type Sandbox, sandbox } from "../../support/sandbox";
import { prompts, statuses, Team } from "../../support/scenarios/team";

const commitCount = (repo: Sandbox) => Number(repo.git("rev-list", "--count", "--glob=refs/mendcode/[js]*"));

function turnWithCalls(agent: HookSession, name: string, calls: number): string {
  const session = agent.prompt(name);
  for (let call = 1; call <= calls; call++) agent.shell(`echo ${name} ${call} >> log.txt`);
  agent.stop();
  return session;
}

/** The agent's log gains a reply after the turn has ended. */
function replyLate(agent: HookSession): void {
  agent.row("assistant", [{ type: "text", text: "One more thing." }]);
  agent.send("SessionEnd");
}

test("a turn adds two commits however many calls it makes, and one each for hand edits and a late reply", () => {
  using repo = sandbox({ "log.txt": "" });
  const agent = new HookSession(repo);
  turnWithCalls(agent, "First", 1);
  const added = (work: () => void) => {
    const before = commitCount(repo);
    work();
    return commitCount(repo) - before;
  };
  expect(added(() => turnWithCalls(agent, "Long", 18))).toBe(2);
  repo.write({ "hand.txt": "mine\n" });
  expect(added(() => turnWithCalls(agent, "After edits", 2))).toBe(3);
  expect(added(() => replyLate(agent))).toBe(1);
  expect(repo.json("replay", "--strict")).toMatchObject({ applied: 1 + 4 + 38 + 6 + 1, liveMatch: "yes" });
  repo.json("undo");
  repo.json("undo", "--part", "18");
  expect(repo.read("log.txt")).toEndWith("Long 17\n");
});

test.each([[[]], [["--graph"]], [["--date-order"]]])("git log --all %j lists the user's commits first", (flags) => {
  using repo = sandbox({ "log.txt": "" });
  const agent = new HookSession(repo);
  turnWithCalls(agent, "First", 2);
  repo.sh("git checkout -qb side; git commit -qam Side; git checkout -q main");
  turnWithCalls(agent, "Second", 2);
  repo.json("fork", "1", "--keep-files");
  agent.prompt("Still running");
  for (const prepare of ["true", "git commit-graph write --reachable"]) {
    repo.sh(prepare);
    const authors = repo.git("log", "--all", "--format=<%an>", ...flags).match(/<\w+>/g) ?? [];
    expect(authors.slice(0, 3)).toEqual(["<Test>", "<Test>", "<mendcode>"]);
    expect(authors.slice(2)).not.toContain("<Test>");
  }
});

test("git shows a turn's true date", () => {
  using repo = sandbox({ "log.txt": "" });
  const { session } = repo.turn("First", "echo one > log.txt");
  const shown = Number(repo.git("log", "-1", "--format=%at", `mendcode/sessions/${session}`));
  expect(Math.abs(shown * 1000 - repo.json("timeline").turns[0].at)).toBeLessThan(60_000);
});

test("git log --all -p does not list the steps' files", () => {
  using repo = sandbox({ "log.txt": "" });
  const agent = new HookSession(repo);
  turnWithCalls(agent, "First", 2);
  repo.json("label", "done");
  turnWithCalls(agent, "Second", 1);
  repo.json("undo");
  const listed = repo.git("log", "--all", "--name-only", "--format=");
  expect(listed).toContain("worktree/log.txt");
  expect(listed).not.toContain("steps/");
});

test("git gc --prune=now between any two hooks loses no step, and a fork keeps those that it inherits", () => {
  using repo = sandbox({ "log.txt": "" });
  const agent = new HookSession(repo);
  const session = agent.prompt("Count");
  for (const number of [1, 2, 3]) {
    agent.shell(`echo ${number} > log.txt`);
    repo.git("gc", "--quiet", "--prune=now");
  }
  agent.stop();
  repo.json("fork");
  repo.json("session", "delete", session, "--yes");
  repo.git("gc", "--quiet", "--prune=now");
  repo.json("undo", "--part", "2");
  expect([repo.read("log.txt"), repo.fsck(), repo.json("doctor").problems]).toEqual(["1\n", "", []]);
});

test("a reply that comes after its turn was pushed reaches the other clone", () => {
  using team = new Team({ "log.txt": "" });
  const { laptop, desktop } = team;
  const agent = new HookSession(laptop);
  const session = turnWithCalls(agent, "First", 2);
  laptop.json("push");
  desktop.json("fetch");
  replyLate(agent);
  expect(statuses(laptop, "push")).toEqual(["updated"]);
  expect(statuses(desktop, "fetch")).toEqual(["updated"]);
  expect(desktop.run("show", "-s", session).stdout).toContain("One more thing.");
  const tips = [laptop, desktop].map((repo) => repo.git("rev-parse", `mendcode/journal/${session}`));
  expect(tips[0]).toBe(tips[1]);
});

test("a turn that has gone on after its end is pushed as it was at that end", () => {
  using team = new Team({ "log.txt": "" });
  const { laptop, desktop } = team;
  const agent = new HookSession(laptop);
  const session = turnWithCalls(agent, "First", 1);
  agent.startCall("Bash", { command: "sleep 1" });
  expect(laptop.json("push").sessions[0].notes).toEqual(["Turn 1 is still running, and was left out."]);
  expect(statuses(laptop, "push")).toEqual(["up_to_date"]);
  desktop.json("fetch");
  expect(prompts(desktop, session)).toEqual(["First"]);
});

test("a session is fetched although its steps together hold more paths than one snapshot may", () => {
  using team = new Team({ "log.txt": "", "a.txt": "", "b.txt": "" });
  turnWithCalls(new HookSession(team.laptop), "First", 8);
  team.laptop.json("push");
  team.desktop.write({ ".mendcode.yaml": "limits: { paths: 12 }" });
  expect(statuses(team.desktop, "fetch")).toEqual(["new"]);
});
