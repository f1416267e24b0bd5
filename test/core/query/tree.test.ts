import { afterAll, expect, test } from "bun:test";
import { HookSession } from "../../support/agents/hooks";
import { BINARY, type Sandbox, sandbox } from "../../support/sandbox";
import { deleteSession, talk, workedFork } from "../../support/scenarios/family";

function family() {
  const repo = sandbox({ "a.txt": "a\n" });
  const agent = new HookSession(repo);
  const root = agent.prompt("Start");
  agent.stop();
  repo.json("label", "base");
  repo.turn("漢字のテスト 👨‍👩‍👧 é ".repeat(4), { "b.txt": "b\n" });
  repo.turn("A mistake \x1b[2J\u202e", { "c.txt": "c\n" });
  repo.json("undo");
  const one = workedFork(repo, "one", "1").session;
  const deep = workedFork(repo, "deep", "-s", one).session;
  const early = workedFork(repo, "early", "1", "--before").session;
  return { repo, ids: { root, one, deep, early } };
}

const { repo, ids } = family();
afterAll(() => repo[Symbol.dispose]());

/** The tree with names for ids, and without what differs from run to run. */
function drawn(from: Sandbox, names: Record<string, string>, ...args: string[]): string[] {
  const text = from.ok([BINARY, "tree", ...args]).replaceAll(from.base, "..");
  return Object.entries(names)
    .reduce((all, [name, id]) => all.replaceAll(id, name.toUpperCase()), text)
    .replace(/ {2}\d+s\b/g, "  Ns")
    .replace(/漢.*é/, "WIDE")
    .trimEnd()
    .split("\n");
}

test("the tree hangs forks from their turns, and marks labels, undone turns, the position and unmerged work", () => {
  expect(drawn(repo, ids)).toEqual([
    "● ROOT  Start  idle  manual  on main  2 unreviewed  120 tokens  unpriced  Ns",
    "├─ ● EARLY  early  idle  +1 unmerged  manual  1 unreviewed  0 tokens  Ns  in ../early",
    "│  └─ 1  Try early",
    "├─ 1  Start  [base]",
    "│  └─ ● ONE  one  idle  +1 unmerged  manual  2 unreviewed  0 tokens  Ns  in ../one",
    "│     └─ 2  Try one",
    "│        └─ ● DEEP  deep  idle  +1 unmerged  manual  3 unreviewed  0 tokens  Ns  in ../deep",
    "│           └─ 3  Try deep",
    "├─ 2  WIDE  ← here",
    "└─ 3  A mistake \\u202e  (undone)",
  ]);
});

test.each([
  ["turns", ["1", "1", "2", "3", "2", "3"]],
  ["labelled", ["1"]],
  ["branches", []],
])("--filter %s keeps every session and the position, and these turns: %p", (filter, numbers) => {
  const text = drawn(repo, ids, "--filter", filter).join("\n");

  expect<string[]>(text.match(/(?<=─ )\d+/g) ?? []).toEqual(numbers);
  expect(text.match(/●/g)).toHaveLength(4);
  expect(text.match(/← here/g)).toHaveLength(1);
  const { nodes } = repo.json("tree", "--filter", filter);
  expect(nodes.flatMap(({ turns }: { turns: object[] }) => turns)).toHaveLength(numbers.length);
});

test("JSON lists the same nodes from any member of the family", () => {
  expect(repo.json("tree", "deep").nodes).toMatchObject([
    { id: ids.root, parent: null, kind: "session", atTurn: null, unmerged: 0, current: true },
    { id: ids.early, parent: ids.root, kind: "fork", atTurn: 0, unmerged: 1 },
    { id: ids.one, parent: ids.root, kind: "fork", atTurn: 1, unmerged: 1 },
    { id: ids.deep, parent: ids.one, kind: "fork", atTurn: 2, unmerged: 1 },
  ]);
});

test.each([20, 21, 27, 40, 41, 80])("%d columns hold every id and mark, with or without colour", (width) => {
  const env = { COLUMNS: String(width) };
  const text = repo.ok([BINARY, "tree"], { env });

  expect(text.split("\n").filter((line) => Bun.stringWidth(line) > width)).toEqual([]);
  for (const kept of [...Object.values(ids), "[base]", "(undone)", "← here", "120 tokens", "漢字"])
    expect(text).toContain(kept);
  expect(text.match(/\+1 unmerged/g)).toHaveLength(3);
  expect(Bun.stripANSI(repo.ok([BINARY, "tree"], { env: { ...env, FORCE_COLOR: "1" } }))).toBe(text);
});

test("+N unmerged follows merges, later turns and the undoing of a merge", () => {
  using own = sandbox({ "a.txt": "a\n" });
  own.turn("Start", { "a.txt": "A\n" });
  const { directory } = workedFork(own, "one");
  const steps = [() => own.json("merge"), () => talk(own, directory, "More", { b: "b" }, []), () => own.json("undo")];

  expect(steps.map((step) => [step(), own.json("tree").nodes[1].unmerged][1])).toEqual([0, 1, 2]);
});

test("forks keep all their history, and say where they came from, when their parents are deleted", () => {
  const made = family();
  using own = made.repo;
  deleteSession(own, made.ids.one);
  expect(drawn(own, made.ids).slice(3, 7)).toEqual([
    "├─ 1  Start  [base]",
    expect.stringMatching(/^│ {2}└─ ● DEEP {2}deep {2}idle {2}\+\d unmerged {2}from ONE \(deleted\)/),
    "│     ├─ 2  Try one",
    "│     └─ 3  Try deep",
  ]);

  deleteSession(own, made.ids.root);
  expect(drawn(own, made.ids, "deep")).toEqual([
    "● EARLY  early  idle  from ROOT (deleted)  manual  1 unreviewed  0 tokens  Ns  in ../early",
    "└─ 1  Try early",
    "● DEEP  deep  idle  from ONE (deleted)  manual  3 unreviewed  0 tokens  Ns  in ../deep",
    "├─ 1  Start  [base]",
    "├─ 2  Try one",
    "└─ 3  Try deep",
  ]);
});

test("a turn whose agent has gone does not count as running", async () => {
  using own = sandbox({ "a.txt": "a\n" });
  own.turn("Start", { "a.txt": "A\n" });
  const { directory } = workedFork(own, "one");
  await using agent = Bun.spawn(["sleep", "600"]);
  own.json("-C", directory, "turn", "begin", "-m", "More", "--pid", String(agent.pid));
  const states = () => [own.json("tree").nodes[1].running, own.json("compare").sessions[1].state];

  expect(states()).toEqual([true, "running"]);
  agent.kill();
  await agent.exited;
  expect(states()).toEqual([false, "interrupted"]);
});
