import { expect, test } from "bun:test";
import { endManualTurn } from "../../../core/hooks/manual";
import { conversationOf } from "../../../core/model/conversation";
import { HookSession } from "../../support/agents/hooks";
import { BINARY, sandbox } from "../../support/sandbox";
import { daysAgo, listedIds, ScriptedGh } from "../../support/scenarios/organise";
import { isStored } from "../../support/scenarios/purge";

test("every subcommand has help of its own, and takes only its own options", () => {
  using repo = sandbox();
  const names = Array.from(
    repo.run("session", "-h").stdout.matchAll(/^ {2}([a-z][a-z-]+) {2,}[A-Z]/gm),
    ([, name = ""]) => name,
  );
  expect(names).toContain("remove-worktree");
  for (const name of names)
    expect(repo.run("help", "session", name).stdout).toContain(`Examples:\n  mendcode session ${name}`);
  expect(repo.run("session", "pin", "--ignored")).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("session pin --help"),
  });
  expect(repo.run("session", "renam")).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("`rename`") });
  expect(repo.run("session", "pin", "one", "-s", "other").exitCode).toBe(2);
});

test("a new session is listed while empty, and takes the next command or conversation", () => {
  using repo = sandbox();
  const { session } = repo.json("session", "new", "Rate limits");
  expect(repo.json("sessions").sessions).toMatchObject([
    { id: session, title: "Rate limits", turns: 0, current: true },
  ]);
  expect(repo.json("doctor").ok).toBe(true);
  expect(repo.turn("First", "true")).toMatchObject({ session, turn: 1 });
  const next = repo.json("session", "new").session;
  expect(new HookSession(repo).prompt("Second")).toBe(next);
});

test("a title names its session, and an empty one gives way to the first prompt", () => {
  using repo = sandbox();
  const { session } = repo.turn("First prompt", "true");
  expect(repo.json("session", "rename", " Rate limits ")).toEqual({ session, title: "Rate limits" });
  expect(repo.json("session", "show", "rate limits")).toMatchObject({ id: session, named: true });
  for (const title of ["two\nlines", "x".repeat(121)])
    expect(repo.refusal("session", "rename", title).code).toBe("invalid_input");
  expect(repo.json("session", "rename", "").title).toBe("First prompt");
});

test("tags add up, ignore case, and come off again", () => {
  using repo = sandbox();
  const { session } = repo.turn("Work", "true");
  const steps: [string, string[], string?][] = [
    ["Api auth,#db color:RED", ["Api", "auth", "db"], "red"],
    ["api tag:ui", ["Api", "auth", "db", "ui"], "red"],
    ["--remove API db color:blue", ["auth", "ui"], "red"],
    ["color:none", ["auth", "ui"]],
    ["--clear docs color:pink", ["docs"], "pink"],
    ["--clear", []],
  ];
  for (const [line, tags, color] of steps)
    expect(repo.json("session", "tag", ...line.split(" "))).toEqual({ session, tags, color });
  for (const word of ["color:mauve", "x".repeat(41), "a\x1b[2J"])
    expect(repo.refusal("session", "tag", "fine", word).code).toBe("invalid_input");
  expect(repo.json("session", "tag").tags).toEqual([]);
});

test("what is attached lives in git alone, is redacted, and stays behind in a fork", () => {
  using repo = sandbox();
  const token = `ghp_${"a1B2c3".repeat(6)}`;
  const { session } = repo.turn("Work", "true");
  new ScriptedGh(repo).answer("OPEN", `Use ${token}`);
  for (const args of [["rename"], ["tag"], ["notes", "--set"], ["settle"]]) repo.json("session", ...args, token);
  repo.json("session", "pr", "link");
  repo.json("session", "pin");
  repo.json("label", token);
  const created = repo.json("session", "new", token);
  repo.sh("rm -r .git/mendcode; git gc --quiet --prune=now");
  const masked = "‹secret:1›";
  expect(created.title).toBe(masked);
  expect(repo.json("session", "show", session)).toMatchObject({
    ...{ title: masked, tags: [masked], notes: { text: masked }, archiveReason: masked },
    ...{ pullRequest: { title: `Use ${masked}` }, pinned: true },
  });
  expect(isStored(repo, token)).toBe(false);
  const fork = repo.json("fork", "-s", session).session;
  expect(repo.json("session", "show")).toMatchObject({
    group: "active",
    tags: [],
    notes: { text: "", version: 0 },
    parent: session,
  });
  expect(repo.json("session", "show", session).forks).toEqual([fork]);
  expect(listedIds(repo, "--archived")).toEqual([session]);
  expect(repo.json("doctor").ok).toBe(true);
});

test("stats count what was spent, and the net change of the live turns alone", () => {
  using repo = sandbox({ "a.txt": "one\n" });
  const agent = new HookSession(repo);
  agent.prompt("First");
  agent.write({ "a.txt": "two\n", "scratch.txt": "for a while\n" });
  agent.stop();
  repo.write({ "mine.txt": "by hand\n" });
  agent.prompt("Second");
  agent.shell("rm scratch.txt; printf 'three\\nfour\\n' > a.txt");
  agent.stop();
  repo.turn("Third", { "undone.txt": "x\n" });
  repo.json("undo");
  const turns: { at: number; endedAt: number }[] = repo.json("timeline").turns;
  expect(repo.json("session", "stats")).toMatchObject({
    turns: { live: 2, undone: 1, inherited: 0 },
    tokens: 600,
    usage: { input: 500, output: 100 },
    activeMs: turns.reduce((sum, { at, endedAt }) => sum + endedAt - at, 0),
    tools: [
      { name: "Write", calls: 2 },
      { name: "Bash", calls: 1 },
    ],
    diff: { files: 1, additions: 2, deletions: 1 },
  });
  repo.json("fork");
  expect(repo.json("session", "stats")).toMatchObject({
    turns: { inherited: 2 },
    tokens: 0,
    toolCalls: 0,
    changes: [],
  });
});

test("stats give the share of the input that came from the cache", async () => {
  using repo = sandbox();
  repo.json("turn", "begin", "-m", "Work");
  const usage = { input: 1000, output: 500, cacheRead: 6000, cacheWrite: 1000 };
  await endManualTurn(await daysAgo(repo, 0), {
    outcome: "completed",
    conversation: () => ({ ...conversationOf(), usage }),
  });
  expect(repo.ok([BINARY, "session", "stats"])).toContain("6.0k read (75% of all input), 1.0k written");
});
