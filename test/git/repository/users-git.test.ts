import { expect, test } from "bun:test";
import { readFileSync, rmSync } from "node:fs";
import { Sandbox, sandbox } from "../../support/sandbox";
import { expectRoundTrip, lines, refusedUnchanged } from "../../support/scenarios/history";

test("a half-staged file, HEAD, branches, the stash and config are byte-identical after record, undo and redo", () => {
  using repo = sandbox({ "f.txt": lines() });
  repo.sh("echo s >> f.txt; git stash -q; git tag v1; echo staged >> f.txt; git add f.txt; echo unstaged >> f.txt");
  const theirs = () =>
    Object.entries(repo.state(`${repo.root}/.git`)).filter(([path]) => !/^objects|mendcode/.test(path));
  const before = theirs();
  expect(before.map(([path]) => path)).toContain("index");
  expectRoundTrip(repo, "echo turn >> f.txt; echo new > new.txt");
  expect(theirs()).toEqual(before);
});

test("when the turn commits, the files go back, HEAD stays and a note says so", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  repo.turn("Commit", "echo turn > a.txt; git commit -qam 'Change a'");
  const [head, index] = [repo.git("rev-parse", "HEAD"), readFileSync(`${repo.root}/.git/index`)];
  const note = `${head.slice(0, 7)} (Change a) was committed during turn 1. HEAD`;
  expect(repo.json("undo").notes).toEqual([expect.stringContaining(note)]);
  expect([repo.read("a.txt"), repo.git("rev-parse", "HEAD")]).toEqual(["a\n", head]);
  expect(readFileSync(`${repo.root}/.git/index`)).toEqual(index);
});

test("after a switch of branch, undo works where the files are as left, and else names both branches", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  repo.turn("Work", "echo turn > a.txt");
  repo.sh("git commit -qam Turn; git switch -qc other; echo other > a.txt; git commit -qam Other");
  expect(refusedUnchanged(repo, "undo").message).toContain("ran on branch main, and you are on branch other");
  repo.sh("git switch -qc same main");
  repo.json("undo");
  expect(repo.read("a.txt")).toBe("a\n");
});

test.each([
  ["no commit yet", "git init -q"],
  ["a linked worktree", "git init -q ../m; git -C ../m commit -q --allow-empty -m M; git -C ../m worktree add -q $PWD"],
  ["no git identity", "rm ~/.gitconfig; git init -q"],
  ["no repository at all", "true"],
])("undo and redo work with %s", (_, setUp) => {
  using repo = new Sandbox();
  repo.sh(`${setUp}; echo a > a.txt; echo b > b.txt`);
  const hadGit = repo.exists(".git");
  expectRoundTrip(repo, "echo turn > a.txt; rm b.txt; echo new > new.txt");
  expect(repo.exists(".git")).toBe(hadGit);
});

test("git gc --prune=now loses nothing, in the middle of a turn or after an undo", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  const gc = "git gc --quiet --prune=now";
  repo.write({ "wip.txt": "uncommitted\n" });
  const before = repo.state();
  repo.turn("Work", `rm wip.txt; ${gc}; echo turn > a.txt`);
  const after = repo.state();
  for (const [command, state] of [
    ["undo", before],
    ["redo", after],
  ] as const) {
    repo.sh(gc);
    repo.json(command);
    expect(repo.state()).toEqual(state);
  }
  expect(repo.fsck()).toBe("");
});

test.each([
  ["missing", (object: string) => rmSync(object)],
  ["cut short", (object: string) => Bun.spawnSync(["sh", "-c", 'rm -f "$0"; printf x > "$0"', object])],
])("an object that is %s makes undo fail as damaged, and change nothing", (_, damage) => {
  using repo = sandbox({ "a.txt": "a\n", "z.txt": "z\n" });
  repo.turn("Work", "echo turn > a.txt; echo turn > z.txt");
  const id = repo.git("rev-parse", "HEAD:z.txt");
  damage(`${repo.root}/.git/objects/${id.slice(0, 2)}/${id.slice(2)}`);
  expect(refusedUnchanged(repo, "undo", "--force").code).toBe("damaged");
  expect(repo.json("timeline").turns).toHaveLength(1);
});

test("a repository named by GIT_DIR and GIT_INDEX_FILE is untouched", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  using other = sandbox({ "b.txt": "b\n" });
  const gitDir = `${other.root}/.git`;
  const before = [other.state(), other.state(gitDir)];
  Object.assign(repo.env, { GIT_DIR: gitDir, GIT_INDEX_FILE: `${gitDir}/index`, GIT_WORK_TREE: other.root });
  expectRoundTrip(repo, "echo turn > a.txt");
  expect(repo.read(`${repo.json("fork", "--worktree").directory}/a.txt`)).toBe("turn\n");
  expect([other.state(), other.state(gitDir)]).toEqual(before);
});
