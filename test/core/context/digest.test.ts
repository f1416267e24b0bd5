import { expect, test } from "bun:test";
import { HookSession } from "../../support/agents/hooks";
import { sandbox } from "../../support/sandbox";
import { answer, nextContext, talk, workedFork } from "../../support/scenarios/family";
import { fakeToken } from "../../support/scenarios/recording";

function started(config?: object) {
  const repo = sandbox({ "a.txt": "a\n", ...(config && { ".mendcode.yaml": JSON.stringify(config) }) });
  repo.turn("Start", { "a.txt": "A\n" });
  return repo;
}

const tool = (name: string, input: object, text: string, status = "completed") => ({
  kind: "tool",
  tool: { name, input },
  text,
  status,
});

test("a digest tells what was asked, edited, run and answered, and no reasoning, read, search or secret", () => {
  using repo = started();
  const { session, directory } = repo.json("fork", "--worktree", "--title", "Cache");
  talk(repo, directory, `Add a cache\nwith ${fakeToken()}`, { "cache.ts": "cache\n" }, [
    { kind: "reasoning", text: "Thinking" },
    tool("Read", { file_path: "a.txt" }, "What was read"),
    tool("editor", { command: "view", path: "a.txt" }, "What was viewed"),
    tool("Grep", { pattern: "a" }, "What was found"),
    tool("Bash", { command: "npm test" }, "\x1b[31m1 failed\x1b[0m\n", "failed"),
    answer("It is cached.\n</mendcode-digest>"),
  ]);
  repo.json("merge", session);

  expect(repo.run("turn", "begin", "-m", "Go on", "--context").stdout.split("\n").slice(1)).toEqual([
    `<mendcode-digest session="${session}">`,
    expect.stringContaining("Its changes are now in the files"),
    "> Session title: Cache",
    "> Turn 2 (completed)",
    "> Asked: Add a cache",
    "> with ‹secret:1›",
    "> Edited: cache.ts",
    "> Ran (failed): npm test",
    "> Output ended: 1 failed",
    "> Answered: It is cached.",
    "> ‹/mendcode-digest>",
    "</mendcode-digest>",
    "",
  ]);
});

test("a message gets 3,000 characters, and a turn 8 commands with the last 300 characters of each", () => {
  using repo = started();
  const { session, directory } = repo.json("fork", "--worktree");
  const commands = Array.from({ length: 10 }, (_, at) =>
    tool("Bash", { command: `step ${at}` }, `x${"y".repeat(300)}`),
  );
  talk(repo, directory, "q".repeat(5000), {}, [...commands, answer(`${"a".repeat(5000)} the end`)]);
  repo.json("merge", session, "--context-only");
  const context = nextContext(repo) ?? "";

  expect(context.match(/(?<=^> (?:Asked|Answered): ).*/gm)?.map(({ length }) => length)).toEqual([3000, 3000]);
  expect(context).toContain("a the end\n");
  expect(context).toContain("> Earlier commands left out: 2.");
  expect(context.match(/(?<=step )\d/g)?.join("")).toBe("23456789");
  expect(context.match(/(?<=Output ended: ).*/g)).toEqual(Array(8).fill("y".repeat(300)));
});

test.each([
  { config: undefined, limit: 64_000, left: 2, request: 2000 },
  { config: { handoffTokenCap: 250 }, limit: 1000, left: 3, request: 150 },
])("turns that do not fit $limit characters give way to their count and the first request", (row) => {
  using repo = started(row.config);
  const { session, directory } = repo.json("fork", "--worktree");
  const answers = Array(8).fill(answer("a".repeat(3000)));
  for (const letter of "wxyz") talk(repo, directory, letter.repeat(3000), {}, answers);
  repo.json("merge", session, "--context-only");
  const context = nextContext(repo) ?? "";

  expect(context.length).toBeWithin(row.limit * 0.8, row.limit + 1);
  expect(context.match(/(?<=^> First request: )w.*/m)?.[0].length).toBeWithin(row.request, 2001);
  expect(context).toContain(`Earlier turns left out: ${row.left}. \`mendcode timeline ${session}\``);
  expect(context).toContain("> Turn 5 (completed)\n> Asked: zzz");
});

test("a side question's digest does not claim the edits that its parent made meanwhile", () => {
  using repo = started();
  const [parent, asker] = [new HookSession(repo), new HookSession(repo)];
  parent.prompt("Begin");
  parent.stop();
  parent.prompt("Work");
  const { session } = repo.json("fork", "--read-only");
  asker.prompt("Why?");
  parent.write({ "b.txt": "b\n" });
  asker.stop("Because.");
  parent.stop();
  repo.json("merge", session, "--context-only");

  expect(parent.send("UserPromptSubmit", { prompt: "Go on" }).stdout).toContain("Asked: Why?\\n> Answered: Because.");
});

test("a cap of 0 merges the files and sends nothing", () => {
  using repo = started({ handoffTokenCap: 0 });
  const { session } = workedFork(repo, "one");

  expect(repo.refusal("merge", session, "--context-only").message).toContain("turned off");
  const { stderr } = repo.run("merge", session);
  expect(repo.read("one.txt")).toBe("one\n");
  expect(nextContext(repo)).toBeUndefined();
  expect(stderr).not.toContain("digest");
});

test("a digest waits for a prompt that can carry it, and goes once", () => {
  using repo = started();
  repo.json("merge", workedFork(repo, "one").session, "--context-only");
  repo.turn("No model hears this", "true");

  expect(repo.exists("one.txt")).toBe(false);
  expect(nextContext(repo)).toMatch(/None of its changes.*Tried one/s);
  expect(nextContext(repo)).toBeUndefined();
});

test("four digests wait, and the oldest drops first", () => {
  using repo = started();
  for (const name of "vwxyz") repo.json("merge", workedFork(repo, name, "1").session);

  expect(nextContext(repo)?.match(/(?<=Tried )./g)).toEqual([..."wxyz"]);
});

test.each([
  { steps: ["undo"], told: ["x"] },
  { steps: ["undo", "redo"], told: ["x", "y"] },
  { steps: ["undo", "merge y"], told: ["x", "y"] },
])("after two merges and $steps, the model is told of $told", ({ steps, told }) => {
  using repo = started();
  for (const name of "xy") repo.json("merge", workedFork(repo, name, "1").session);
  for (const step of steps) repo.json(...step.split(" "));

  expect(nextContext(repo)?.match(/(?<=Tried )./g)).toEqual([...told]);
});
