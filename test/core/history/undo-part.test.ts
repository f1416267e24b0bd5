import { expect, test } from "bun:test";
import { HookSession } from "../../support/agents/hooks";
import { sandbox } from "../../support/sandbox";
import { liveNumbers, refusedUnchanged } from "../../support/scenarios/history";

/** `before[n]` is the worktree before call n + 1 of turn 1, and `before[3]` the one after the turn. */
function threeCalls() {
  const repo = sandbox({ "n.txt": "0\n" });
  const agent = new HookSession(repo);
  agent.prompt("Three calls");
  const calls = [
    () => agent.write({ "n.txt": "1\n" }),
    () => agent.shell("echo 2 > n.txt; mkdir d; echo 2 > d/two"),
    () => agent.write({ "n.txt": "3\n" }),
    () => agent.stop(),
  ];
  const before = calls.map((call) => {
    const state = repo.state();
    call();
    return state;
  });
  return { repo, agent, before, [Symbol.dispose]: () => repo[Symbol.dispose]() };
}

test("--part undoes later turns and calls, keeps the turn's conversation, and redo re-applies it", () => {
  using scene = threeCalls();
  const { repo, agent, before } = scene;
  agent.prompt("Later");
  agent.write({ "n.txt": "4\n" });
  agent.stop();
  const last = repo.state();
  const { items } = repo.json("show", "1");
  expect(repo.run("undo", "1", "--part", "2").stdout).toStartWith("Undid turn 1 from call 2 on, and turn 2:");
  expect(repo.state()).toEqual(before[1]);
  expect(liveNumbers(repo)).toEqual([1]);
  expect(repo.json("show")).toMatchObject({ part: 2, items });
  repo.json("redo");
  expect([repo.state(), liveNumbers(repo)]).toEqual([last, [1, 2]]);
});

test("further undos take the waiting part into account, and redo retraces them", () => {
  using scene = threeCalls();
  const { repo, before } = scene;
  const undos = [["--part", "3"], ["--part", "2"], []];
  for (const [at, flags] of undos.entries()) {
    repo.json("undo", ...flags);
    expect(repo.state()).toEqual(before[2 - at]);
  }
  repo.json("redo");
  expect(repo.state()).toEqual(before[1]);
  expect(refusedUnchanged(repo, "undo", "--part", "3").code).toBe("nothing_to_undo");
  repo.json("undo");
  expect(repo.json("redo", "--all").canRedo).toBe(false);
  expect(repo.state()).toEqual(before[3]);
  expect(repo.json("show").part).toBeUndefined();
});

test("a part that a new turn has built on stays undone, and the whole can still be taken back", () => {
  using scene = threeCalls();
  const { repo, agent, before } = scene;
  repo.json("undo", "--part", "2");
  agent.prompt("Another way");
  agent.write({ "n.txt": "other\n" });
  agent.stop();
  repo.json("undo", "1");
  expect(repo.state()).toEqual(before[0]);
});

test("a part with nothing before it means the whole turn, and one past the end is refused", () => {
  using scene = threeCalls();
  const { repo, before } = scene;
  expect(refusedUnchanged(repo, "undo", "--part", "4").message).toBe("Turn 1 has 3 tool calls, so there is no call 4.");
  repo.json("undo", "--part", "1");
  expect([repo.state(), liveNumbers(repo)]).toEqual([before[0], []]);
});

test("calls that only read are counted, as `show` numbers them", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  const agent = new HookSession(repo);
  agent.prompt("Work");
  agent.write({ one: "1\n" });
  agent.row("assistant", [{ type: "tool_use", id: "read", name: "Read", input: { file_path: "a.txt" } }]);
  agent.row("user", [{ type: "tool_result", tool_use_id: "read", content: "a" }]);
  agent.shell("echo 3 > three");
  agent.shell("echo 4 > four");
  agent.stop();
  expect(repo.run("show").stdout).toContain("[4] Bash echo 4 > four");
  expect(repo.json("undo", "--part", "4").files.removed).toEqual(["four"]);
  expect(repo.json("undo", "--part", "2").files.removed).toEqual(["three"]);
});

/** One turn whose calls are all announced, then all write, then end in the order of `ends`. */
function overlapping(repo, calls, ends = calls.map((_, at) => at)) {
  const agent = new HookSession(repo);
  agent.prompt("At once");
  agent.write({ first: "0\n" });
  const enders = calls.map(([tool, path]) =>
    agent.startCall(tool, tool === "Bash" ? { command: `echo > ${path}` } : { file_path: `${repo.root}/${path}` }),
  );
  for (const [at, [, path]] of calls.entries()) repo.write({ [path]: `${at}\n` });
  for (const at of ends) enders[at]();
  agent.stop();
}

test.each([
  ["in order", [0, 1, 2, 3]],
  ["last first", [3, 2, 1, 0]],
])("overlapping calls that end %s are told apart by the files that they name", (_, ends) => {
  using repo = sandbox({ "a.txt": "a\n" });
  const before = repo.state();
  const calls = [
    ["Write", "d/f2"],
    ["Write", "f3"],
    ["Bash", "f4"],
    ["Write", "e/f5"],
  ];
  overlapping(repo, calls, ends);
  const after = repo.state();
  expect(repo.json("undo", "--part", "4")).toMatchObject({ complete: true, files: { removed: ["e/f5", "f4"] } });
  expect(repo.json("undo", "--part", "3").files.removed).toEqual(["f3"]);
  expect(repo.json("undo").files.removed).toEqual(["d/f2", "first"]);
  expect(repo.state()).toEqual(before);
  repo.json("redo", "--all");
  expect(repo.state()).toEqual(after);
});

test.each([
  [
    "two shell commands",
    [
      ["Bash", "x"],
      ["Bash", "y"],
    ],
    ["x", "y"],
  ],
  [
    "two writes of one file",
    [
      ["Write", "x"],
      ["Write", "x"],
    ],
    ["x"],
  ],
])("a part between %s that overlapped is refused, with the part that works", (_, calls, removed) => {
  using repo = sandbox({ "a.txt": "a\n" });
  overlapping(repo, calls);
  expect(refusedUnchanged(repo, "undo", "--part", "3").hint).toContain("`mendcode undo 1 --part 2`");
  expect(repo.json("undo", "--part", "2").files.removed).toEqual(removed);
});
