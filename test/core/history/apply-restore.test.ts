import { expect, test } from "bun:test";
import { refusedUnchanged } from "../../support/scenarios/history";
import { ENV, guardedProject, results } from "../../support/scenarios/protected";
import { changedIn, LINES, project, set } from "../../support/scenarios/shipping";

test("undone turns are applied after the redo has gone, around later work, and that can be undone", () => {
  using repo = project();
  repo.turn("One", set(3, "one"));
  repo.turn("Two", `${set(3, "two")}; echo new > b.js`);
  repo.json("undo", "1");
  repo.turn("Three", set(20, "three"));
  const before = repo.state();
  expect(refusedUnchanged(repo, "apply", "2").code).toBe("conflict");
  expect(repo.json("apply", "1..2")).toMatchObject({ turns: [1, 2], turn: 4, complete: true });
  expect(changedIn(repo.git("diff"))).toEqual(["-line 3", "+two", "-line 20", "+three"]);
  expect(repo.json("blame", "b.js").lines[0].preview).toBe("Apply turns 1, 2: One");
  expect(repo.json("review").hunks).toHaveLength(3);
  expect(refusedUnchanged(repo, "apply", "1..2").message).toContain("nothing to apply");
  repo.json("undo");
  expect(repo.state()).toEqual(before);
});

test("another session's turn is applied without the hand edit that came before it", () => {
  using repo = project();
  const { session } = repo.turn("One", set(3, "one"));
  const fork = repo.json("fork", "--worktree", "../fork").session;
  repo.sh(set(10, "by hand", "../fork/a.js"));
  repo.json("-C", "../fork", "run", "-m", "There", "--", "sh", "-c", set(20, "there"));
  expect(repo.json("apply", "last", "--from", fork)).toMatchObject({ session, turns: [2] });
  expect(changedIn(repo.git("diff"))).toEqual(["-line 3", "+one", "-line 20", "+there"]);
});

test("apply leaves a protected file unless it is told to take it", () => {
  using repo = guardedProject();
  repo.turn("Tidy", "rm .env; echo two > app.js");
  repo.json("undo");
  expect(repo.json("apply", "1")).toMatchObject({ complete: false, protected: [{ path: ".env", result: "deleted" }] });
  repo.json("apply", "1", "--ignored");
  expect(repo.exists(".env")).toBe(false);
});

test("restore takes files to after or before a turn, over hand edits, which undo brings back", () => {
  using repo = project({ "d/old": "old\n" });
  repo.turn("One", `${set(3, "one")}; rm d/old; echo one > d/one`);
  repo.turn("Two", `${set(3, "two")}; echo two > d/two`);
  repo.sh(set(20, "by hand"));
  const before = repo.state();
  expect(repo.json("restore", "1", "--", "a.js")).toMatchObject({
    turn: 3,
    complete: true,
    files: { restored: ["a.js"] },
  });
  expect(repo.read("a.js")).toBe(LINES.replace("line 3\n", "one\n"));
  expect(repo.json("-C", "d", "restore", "1", "--before", "--", ".").files).toMatchObject({
    restored: ["d/old"],
    removed: ["d/one", "d/two"],
  });
  expect(refusedUnchanged(repo, "restore", "1", "--", "a.js").message).toContain("The files are as they were");
  expect(refusedUnchanged(repo, "restore", "1", "--", "b.js").message).toContain("b.js is not there now");
  repo.json("undo", "3");
  expect(repo.state()).toEqual(before);
});

test("restore reaches protected files, and says what it has no copy of", () => {
  using repo = guardedProject();
  repo.turn("One", "echo one > .env; rm uploads/a.png");
  repo.turn("Two", "echo two > .env");
  repo.write({ ".env": "by hand\n" });
  expect(results(repo.json("restore", "1", "--", ".env"))).toEqual({ ".env": "restored" });
  expect(repo.read(".env")).toBe("one\n");
  repo.json("undo", "--ignored");
  expect(repo.read(".env")).toBe("by hand\n");
  const { complete, files } = repo.json("restore", "1", "--before", "--", ".");
  expect([repo.read(".env"), repo.exists("uploads/a.png"), complete]).toEqual([ENV, true, false]);
  expect(files.skipped.map(({ path }: { path: string }) => path)).toEqual(["dist", "node_modules"]);
  expect(refusedUnchanged(repo, "restore", "1", "--", "dist/app.js").message).toContain("There is no copy of dist");
});
