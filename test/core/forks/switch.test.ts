import { expect, test } from "bun:test";
import { lines, refusedUnchanged } from "../../support/scenarios/history";
import { forked, setLine } from "../../support/scenarios/merging";
import { UPHEAVAL } from "../../support/system/crash-site";

test("switching back and forth gives each session's files exactly, with the user's edits beside them", () => {
  using family = forked("place", { "edit.txt": "", "run.sh": "", "gone/old": "old", swap: "", "pair/in": "in" });
  const { repo, parent, fork } = family;
  family.inFork(UPHEAVAL);
  family.editFork("echo mine > mine");
  const inFork = repo.state();
  family.inParent("echo parent > edit.txt; mv gone moved");
  const inParent = repo.state();
  expect(repo.read("mine")).toBe("mine\n");
  for (const _ of [1, 2]) {
    expect(repo.json("switch", fork)).toMatchObject({ session: fork, previous: parent, movesFiles: true });
    expect([repo.state(), repo.json("timeline").session]).toEqual([inFork, fork]);
    repo.json("switch", parent);
    expect(repo.state()).toEqual(inParent);
  }
});

test("an edit to a file that moves is refused, kept by --merge, or saved by --force", () => {
  using family = forked("place", { f: lines() });
  const { repo, parent, fork } = family;
  family.inFork(setLine(5, "fork"));
  family.editFork(setLine(40, "mine"));
  expect(refusedUnchanged(repo, "switch", parent).code).toBe("conflict");
  repo.json("switch", parent, "--merge");
  expect(repo.read("f")).toBe(lines({ 40: "mine" }));
  const { copy } = repo.json("switch", fork, "--force");
  expect(repo.read("f")).toBe(lines({ 5: "fork" }));
  repo.json("recover", copy);
  expect(repo.read("f")).toBe(lines({ 40: "mine" }));
});

test("an edit to a file that is the same in both sessions is no conflict", () => {
  using family = forked("place");
  const { repo, fork } = family;
  family.inFork("echo fork > n");
  family.merge();
  repo.write({ n: "mine\n" });
  repo.json("switch", fork);
  expect(repo.read("n")).toBe("mine\n");
});

test("after --keep-files, files that are already the other session's are no conflict", () => {
  using family = forked("place");
  const { repo, parent, fork } = family;
  for (const number of [1, 2]) family.inFork(`echo ${number} > n`);
  repo.json("switch", parent, "--keep-files");
  repo.json("switch", fork);
  expect(repo.read("n")).toBe("2\n");
});

test("--dry-run changes nothing, and an unrelated session changes only which is current", () => {
  using family = forked("place");
  const { repo, parent, fork } = family;
  family.inFork("echo fork > n");
  expect(repo.json("switch", parent, "--dry-run").files.removed).toEqual(["n"]);
  expect([repo.read("n"), repo.json("timeline").session]).toEqual(["fork\n", fork]);
  repo.turn("Unrelated", "echo other > n", "--new");
  expect(repo.json("switch", parent).movesFiles).toBe(false);
  expect([repo.read("n"), repo.json("timeline").session]).toEqual(["other\n", parent]);
});

test("a session in another worktree is refused with its place, and comes with its edits once that worktree is gone", () => {
  using family = forked("a worktree");
  const { repo, fork, directory } = family;
  family.editFork("echo hand | tee n notes");
  family.inFork("echo fork > n");
  expect(refusedUnchanged(repo, "switch", fork).message).toContain(directory);
  repo.git("worktree", "remove", "--force", directory);
  repo.json("switch", fork);
  expect([repo.read("n"), repo.read("notes")]).toEqual(["fork\n", "hand\n"]);
});

test("a switch waits for a running turn", () => {
  using family = forked("place");
  family.repo.json("turn", "begin", "-m", "At work");
  expect(refusedUnchanged(family.repo, "switch", family.parent).code).toBe("busy");
});
