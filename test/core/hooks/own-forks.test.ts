/** Forks made inside an agent, in the orders of events that `test/agents/own-forks.test.ts` does not reach. */
import { expect, test } from "bun:test";
import { grantedSessions } from "../../../core/store/grants";
import { Journal } from "../../../core/store/journal";
import { HookSession } from "../../support/agents/hooks";
import { type Sandbox, sandbox } from "../../support/sandbox";
import { deleteSession } from "../../support/scenarios/family";
import { holdLock, repositoryOf } from "../../support/scenarios/held-lock";
import { fakeToken } from "../../support/scenarios/recording";

/** A whole turn that writes `NAME.txt`. Returns its session. */
function work(agent: HookSession, name: string, prompt = name): string {
  const session = agent.prompt(prompt);
  agent.write({ [`${name}.txt`]: `${name}\n` });
  agent.stop();
  return session;
}

function lineOf(repo: Sandbox, session: string): string[] {
  const { turns } = repo.json("timeline", "--session", session);
  return turns.flatMap(({ number, preview, reverted }) => (reverted ? [] : `${number} ${preview}`)).sort();
}

const filesOf = (repo: Sandbox) => repo.sh("ls *.txt").replaceAll(".txt", "").trim().split("\n");

function expectSound(repo: Sandbox, session: string): void {
  repo.json("replay", session, "--strict");
  expect(repo.json("doctor").problems).toEqual([]);
  expect(repo.json("status").faults).toEqual([]);
}

function afterOneTurn() {
  const repo = sandbox({ "a.txt": "a\n", ".gitignore": "*.db\n" });
  const agent = new HookSession(repo);
  return { repo, agent, parent: work(agent, "one"), [Symbol.dispose]: () => repo[Symbol.dispose]() };
}

test.each([
  ["a query", (_, repo) => repo.json("status")],
  ["an undo", (_, repo) => expect(repo.json("undo", "--dry-run").files.removed).toEqual(["two.txt"])],
  ["a command in another worktree", (_, repo, session) => repo.json("-C", "../linked", "merge", session, "--dry-run")],
  ["the agent's exit", (fork) => fork.send("SessionEnd")],
  ["the next prompt", (fork) => fork.send("UserPromptSubmit", { prompt: "/timeline", prompt_id: "next" })],
])("a first turn that was interrupted joins when %s closes it", (_, close) => {
  using scene = afterOneTurn();
  const { repo, agent } = scene;
  repo.git("worktree", "add", "--quiet", "../linked");
  const fork = agent.fork();
  const session = fork.prompt("two");
  fork.write({ "two.txt": "two\n" });
  fork.interrupt();
  close(fork, repo, session);
  expect(lineOf(repo, session)).toEqual(["1 one", "2 two"]);
  expect(repo.json("undo").files.removed).toEqual(["two.txt"]);
  expectSound(repo, session);
});

test("hooks that were spooled join at the turn that was forked, though the parent has gone on", async () => {
  using scene = afterOneTurn();
  const { repo, agent, parent } = scene;
  const fork = agent.fork();
  using lock = holdLock(repo);
  work(agent, "later");
  work(fork, "forked");
  await lock.release();
  const { session } = repo.json("status");
  expect(lineOf(repo, session)).toEqual(["1 one", "2 forked"]);
  repo.json("switch", parent);
  expect(filesOf(repo)).toEqual(["a", "later", "one"]);
  expectSound(repo, session);
});

test("a turn that the parent has undone stays undone: the model is told, and a merge does not bring it back", () => {
  using scene = afterOneTurn();
  const { repo, agent } = scene;
  work(agent, "unwanted");
  repo.json("undo");
  const fork = agent.fork();
  const session = work(fork, "forked");
  expect(lineOf(repo, session)).toEqual(["1 one", "3 forked"]);
  work(fork, "more");
  expect(fork.answer.hookSpecificOutput.additionalContext).toContain('Turn 2 ("unwanted") was taken back');
  expect(fork.answer.hookSpecificOutput.additionalContext).not.toContain("forked");
  repo.json("merge");
  expect(filesOf(repo)).toEqual(["a", "forked", "more", "one"]);
  expectSound(repo, session);
});

test("a hand edit before the first prompt stays through undo and switch, and the model gets no digest", () => {
  using scene = afterOneTurn();
  const { repo, agent, parent } = scene;
  repo.write({ "mine.txt": "mine\n" });
  const fork = agent.fork();
  const session = work(fork, "forked");
  work(fork, "more");
  expect(fork.answer).toEqual({});
  expect(repo.git("log", "--format=%s", `mendcode/sessions/${session}`).split("\n")).toEqual([
    "more",
    "forked",
    "Edits between turns",
    "one",
    "Start of session",
  ]);
  repo.json("switch", parent);
  expect(filesOf(repo)).toEqual(["a", "mine", "one"]);
  repo.json("switch", session);
  repo.json("undo", "2");
  expect(filesOf(repo)).toEqual(["a", "mine", "one"]);
});

test("a parent that works during the fork's first turn stays the shown session", () => {
  using scene = afterOneTurn();
  const { repo, agent, parent } = scene;
  const fork = agent.fork();
  const session = fork.prompt("forked");
  work(agent, "meanwhile");
  fork.write({ "forked.txt": "forked\n" });
  fork.stop();
  expect(repo.json("status").session).toBe(parent);
  repo.json("switch", session);
  expect(filesOf(repo)).toEqual(["a", "forked", "one"]);
  repo.json("merge");
  expect(filesOf(repo)).toEqual(["a", "forked", "meanwhile", "one"]);
});

test("a fork keeps a turn that its parent's conversation has since rewound", () => {
  using scene = afterOneTurn();
  const { repo, agent, parent } = scene;
  const rewind = agent.rewindPoint();
  work(agent, "two");
  const fork = agent.fork();
  rewind();
  work(agent, "instead");
  const session = work(fork, "forked");
  expect(repo.run("timeline", "--session", parent).stdout).toContain("rewound");
  expect(repo.run("timeline", "--session", session).stdout).not.toContain("rewound");
  expect(lineOf(repo, session)).toEqual(["1 one", "2 two", "3 forked"]);
});

test("a thread that the first prompt mentions stays readable", () => {
  using scene = afterOneTurn();
  const { repo, agent } = scene;
  const other = work(new HookSession(repo), "other");
  const session = work(agent.fork(), "forked", `As in @thread:${other}`);
  const journal = Journal.open(repositoryOf(repo), session);
  expect([journal.state.last, grantedSessions(journal)]).toEqual([2, [other]]);
});

test("the files that another worktree lacks are no work of the fork's", () => {
  using scene = afterOneTurn();
  const { repo, agent } = scene;
  repo.git("worktree", "add", "--quiet", "../linked");
  const session = work(agent.fork(`${repo.base}/linked`), "forked");
  const compared = repo.json("compare").sessions.find((it) => it.session === session);
  expect(compared).toMatchObject({ files: 1, additions: 1, deletions: 0 });
  repo.json("merge");
  expect(filesOf(repo)).toEqual(["a", "forked", "one"]);
  expectSound(repo, session);
});

test("a fork of a fork is merged into the first session with both forks' turns", () => {
  using scene = afterOneTurn();
  const { repo, agent, parent } = scene;
  const child = agent.fork();
  const middle = work(child, "two");
  const session = work(child.fork(), "three");
  expect(repo.run("tree").stdout).toMatch(new RegExp(`${middle}.*\n.*2  two.*\n.*${session}`));
  repo.json("merge", session, "--into", parent);
  repo.json("undo");
  expect(filesOf(repo)).toEqual(["a", "one"]);
});

test("what the first turn noted under its first number follows it: a title, secrets, ignored files", () => {
  using repo = sandbox({ "a.txt": "a\n", ".gitignore": "*.db\n" });
  repo.write({ "data.db": "rows\n" });
  const agent = new HookSession(repo);
  work(agent, "one", `Use ${fakeToken("aB3")}`);
  const fork = agent.fork();
  const session = fork.prompt(`Try ${fakeToken("cD4")}`);
  repo.json("session", "rename", "Mine");
  fork.shell("rm data.db");
  fork.stop();
  expect(lineOf(repo, session)).toEqual(["1 Use ‹secret:1›", "2 Try ‹secret:2›"]);
  expect(repo.json("status").title).toBe("Mine");
  expect(repo.run("recover").stdout).toContain("turn 2");
  repo.json("undo");
  expect(repo.read("data.db")).toBe("rows\n");
  expectSound(repo, session);
});

test("a session that was pushed during its first turn becomes a fork on the remote too", () => {
  using scene = afterOneTurn();
  const { repo, agent, parent } = scene;
  repo.sh("git init -q --bare ../remote; git remote add origin ../remote");
  const fork = agent.fork();
  const session = fork.prompt("forked");
  repo.json("push");
  fork.stop();
  repo.json("push");
  const state = JSON.parse(repo.sh(`git -C ../remote show mendcode/journal/${session}:head.json`));
  expect(state).toMatchObject({ parent: { session: parent, atTurn: 1 }, last: 2 });
});

test.each([
  ["its newest prompt was never recorded", ({ agent }) => agent.row("user", "Unrecorded")],
  [
    "the commit of that turn is damaged",
    ({ repo, parent }) => {
      const commit = repo.git("rev-parse", `mendcode/sessions/${parent}`);
      repo.sh(`rm -f .git/objects/${commit.slice(0, 2)}/${commit.slice(2)}`);
    },
  ],
  ["its parent was deleted", ({ repo, parent }) => deleteSession(repo, parent)],
])("a fork stands alone, with its history in its first turn, if %s", (_, prepare) => {
  using scene = afterOneTurn();
  const { repo, agent } = scene;
  prepare(scene);
  const session = work(agent.fork(), "forked");
  expect(lineOf(repo, session)).toEqual(["1 forked"]);
  expect(repo.git("show", `mendcode/sessions/${session}:native.jsonl`)).toContain('"content":"one"');
});
