import { afterAll, expect, test } from "bun:test";
import { mkdirSync, readdirSync } from "node:fs";
import { BINARY, type Sandbox, sandbox } from "../../support/sandbox";
import { holdLock } from "../../support/scenarios/held-lock";

const pathsOf = (repo: Sandbox, line: string) =>
  repo
    .json("diff", ...line.split(" "))
    .changes.map(({ path }: { path: string }) => path)
    .join(" ");

const repo = sandbox({ "start.txt": "0\n" });
afterAll(() => repo[Symbol.dispose]());
repo.turn("One", { "one.txt": "1\n" });
repo.turn("Two", { "src/two.ts": "2\n", "brief.txt": "x\n" });
repo.write({ "between.txt": "by hand\n" });
repo.turn("Three", { "three.txt": "3\n", "brief.txt": null });
repo.turn("Four", { "four.txt": "4\n" });
repo.turn("Five", { "five.txt": "5\n" });
repo.json("undo");
repo.json("label", "--turn", "1", "--", "-first");
repo.write({ "now.txt": "by hand\n", "three.txt": "3\nby hand\n" });

test.each([
  ["2..3", "src/two.ts three.txt"],
  ["..2", "brief.txt one.txt src/two.ts"],
  ["3..", "brief.txt four.txt three.txt"],
  ["last", "four.txt"],
  ["4..5", "five.txt four.txt"],
  ["2 3", "between.txt brief.txt three.txt"],
  [".. -- src one.txt", "one.txt src/two.ts"],
  [".. -- *.ts", "src/two.ts"],
  ["-C src .. -- .", "src/two.ts"],
  ["2 3 -- brief.txt", "brief.txt"],
  ["-- -first", "one.txt"],
  ["--worktree", "now.txt three.txt"],
  ["3 --worktree", "four.txt now.txt three.txt"],
  ["5 --worktree", "five.txt now.txt three.txt"],
  ["2..3 --worktree", "src/two.ts three.txt"],
  ["4.. --worktree", "four.txt now.txt three.txt"],
  ["--worktree -- now.txt", "now.txt"],
])("diff %s", (line, expected) => {
  expect(pathsOf(repo, line)).toBe(expected);
});

test.each([
  ["3..2", 1, "ends before it begins"],
  ["1..9", 1, 'no turn "9"'],
  ["one.txt", 1, "Put `--` before a path"],
  ["1..2 3", 2, "one range, or two turns"],
  ["1 2 --worktree", 2, "one turn or one range"],
  ["-- ../elsewhere", 1, "outside the worktree"],
  ["1..2 -- nothing", 0, "Turns 1, 2 changed no files in nothing"],
])("diff %s says what is wrong", (line, exitCode, message) => {
  expect(repo.run("diff", ...line.split(" "))).toMatchObject({
    exitCode,
    stdout: "",
    stderr: expect.stringContaining(message),
  });
});

test("a range is one patch that git applies, and an edit between its turns is pointed out", () => {
  using repo = sandbox({ "a.txt": "0\n" });
  repo.turn("One", "echo 1 >> a.txt");
  repo.sh("echo hand >> a.txt");
  repo.turn("Two", "echo 2 >> a.txt; echo b > b.txt");
  const { stdout, stderr } = repo.run("diff", "1..2");
  repo.ok(["git", "apply", "--cached"], { stdin: stdout });
  expect(repo.git("write-tree")).toBe(repo.gitTree());
  expect(stderr).toContain("between the turns to a.txt");
  expect(repo.json("diff", "1..2")).toMatchObject({ turns: [1, 2], patch: stdout });
});

test("-w counts and shows what git's does", () => {
  using repo = sandbox({ "a.js": "one();\ntwo();\nend", "b.txt": "a b\n" });
  repo.turn("Indent", { "a.js": "if (x) {\n  one();\n\ttwo();\r\n}\nend\n", "b.txt": "a  b \n" });
  const hunks = (patch: string) => patch.slice(patch.indexOf("@@")).trimEnd();
  expect(pathsOf(repo, "-w")).toBe("a.js");
  expect(hunks(repo.run("diff", "-w").stdout)).toBe(hunks(repo.git("diff", "-w")));
});

test("--worktree writes nothing, leaves nothing behind, and shows no ignored file", () => {
  using repo = sandbox({ ".gitignore": ".env\n" });
  repo.turn("One", { "a.txt": "1\n" });
  repo.json("status");
  repo.write({
    ".env": "KEY=1\n",
    ...Object.fromEntries(Array.from({ length: 200 }, (_, at) => [`new/${at}`, `${at}\n`])),
  });
  const before = repo.state(`${repo.root}/.git`);
  const TMPDIR = `${repo.base}/tmp`;
  mkdirSync(TMPDIR);
  const patch = repo.ok([BINARY, "diff", "--worktree"], { env: { TMPDIR } });
  expect(patch.match(/^diff /gm)).toHaveLength(200);
  expect(patch).not.toContain(".env");
  expect(repo.state(`${repo.root}/.git`)).toEqual(before);
  expect(readdirSync(TMPDIR)).toEqual([]);
});

test("--worktree does not wait for the lock, and works when every turn is undone", async () => {
  using repo = sandbox();
  repo.turn("One", { "a.txt": "1\n" });
  repo.json("undo");
  repo.write({ "b.txt": "2\n" });
  await using _lock = await holdLock(repo);
  expect(repo.run("diff", "--worktree")).toMatchObject({
    stdout: expect.stringMatching(/^diff --git a\/b.txt/),
    stderr: "",
  });
});
