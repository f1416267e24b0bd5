import { afterAll, describe, expect, test } from "bun:test";
import { call, engineSite, say } from "../../support/agents/engine";
import { HookSession } from "../../support/agents/hooks";
import { sandbox } from "../../support/sandbox";
import { follower } from "../../support/scenarios/following";
import { until } from "../../support/scenarios/recording";

const TOKEN = `ghp_${"a1B2c3".repeat(6)}`;
const paths = ({ changes }) => changes.map(({ path }) => path);

describe("while turn 2 is in its second call", () => {
  const repo = sandbox({ "a.txt": "a\n" });
  afterAll(() => repo[Symbol.dispose]());
  const agent = new HookSession(repo);
  agent.prompt("First");
  agent.write({ "one.txt": "1\n" });
  agent.stop();
  agent.prompt("Second");
  agent.shell(`echo 2 > two.txt; echo ${TOKEN}`);
  agent.startCall("Bash", { command: "npm test" });
  repo.write({ "half.txt": "written by the open call\n" });

  test("show has its calls and their changes, without secrets", () => {
    const { stdout, stderr } = repo.run("show");
    expect(stdout).toMatch(/^Turn 2 {2}running.*\n\nYou\n {2}Second\n\n\[1\] Bash echo 2/);
    expect(stdout).toMatch(/‹secret›\n {2}added two\.txt[\s\S]*\[2\] Bash npm test \(running\)/);
    expect(stdout).not.toContain(TOKEN);
    expect(stderr).toContain("Turn 2 is still running");
  });

  test("its JSON says that it runs, and has no outcome", () => {
    const turn = repo.json("show", "--running", "-p");
    expect(turn).toMatchObject({ turn: 2, running: true, prompt: "Second", patch: expect.stringContaining("+2") });
    expect(turn.items.map(({ status }) => status)).toEqual(["completed", "completed", "running"]);
    expect(turn).not.toHaveProperty("outcome");
    expect(repo.json("show", "1..2").turns.map(({ running }) => running)).toEqual([undefined, true]);
  });

  test("a script that names no turn still gets the newest that has ended", () => {
    expect(repo.json("show")).toMatchObject({ turn: 1, outcome: "completed" });
    expect(repo.json("show", "1..").turns).toHaveLength(1);
    expect(repo.run("show", "last").stdout).toStartWith("Turn 1");
    expect(repo.run("diff").stdout).toStartWith("diff --git a/two.txt");
  });

  test.each([
    ["", [1], ["one.txt"]],
    ["1..", [1], ["one.txt"]],
    ["--running", [2], ["two.txt"]],
    ["2", [2], ["two.txt"]],
    ["..2", [1, 2], ["one.txt", "two.txt"]],
    ["1 2", [1, 2], ["two.txt"]],
    ["1..2 -- one.txt", [1, 2], ["one.txt"]],
    ["2 --worktree", [2], ["half.txt", "two.txt"]],
  ])("diff --json %s", (words, turns, changed) => {
    const diff = repo.json("diff", ...words.split(" ").filter(Boolean));
    expect([diff.turns, paths(diff), diff.running]).toEqual([turns, changed, turns.includes(2) || undefined]);
  });
});

test("a turn without snapshots of its own is compared with the files, and reading it records nothing", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  repo.json("turn", "begin", "-m", "By hand");
  repo.write({ "a.txt": "b\n" });
  const refs = repo.git("for-each-ref", "refs/mendcode");
  expect(repo.run("diff").stdout).toContain("-a\n+b");
  expect(repo.run("show", "-p").stdout).toContain("-a\n+b");
  expect(repo.refusal("show").code).toBe("not_found");
  expect(repo.git("for-each-ref", "refs/mendcode")).toBe(refs);
  repo.json("turn", "end");
  expect(repo.refusal("diff", "--running").message).toContain("No turn is running");
  expect(repo.run("show", "1", "--running").exitCode).toBe(2);
});

test("a turn that has gone back to work is read whole, except by a script that did not ask", () => {
  using repo = sandbox();
  const agent = new HookSession(repo);
  agent.prompt("Build");
  agent.write({ "one.txt": "1\n" });
  agent.stop("Started.");
  agent.send("UserPromptSubmit", { prompt: "<task-notification>\n</task-notification>" });
  agent.write({ "two.txt": "2\n" });
  expect(repo.run("show").stdout).toMatch(/running[\s\S]*Build[\s\S]*one\.txt[\s\S]*Started\.[\s\S]*\[2\] Write two/);
  expect(paths(repo.json("diff", "--running"))).toEqual(["one.txt", "two.txt"]);
  expect(paths(repo.json("show", "1"))).toEqual(["one.txt"]);
});

test("--follow prints each part of a turn once, as it comes. Its JSON waits for the end unless asked", async () => {
  using repo = sandbox();
  const agent = new HookSession(repo);
  agent.prompt(`Use ${TOKEN}`);
  await using text = follower(repo);
  await using ended = follower(repo, "--json");
  await using live = follower(repo, "--json", "--running");
  agent.row("assistant", [{ type: "text", text: `I have ${TOKEN}` }]);
  const end = agent.startCall("Bash", { command: "make" });
  await text.shows("[1] Bash make");
  await live.shows("make");
  repo.write({ "made.txt": "fresh\n" });
  end("compiled");
  await text.shows("+fresh");
  await text.shows("compiled");
  await live.shows("compiled");
  expect(ended.text()).toBe("");
  agent.stop("All built.");
  await Promise.all([text.shows("End of turn 1"), ended.shows("All built."), live.shows('"outcome"')]);

  const parts = /^Turn 1|Use|I have|Bash make|compiled|\+fresh|All built|End of turn 1/gm;
  expect(text.text().match(parts)?.sort()).toEqual(
    ["Turn 1", "Use", "I have", "Bash make", "compiled", "+fresh", "All built", "End of turn 1"].sort(),
  );
  expect(text.text() + live.text()).not.toContain(TOKEN);
  expect(ended.lines()).toEqual([repo.json("show")]);
  expect(live.lines().at(-1)).toEqual(repo.json("show"));
  const streamed = live.lines().flatMap(({ running, items }) => (running ? items : []));
  expect(streamed.filter(({ kind }) => kind === "tool").map(({ status }) => status)).toEqual(["running", "completed"]);
});

test("a turn that send runs can be read and followed", async () => {
  using site = engineSite();
  const { repo } = site;
  await using text = follower(repo);
  const sent = site.send(
    "Work slowly",
    call("shell", { command: "echo two > b.txt" }),
    call("shell", { command: "touch ../waits; until [ -e ../go ]; do sleep 0.05; done; echo released" }),
    say("Finished."),
  );
  try {
    await until(() => repo.exists("../waits"));
    await text.shows("[2] shell touch");
    const { stdout } = repo.run("show");
    expect(stdout).toMatch(/\[1\] shell echo two[\s\S]*\+two[\s\S]*\[2\] shell touch.*\(running\)/);
    expect(stdout).not.toContain("interrupted");
    expect(paths(repo.json("diff", "1"))).toEqual(["b.txt"]);
  } finally {
    repo.write({ "../go": "" });
    await sent;
  }
  await text.shows("End of turn 1");
  expect(text.text().match(/Work slowly$|\[\d\] shell|\+two|^ {2}released|Finished/gm)).toEqual([
    "Work slowly",
    "[1] shell",
    "+two",
    "[2] shell",
    "  released",
    "Finished",
  ]);
});

test("without a log, a running turn's calls are known from the hooks and snapshots", () => {
  using repo = sandbox();
  const agent = new HookSession(repo);
  const send = (event, fields) => agent.send(event, { ...fields, transcript_path: undefined });
  const first = { tool_name: "Bash", tool_input: { command: "make" }, tool_use_id: "first" };
  send("UserPromptSubmit", { prompt: "Build" });
  send("PreToolUse", first);
  repo.write({ "made.txt": "fresh\n" });
  send("PostToolUse", first);
  send("PreToolUse", { ...first, tool_use_id: "second" });
  expect(repo.run("show").stdout).toMatch(/Build\n\n\[1\] \w+ *\n {2}added made\.txt[\s\S]*\[2\] Bash +\(running\)/);
});
