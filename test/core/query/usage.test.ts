import { expect, test } from "bun:test";
import { HookSession } from "../../support/agents/hooks";
import { ClaudeLog, FORMATS, jsonLines } from "../../support/agents/logs";
import { BINARY, sandbox } from "../../support/sandbox";
import { deleteSession } from "../../support/scenarios/family";
import { imported, saved } from "../../support/scenarios/importing";

/** A reply of 100 tokens in and 20 out then costs a dollar. */
const DOLLAR = "{input: 8000, output: 10000}";
const PRICED = { ".mendcode.yaml": `prices:\n  scripted: ${DOLLAR}\n  model-1: ${DOLLAR}\nedit:\n  enabled: true\n` };

const costs = (repo, ...flags) => repo.json("usage", ...flags).rows.map(({ key, cost }) => [key, cost]);
const totalOf = (repo, ...flags) => repo.json("usage", ...flags).total.cost;

function reply(log, model, usage) {
  const message = { id: `msg_${log.rows.length}`, role: "assistant", model, content: "Done", usage };
  return log.add("assistant", { message });
}

function say(agent, prompt) {
  const session = agent.prompt(prompt);
  agent.stop();
  return session;
}

test("each request and sub-agent has its own model's price, and the total says what it leaves out", () => {
  using repo = sandbox();
  const child = reply(new ClaudeLog().user("Survey"), "claude-haiku-4-5", { input_tokens: 1_000_000 });
  repo.write({
    "../log/subagents/agent-a1.jsonl": jsonLines(child.rows.map((row) => ({ ...row, isSidechain: true }))),
  });
  const log = new ClaudeLog().user("Delegate");
  for (const id of ["a1", "gone"]) {
    log.reply({ type: "tool_use", id, name: "Task", input: { prompt: "Survey" } });
    log.result(id, "Reported", { toolUseResult: { agentId: id, status: "completed" } });
  }
  // Two requests below the size at which the price doubles, and one above.
  for (const input_tokens of [150_000, 150_000, 300_000]) reply(log, "claude-sonnet-4-5-20250929", { input_tokens });
  imported(repo, log.text);
  repo.turn("By hand", "true");
  repo.json("turn", "begin", "-m", "Still going");

  repo.env.COLUMNS = "80";
  const { stdout, stderr } = repo.run("usage", "--by", "model");
  expect(stdout).toMatchInlineSnapshot(`
    "model                        input  output  cache read  cache write      cost
    claude-sonnet-4-5-20250929  600.0k       0           0            0     $2.70
    claude-haiku-4-5              1.0M       0           0            0     $1.00
    model-1                        200      40           0            0  unpriced
    total                         1.6M      40           0            0    $3.70+

    The cost is an estimate at API prices, not a bill. It leaves out:
      240 tokens of unpriced models: model-1
      1 turn with no recorded tokens
      1 sub-agent with no recorded tokens
      1 running turn
    "
  `);
  expect(stderr).toContain("prices:");
  expect(repo.json("usage").total).toEqual({
    input: 1_600_200,
    output: 40,
    cacheRead: 0,
    cacheWrite: 0,
    cost: 3.7,
    unpricedTokens: 240,
    unpricedModels: ["model-1"],
    turnsWithoutTokens: 1,
    unrecordedSubAgents: 1,
    runningTurns: 1,
  });
  // A new price applies to the turns that the index holds already.
  repo.write(PRICED);
  expect(repo.json("usage").total).toMatchObject({ cost: 5.7, unpricedTokens: 0, unpricedModels: [] });
});

test("undone, edited, inherited and merged turns count once, also after their session is deleted", () => {
  using repo = sandbox(PRICED);
  const agent = new HookSession(repo);
  const parent = say(agent, "One");
  expect(totalOf(repo)).toBe(1);
  say(agent, "Two");
  repo.json("undo");
  const { session: fork, directory } = repo.json("fork", "--worktree", `${repo.base}/fork`);
  const forked = new HookSession(repo, directory);
  forked.prompt("Three");
  forked.write({ "a.txt": "a\n", "b.txt": "b\n" });
  forked.stop();

  expect(repo.json("compare").sessions.map(({ cost }) => cost)).toEqual([1, 3]);
  expect(repo.run("compare").stdout).toMatch(/tokens +cost[^$]*120 +~\$1\.00[^$]*360 +~\$3\.00/);
  expect(repo.json("tree").nodes.map(({ cost }) => cost)).toEqual([2, 3]);
  expect(repo.run("tree").stdout).toContain("360 tokens  ~$3.00");
  expect(repo.json("session", "stats", fork)).toMatchObject({ cost: 3, unpricedTokens: 0 });
  expect(repo.run("session", "stats").stdout).toContain("$2.00, an estimate");

  repo.json("merge", fork);
  expect(costs(repo, "--by", "session")).toEqual([
    [fork, 3],
    [parent, 2],
  ]);
  expect(totalOf(repo, "-s", fork)).toBe(3);
  // The turn that the fork inherited is now its own. The undone one went with its session.
  deleteSession(repo, parent);
  expect(costs(repo, "--by", "session")).toEqual([[fork, 4]]);
});

test("a turn counts once after a fork inside the agent, and after imports of its log and its export", () => {
  using repo = sandbox(PRICED);
  const agent = new HookSession(repo);
  const session = say(agent, "One");
  const fork = agent.fork();
  say(fork, "Two");
  expect(totalOf(repo)).toBe(2);
  for (const log of [agent.log, fork.log]) repo.json("import", log);
  repo.json("export", "-s", session, "--format", "json", "-o", `${repo.base}/export.json`);
  repo.json("import", `${repo.base}/export.json`);
  expect(repo.json("sessions").sessions).toHaveLength(5);
  expect(costs(repo, "--by", "session").map(([, cost]) => cost)).toEqual([1, 1]);
});

test("a turn that goes on in another worktree counts once", () => {
  using repo = sandbox(PRICED);
  repo.git("worktree", "add", "-q", `${repo.base}/linked`);
  const agent = new HookSession(repo);
  agent.prompt("Move");
  agent.startCall("EnterWorktree", {})("", { cwd: `${repo.base}/linked` });
  agent.stop("Done.", { cwd: `${repo.base}/linked` });
  expect(repo.json("sessions").sessions.map(({ usage }) => usage.input)).toEqual([200, 200]);
  expect(totalOf(repo)).toBe(2);
});

test("the agent's own price wins, and stays when its reply is edited away", () => {
  using repo = sandbox(PRICED);
  const rows = FORMATS.pi(["One"]);
  const replies = rows.filter(({ message }) => message?.role === "assistant");
  for (const [position, total] of [0, 0.25].entries())
    Object.assign(replies[position].message, { model: "model-1", usage: { input: 100, output: 20, cost: { total } } });
  imported(repo, rows);
  expect(costs(repo, "--by", "agent")).toEqual([["pi", 1.25]]);
  repo.json("edit", "1", repo.json("show").items.at(-1).itemId, "--delete");
  expect(repo.run("show").stdout).not.toContain("Re: One");
  expect(totalOf(repo)).toBe(1.25);
});

test("days are local, and --since goes by them", () => {
  using repo = sandbox(PRICED);
  // Just after 03:00 UTC on 2 January.
  imported(repo, new ClaudeLog().turn("One").text);
  expect([costs(repo), totalOf(repo, "--since", "2026-01-02")]).toEqual([[["2026-01-02", 2]], 2]);
  repo.env.TZ = "America/New_York";
  expect([costs(repo), totalOf(repo, "--since", "2026-01-02")]).toEqual([[["2026-01-01", 2]], 0]);
  expect(repo.run("usage", "--since", "2026-01-02").stdout).toBe("No tokens were recorded.\n");
  for (const flags of [
    ["--by", "week"],
    ["--since", "soon"],
    ["-s", "a", "--all-projects"],
  ])
    expect(repo.run("usage", ...flags).exitCode).toBe(2);
});

test("all projects are added up from outside any, a fetched turn once, within 80 columns", () => {
  using repo = sandbox(PRICED);
  say(new HookSession(repo), `A long prompt \u001b[31m${"that goes on ".repeat(9)}`);
  const clone = `${repo.base}/${"deep/".repeat(12)}clone`;
  repo.git("clone", "-q", repo.root, clone);
  repo.json("-C", clone, "fetch", "origin");
  repo.json("-C", clone, "import", saved(repo, new ClaudeLog().turn("Two").text));
  expect(totalOf(repo, "-C", clone)).toBe(3);

  expect(repo.refusal("-C", repo.home, "usage").code).toBe("not_found");
  const everywhere = ["-C", repo.home, "--all-projects", "--by"];
  expect(costs(repo, ...everywhere, "project")).toEqual([
    [clone, 2],
    [repo.root, 1],
  ]);
  for (const [by, text] of [
    ["project", "/deep/clone "],
    ["session", "A long prompt"],
  ]) {
    const shown = repo.ok([BINARY, "usage", ...everywhere, by], { env: { COLUMNS: "80" } });
    expect(shown).toContain(text);
    expect(shown.split("\n").filter((line) => line.length > 80 || line.includes("\u001b"))).toEqual([]);
  }
});

test("a damaged transcript loses no tokens, and a damaged session hides no other", () => {
  using repo = sandbox(PRICED);
  const session = say(new HookSession(repo), "One");
  const blob = repo.git("rev-parse", `refs/mendcode/sessions/${session}:turn.json`).trim();
  repo.sh(`rm .git/objects/${blob.slice(0, 2)}/${blob.slice(2)}`);
  repo.git("update-ref", "refs/mendcode/journal/broken", "HEAD");
  const { stdout, stderr } = repo.run("usage", "--json");
  expect(JSON.parse(stdout).total).toMatchObject({ input: 100, cost: 1 });
  expect(stderr).toContain("broken cannot be read");
});
