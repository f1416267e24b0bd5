import { expect, test } from "bun:test";
import { readdirSync, statSync } from "node:fs";
import { isNews } from "../../../core/query/board-news";
import { HookSession } from "../../support/agents/hooks";
import { BINARY, sandbox } from "../../support/sandbox";
import { askPermission, IDLE, waitingFor, workingWith } from "../../support/scenarios/board";
import { listedIds } from "../../support/scenarios/organise";

test("sessions, status and tree agree, as a turn works, waits and ends", () => {
  using repo = sandbox();
  const agent = new HookSession(repo);
  const expectAll = (fields: object, text: RegExp) => {
    const [listed, [node], status] = [repo.json("sessions").sessions[0], repo.json("tree").nodes, repo.json("status")];
    for (const json of [listed, node, { ...status, running: status.running !== null }])
      expect(json).toMatchObject({ agent: "claude", branch: "main", worktree: repo.root, ...fields });
    for (const command of ["sessions", "tree", "status"]) expect(repo.run(command).stdout).toMatch(text);
  };
  agent.prompt("Build it");
  expectAll({ state: "working", running: true, unreviewed: 0 }, /working\s/);
  const end = agent.startCall("Bash", { command: "make" });
  expectAll(workingWith("Bash"), /working: Bash \d+s/);
  agent.send("PermissionRequest", { tool_name: "Bash", tool_input: { command: "make" } });
  // With no status file and no logged start, nothing would show an approval.
  const wait = waitingFor("permission", { tool: "Bash", subject: "make", mayBeAnswered: true });
  expectAll(wait, /waiting \d+s for permission \(unless given\): Bash make/);
  end();
  agent.stop();
  expectAll({ ...IDLE, unreviewed: 1 }, /idle[\s\S]*1 unreviewed/);
});

test("a question is shown redacted, inert and within 80 columns, and its note goes with the turn", () => {
  using repo = sandbox({ ".gitignore": ".env\n" });
  repo.write({ ".env": "DB_PASSWORD=plum-Orchard-7731\n" });
  const agent = new HookSession(repo);
  agent.prompt("Connect");
  askPermission(agent, `psql plum-Orchard-7731 \x1b]0;title\x07\u202e\n${"long ".repeat(5000)}`);
  const outputs = ["sessions", "tree"].map((command) => repo.ok([BINARY, command], { env: { COLUMNS: "80" } }));
  for (const line of outputs.join("").split("\n")) expect(Bun.stringWidth(line)).toBeLessThanOrEqual(80);
  for (const output of [...outputs, repo.run("status").stdout, repo.run("sessions", "--json").stdout]) {
    expect(output).toContain("psql ‹secret");
    expect(["plum", "\x1b", "\x07"].filter((text) => output.includes(text))).toEqual([]);
  }
  const folder = `${repo.root}/.git/mendcode/questions`;
  expect(readdirSync(folder).map((name) => statSync(`${folder}/${name}`).mode & 0o777)).toEqual([0o600]);
  agent.stop();
  expect(readdirSync(folder)).toEqual([]);
});

test("the count of unreviewed turns is what review covers", async () => {
  using repo = sandbox();
  const counts: number[] = [];
  const check = () => {
    const { session, turns } = repo.json("review");
    const listed = repo.json("sessions").sessions.find(({ id }) => id === session);
    expect([listed.unreviewed, repo.json("status").unreviewed]).toEqual([turns.length, turns.length]);
    counts.push(turns.length);
  };
  const turn = (name: string) => repo.turn(name, { [name]: "x\n" });
  for (const step of [
    () => ["a", "b", "c"].map(turn),
    () => repo.json("undo"),
    () => turn("d"),
    () => repo.json("revert", "1"),
    () => repo.json("review", "--done"),
    () => ["e", "f"].map(turn),
    () => repo.json("review", "--drop", repo.json("review").hunks[0].id),
    () => repo.json("undo"),
    () => repo.json("fork"),
  ]) {
    step();
    check();
  }
  expect(counts.slice(0, 6)).toEqual([3, 2, 3, 3, 0, 2]);
  // From now on the reviews come from the index.
  await Bun.sleep(2100);
  for (const step of [() => undefined, () => undefined, () => repo.json("review", "--done")]) {
    step();
    check();
  }
  expect(counts.slice(-2)).toEqual([2, 0]);
});

test("--branch finds a turn on any branch that the session was on, and --since recent work", async () => {
  using repo = sandbox({ "a.txt": "a\n" });
  const first = repo.turn("Branch off", "git switch -qc topic").session;
  const second = repo.turn("Stay", "true", "--new").session;
  const fork = repo.json("fork", "--worktree", `${repo.base}/elsewhere`).session;
  const lists = ["main", "topic", "top"].map((name) => listedIds(repo, "--branch", name));
  expect(lists).toEqual([[first], [second, first], []]);
  expect(repo.json("sessions").sessions).toMatchObject([
    { id: fork, branch: null, worktree: `${repo.base}/elsewhere` },
    { branch: "topic" },
    { branch: "topic" },
  ]);
  expect(repo.run("sessions").stdout).toContain("in elsewhere");
  // From now on the sessions' homes come from the index.
  await Bun.sleep(2100);
  repo.json("sessions");
  repo.json("session", "remove-worktree", fork);
  expect(repo.json("session", "show", fork).worktree).toBeNull();

  expect(listedIds(repo, "--since", "1h")).toContain(first);
  expect(repo.run("sessions", "--since", "2999-01-01").stdout).toBe("No session matches.\n");
  for (const args of [["--since", "soon"], ["--bell"], ["--watch", "--archived"]])
    expect(repo.run("sessions", ...args).exitCode).toBe(2);
});

const [idle, working] = [
  { state: "idle", turn: 1 },
  { state: "working", turn: 1 },
] as const;
const waiting = (askedAt: number) => ({ state: "waiting" as const, askedAt, turn: 1 });

test.each([
  ["a question", working, waiting(5), true],
  ["the same question", waiting(5), waiting(5), false],
  ["the same question, after it seemed answered", { ...working, askedAt: 5 }, waiting(5), false],
  ["the next question", waiting(5), waiting(6), true],
  ["an answer", waiting(5), working, false],
  ["a start", idle, { ...working, turn: 2 }, false],
  ["an end", working, idle, true],
  ["a whole turn between two looks", idle, { ...idle, turn: 2 }, true],
  ["nothing", idle, idle, false],
])("the bell, for %s", (_, before, now, rings) => {
  expect(isNews(before, now)).toBe(rings);
});
