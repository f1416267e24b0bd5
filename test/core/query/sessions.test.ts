import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { mkdirSync, renameSync, rmSync } from "node:fs";
import { createSession } from "../../../core/organise/create";
import { locked } from "../../../core/record/lock";
import { startSession } from "../../../core/record/turns";
import { HookSession } from "../../support/agents/hooks";
import { BINARY, sandbox } from "../../support/sandbox";
import { daysAgo, listedIds } from "../../support/scenarios/organise";

describe("in a project with four sessions", () => {
  const repo = sandbox({ "a.txt": "one\n" });
  const ids = { login: "", limit: "", docs: "", fork: "" };
  const listed = (...args: string[]) =>
    listedIds(repo, ...args)
      .map((id) => Object.entries(ids).find(([, known]) => known === id)?.[0])
      .join(" ");
  afterAll(() => repo[Symbol.dispose]());
  beforeAll(() => {
    ids.login = repo.turn("Fix the login rate limit", "true").session;
    const agent = new HookSession(repo);
    ids.limit = agent.prompt("Limit the rate; fix later");
    agent.stop();
    ids.docs = repo.turn("Write", "true", "--new").session;
    ids.fork = repo.json("fork", "--worktree", `${repo.base}/elsewhere`).session;
    repo.turn("More", "true", "-s", ids.login);
    repo.json("session", "tag", "api-v2", "color:red", "-s", ids.login);
    repo.json("session", "tag", "rapid", "-s", ids.limit);
    repo.json("session", "rename", ids.docs, "Écrire 文档");
  });

  test.each([
    [[], "login fork docs limit"],
    [["--sort", "created"], "fork docs limit login"],
    [["--sort", "name"], "docs login limit fork"],
    [["--named"], "docs"],
    [["RATE", "limit"], "login limit"],
    [["rate limit"], "login"],
    [["login", "rate limit", "tag:api", "color:red"], "login"],
    [['login "rate limit" tag:api color:red'], "login"],
    [["api"], "login limit"],
    [["tag:API"], "login"],
    [["color:none"], "fork docs limit"],
    [["re:^fix"], "login"],
    [["re:^fix the"], "login"],
    [["claude"], "limit"],
    [["scripted"], "limit"],
    [["elsewhere"], "fork"],
    [["mendcode-test"], ""],
    [["écrire", "文档"], "docs"],
    [["(fork"], "fork"],
  ])("%j lists: %s", (args, expected) => {
    expect(listed(...args)).toBe(expected);
  });

  test("a faulty query or order is refused", () => {
    for (const term of ["re:(", "color:mauve"]) expect(repo.refusal("sessions", term).code).toBe("invalid_input");
    expect(repo.run("sessions", "--sort", "size").exitCode).toBe(2);
  });

  test.each([30, 50, 70])("no line is wider than %d columns, and no tag is lost", (width) => {
    const output = repo.ok([BINARY, "sessions"], { env: { COLUMNS: String(width) } });
    expect(Math.max(...output.split("\n").map((line) => Bun.stringWidth(line)))).toBeLessThanOrEqual(width);
    expect(output).toContain("● red  #api-v2");
  });
});

test("sessions are grouped, with their marks and drafts", () => {
  using repo = sandbox();
  const pinned = repo.turn("Pinned one", "true").session;
  repo.json("session", "pin");
  const settled = repo.turn("Settled one", "true", "--new").session;
  repo.json("session", "settle", "shipped");
  const handoff = repo.json("handoff", "Next goal").session;
  const running = repo.json("turn", "begin", "-m", "At work", "--new").session;
  expect(
    repo
      .run("sessions")
      .stdout.replace(/\d{4}-\d\d-\d\d \d\d:\d\d/g, "TIME")
      .split("\n"),
  ).toEqual([
    "Pinned",
    `  ${pinned}  TIME  1 turn   Pinned one`,
    "    idle  run  on main  1 unreviewed",
    "",
    "Active",
    `* ${running}  TIME  0 turns  At work`,
    "    working  manual  on main",
    `  ${handoff}  TIME  1 turn   Next goal`,
    "    draft: Next goal",
    "    idle  run  1 unreviewed",
    "",
    "Settled",
    `  ${settled}  TIME  1 turn   Settled one  (shipped)`,
    "",
  ]);
  expect(repo.json("sessions")).toMatchObject({
    sessions: [{ id: pinned, pinned: true }, { running: true }, { draft: "Next goal" }],
    settled: 1,
  });
  expect(listedIds(repo, "--archived")).toEqual([settled]);
});

test("an empty session is hidden and later removed, unless it was made on purpose", async () => {
  using repo = sandbox();
  const empty = async (days: number) => {
    const workspace = await daysAgo(repo, days);
    const journal = startSession(workspace);
    locked(workspace, (writer) => journal.commit(writer));
    return journal.id;
  };
  const young = await empty(0);
  await empty(2);
  const kept = createSession(await daysAgo(repo, 2)).id;
  expect(listedIds(repo)).toEqual([kept]);
  const journals = repo.git("for-each-ref", "--format=%(refname:lstrip=3)", "refs/mendcode/journal");
  expect(journals.split("\n")).toEqual([young, kept].sort());
});

test("--all-projects lists each project once, from anywhere, and follows one that moves or goes", () => {
  using repo = sandbox({ "a.txt": "one\n" });
  const [plain, gone, moved] = [`${repo.base}/plain`, `${repo.base}/gone`, `${repo.base}/moved`];
  const first = repo.turn("In the repository", "true").session;
  const fork = repo.json("fork", "--worktree").session;
  for (const folder of [plain, gone]) mkdirSync(folder);
  const [second] = [plain, gone].map((folder) => repo.turn("In a plain folder", "true", "-C", folder).session);
  rmSync(gone, { recursive: true });
  expect(listedIds(repo)).toEqual([fork, first]);
  expect(repo.json("sessions", "--all-projects").sessions).toMatchObject([
    { id: second, project: plain, current: false },
    { id: fork, project: repo.root },
    { id: first, project: repo.root, current: true },
  ]);
  expect(repo.json("-C", repo.home, "sessions", "--all-projects", "plain").sessions).toMatchObject([{ id: second }]);
  renameSync(repo.root, moved);
  repo.ok([BINARY, "sessions"], { cwd: moved });
  expect(repo.ok([BINARY, "sessions", "--all-projects"], { cwd: plain })).toContain("moved  In the repository");
});

test("a data folder that cannot be written stops no recording", () => {
  using repo = sandbox();
  repo.write({ [`${repo.home}/.local/share/mendcode/projects`]: "a file in the way" });
  const { session } = repo.turn("Work", "true");
  expect(listedIds(repo, "--all-projects")).toEqual([session]);
});

test("a prompt that undo gave back is shown as the draft, until redo", () => {
  using repo = sandbox();
  repo.turn("First", "true");
  repo.turn("Second\nthoughts", "true");
  repo.json("undo");
  expect(repo.run("sessions").stdout).toContain("First\n    draft: Second thoughts\n    idle");
  repo.json("redo");
  expect(repo.run("sessions").stdout).toContain("First\n    idle");
});
