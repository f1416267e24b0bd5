import { expect, test } from "bun:test";
import { HookSession } from "../../support/agents/hooks";
import { sandbox } from "../../support/sandbox";
import { talk } from "../../support/scenarios/family";
import { blamed } from "../../support/scenarios/search";

test("each line names its turn across sessions and commits, and the user's lines name none", () => {
  using repo = sandbox({ "a.txt": "old\n" });
  const first = repo.turn("First", { "a.txt": "old\none\ngone\ntwo" });
  repo.write({ "a.txt": "mine\nold\none\ntwo" });
  repo.git("commit", "-qam", "Work");
  const second = repo.turn("Second", { "a.txt": "mine\nold\none\ntwo\nthree\n" }, "--new");
  repo.write({ "a.txt": "mine\nold\none\nnew\ntwo\nthree!\nthree\n" });
  expect(blamed(repo, "a.txt")).toEqual([
    "mine",
    "old",
    "one < First",
    "new",
    "two < First",
    "three!",
    "three < Second",
  ]);
  expect(repo.json("blame", "a.txt:2-3").lines).toMatchObject([
    { line: 2, session: null, turn: null, preview: null },
    { line: 3, session: first.session, turn: 1 },
  ]);
  expect(blamed(repo, "a.txt", "-s", second.session).filter((line) => line.includes("<"))).toEqual(["three < Second"]);
  expect(repo.run("blame", "a.txt:2-4").stdout).toBe(
    `-                            2  old\n${first.session}  turn 1  First  3  one\n-                            4  new\n`,
  );
  expect(repo.run("blame", "a.txt:1").stdout).toBe("1  mine\nNo recorded turn wrote this line.\n");
});

test("a line that a turn removed and the user typed again is the user's", () => {
  using repo = sandbox();
  repo.turn("Add", { "a.txt": "a\nb\n" });
  repo.turn("Remove", { "a.txt": "a\n" });
  repo.write({ "a.txt": "a\nb\nc\n" });
  expect(blamed(repo, "a.txt")).toEqual(["a < Add", "b", "c"]);
});

test("lines are followed through renames with edits, by turns and by the user", () => {
  using repo = sandbox();
  repo.turn("Write", { "a.txt": "one\ntwo\nthree\nfour\n" });
  repo.sh("mv a.txt b.txt; echo mine >> b.txt");
  repo.turn("Move", "mv b.txt c.txt; echo five >> c.txt");
  repo.sh("git add -A; git mv c.txt d.txt; echo last >> d.txt");
  expect(blamed(repo, "d.txt")).toEqual([
    ...["one", "two", "three", "four"].map((it) => `${it} < Write`),
    "mine",
    "five < Move",
    "last",
  ]);
});

test("a turn that copied a file did not write the original", () => {
  using repo = sandbox({ "a.txt": "one\ntwo\n" });
  repo.turn("Back up", "cp a.txt a.bak");
  repo.write({ "a.bak": null });
  expect(blamed(repo, "a.txt")).toEqual(["one", "two"]);
});

test("an undone turn writes nothing, even with its files kept, and redo gives its lines back", () => {
  using repo = sandbox({ "a.txt": "old\n" });
  repo.turn("Add", "echo new >> a.txt");
  repo.json("undo", "--keep-files");
  expect(blamed(repo, "a.txt")).toEqual(["old", "new"]);
  repo.json("redo");
  expect(blamed(repo, "a.txt")).toEqual(["old", "new < Add"]);
});

test("what a turn without a snapshot changed is credited neither to it nor to the next", () => {
  using repo = sandbox();
  repo.turn("Seen", "echo one > a.txt");
  repo.write({ ".mendcode.yaml": "snapshot: false\n" });
  repo.turn("Blind", "echo two >> a.txt");
  repo.write({ ".mendcode.yaml": null });
  repo.turn("Seen again", "echo three >> a.txt");
  expect(blamed(repo, "a.txt")).toEqual(["one < Seen", "two", "three < Seen again"]);
});

test("turns that overlap each get their own lines, and not those typed between their calls", () => {
  using repo = sandbox({ "a.txt": "" });
  const [left, right] = [new HookSession(repo), new HookSession(repo)];
  left.prompt("Left");
  right.prompt("Right");
  left.write({ "a.txt": "1\n" });
  right.write({ "a.txt": "1\n2\n" });
  right.stop();
  left.shell("true");
  repo.write({ "a.txt": "1\n2\n3\n" });
  left.write({ "a.txt": "1\n2\n3\n4\n" });
  left.stop();
  expect(blamed(repo, "a.txt")).toEqual(["1 < Left", "2 < Right", "3", "4 < Left"]);
});

test("a merge credits the fork's turns, and not with the edits made there by hand", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  repo.turn("Base", { "f.txt": "b\nc\nd\n" });
  const { session, directory } = repo.json("fork", "--worktree", `${repo.base}/side`);
  repo.write({ [`${directory}/f.txt`]: "b\nc\nd\nhand\n" });
  talk(repo, directory, "Side", { "f.txt": "b\nc\nd\nhand\nside\n" }, []);
  repo.turn("Main", { "f.txt": "main\nb\nc\nd\n" });
  repo.json("merge", session);
  expect(blamed(repo, "f.txt")).toEqual(["main < Main", "b < Base", "c < Base", "d < Base", "hand", "side < Side"]);
});

test("a fork that wrote the same line elsewhere does not take it", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  repo.turn("Base", "true");
  const { directory } = repo.json("fork", "--worktree", `${repo.base}/side`);
  repo.turn("Here", { "a.txt": "a\nb\n" });
  talk(repo, directory, "There", { "a.txt": "a\nb\n" }, []);
  expect(blamed(repo, "a.txt")).toEqual(["a", "b < Here"]);
  expect(blamed(repo, "a.txt", "-C", directory)).toEqual(["a", "b < There"]);
});

test("what cannot be blamed is refused, and a name may end in a number", () => {
  using repo = sandbox({ "dir/a.txt": "a\n", "b.bin": "\0" });
  repo.turn("Odd", { "odd:2": "x\n" });
  const codes = ["nowhere", "dir", ".", "b.bin", "dir/a.txt:2", "../outside", ".git/HEAD"].map(
    (it) => repo.refusal("blame", it).code,
  );
  expect(codes).toEqual(["not_found", ...Array(5).fill("invalid_input"), "not_found"]);
  expect(repo.run("blame", "dir/a.txt:0").exitCode).toBe(2);
  expect(blamed(repo, "odd:2")).toEqual(["x < Odd"]);
});

test("the calls that a partial undo took back write nothing", () => {
  using repo = sandbox({ "a.txt": "" });
  const agent = new HookSession(repo);
  agent.prompt("Twice");
  agent.write({ "a.txt": "1\n" });
  agent.write({ "a.txt": "1\n2\n" });
  agent.stop();
  expect(blamed(repo, "a.txt")).toEqual(["1 < Twice", "2 < Twice"]);
  repo.json("undo", "1", "--part", "2");
  repo.write({ "a.txt": "1\n2\n" });
  expect(blamed(repo, "a.txt")).toEqual(["1 < Twice", "2"]);
});

test("your formatter takes no line from its turn, and with -w nor does a turn that reformats", () => {
  using repo = sandbox();
  repo.turn("Write", { "a.js": "if (a) {\n  b(1,2);\n  c();\n}\n" });
  repo.write({ "a.js": "if (a) {\n\tb(1, 2);\n\tc();\n\tmine();\n}\n" });
  expect(blamed(repo, "a.js:2-4")).toEqual(["\tb(1, 2); < Write", "\tc(); < Write", "\tmine();"]);
  repo.turn("Indent", { "a.js": "if (a) {\n b(1, 2);\n d();\n mine();\n}\n" });
  expect(blamed(repo, "a.js:2-4")).toEqual([" b(1, 2); < Indent", " d(); < Indent", " mine(); < Indent"]);
  expect(blamed(repo, "a.js:2-4", "-w")).toEqual([" b(1, 2); < Write", " d(); < Indent", " mine();"]);
});
