import { expect, test } from "bun:test";
import { HookSession } from "../../support/agents/hooks";
import { type Sandbox, sandbox } from "../../support/sandbox";
import { lines, refusedUnchanged } from "../../support/scenarios/history";

function twoAgents(repo: Sandbox) {
  const [one, two] = [new HookSession(repo), new HookSession(repo)];
  return { one, two, first: one.prompt("One"), second: two.prompt("Two") };
}

test("of two sessions that took turns, one is undone and the other's files survive", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  const { session } = repo.turn("One", "echo 1 > one");
  const other = repo.turn("Two", "echo 2 > two", "--new").session;
  repo.turn("One again", "echo 1 > a.txt", "-s", session);
  expect(repo.json("undo", "1", "-s", session).files).toMatchObject({ restored: ["a.txt"], removed: ["one"] });
  expect(repo.json("undo", "-s", other).files.removed).toEqual(["two"]);
});

test("calls that alternate are told apart, shell calls included", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  const { one, two, first, second } = twoAgents(repo);
  one.shell("mkdir d; echo 1 > d/one");
  two.shell("echo 2 > d/two");
  one.write({ "a.txt": "1\n" });
  one.stop();
  two.stop();
  const skipped = [{ path: "d/two", reason: "foreign" }];
  expect(repo.json("undo", "-s", first).files).toEqual({ restored: ["a.txt"], removed: ["d/one"], skipped });
  expect(repo.json("undo", "-s", second).files).toMatchObject({ restored: [], removed: ["d/two"] });
});

test("a file that a tool names is its session's, even during the other's shell call", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  const { one, two, first } = twoAgents(repo);
  const end = one.startCall("Bash", { command: "make" });
  two.write({ "two.txt": "2\n" });
  repo.write({ "one.txt": "1\n" });
  end();
  one.stop();
  two.stop();
  expect(repo.json("undo", "-s", first).files.removed).toEqual(["one.txt"]);
  expect(repo.read("two.txt")).toBe("2\n");
});

test("what changed during two shell calls at once is named, and taken back only by --force", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  const { one, two, first } = twoAgents(repo);
  const ends = [one, two].map((agent) => agent.startCall("Bash", { command: "make" }));
  repo.write({ "whose.txt": "?\n" });
  for (const end of ends) end();
  one.stop();
  two.stop();
  for (const command of [["undo"], ["undo", "--merge"], ["revert", "1"], ["fork", "--before"]]) {
    const error = refusedUnchanged(repo, ...command, "-s", first);
    expect(error).toMatchObject({ code: "conflict", message: expect.stringContaining("who changed whose.txt") });
  }
  expect(repo.json("undo", "--force", "-s", first)).toMatchObject({
    files: { removed: ["whose.txt"] },
    notes: [expect.stringContaining("whose.txt. `mendcode recover")],
  });
  repo.json("redo", "-s", first);
  expect(repo.read("whose.txt")).toBe("?\n");
});

test("when both edit one file, undo takes out only this session's lines", () => {
  using repo = sandbox({ "f.txt": lines() });
  const { one, two, first } = twoAgents(repo);
  one.write({ "f.txt": lines({ 5: "one" }) });
  two.write({ "f.txt": lines({ 5: "one", 40: "two" }) });
  one.stop();
  two.stop();
  repo.json("undo", "-s", first);
  expect(repo.read("f.txt")).toBe(lines({ 40: "two" }));
});

test("an undo during the other session's shell call is not taken for that session's work", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  const { one, two, first, second } = twoAgents(repo);
  one.write({ "a.txt": "1\n" });
  one.stop();
  const end = two.startCall("Bash", { command: "make" });
  repo.write({ "two.txt": "2\n" });
  repo.json("undo", "-s", first);
  end();
  two.stop();
  expect(repo.json("undo", "-s", second).files).toMatchObject({ restored: [], removed: ["two.txt"] });
  expect(repo.read("a.txt")).toBe("a\n");
});

test("turns that are marked only at their ends, and overlap, never guess", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  const [first, second] = ["One", "Two"].map((prompt) => repo.json("turn", "begin", "-m", prompt, "--new").session);
  repo.write({ one: "1\n", two: "2\n" });
  for (const session of [first, second]) repo.json("turn", "end", "-s", session);
  expect(refusedUnchanged(repo, "undo", "-s", first).message).toContain("who changed one, two");
});
