import { describe, expect, test } from "bun:test";
import { lines, refusedUnchanged } from "../../support/scenarios/history";
import { forked, PLACES, setLine } from "../../support/scenarios/merging";

describe.each([...PLACES])("from a fork in %s", (place) => {
  test("the user's unrecorded edits in the target outlast the merge and its undo", () => {
    using family = forked(place, { f: lines() });
    const { repo } = family;
    family.inFork(setLine(5, "fork"));
    repo.sh(`${setLine(40, "mine")}; echo mine > mine`);
    family.merge();
    expect(repo.read("f")).toBe(lines({ 5: "fork", 40: "mine" }));
    repo.json("undo");
    expect([repo.read("f"), repo.read("mine")]).toEqual([lines({ 40: "mine" }), "mine\n"]);
  });

  test("the fork's edits come too, with what its turns then did to them", () => {
    using family = forked(place, { f: lines() });
    const { repo } = family;
    family.editFork("echo hand | tee kept changed removed");
    family.inFork(`${setLine(5, "one")}; echo agent > changed; rm removed`);
    family.editFork(setLine(5, "hand"));
    family.inFork(setLine(6, "two"));
    family.merge();
    expect(["f", "kept", "changed"].map((path) => repo.read(path))).toEqual([
      lines({ 5: "hand", 6: "two" }),
      "hand\n",
      "agent\n",
    ]);
    expect(repo.exists("removed")).toBe(false);
  });
});

describe("when the user has edited a fork's own line, and another line of that file", () => {
  function merged() {
    const family = forked("place", { f: lines() });
    family.inFork(setLine(5, "fork"));
    family.editFork(`${setLine(5, "hand")}; ${setLine(40, "mine")}`);
    family.inFork("echo last > last");
    family.merge();
    expect(family.repo.read("f")).toBe(lines({ 5: "hand", 40: "mine" }));
    return family;
  }

  test("undoing the merge takes out only the fork's line", () => {
    using family = merged();
    family.repo.json("undo");
    expect(family.repo.read("f")).toBe(lines({ 40: "mine" }));
  });

  test.each([false, true])("a switch to the fork brings both edits (merge undone: %p)", (isUndone) => {
    using family = merged();
    if (isUndone) family.repo.json("undo");
    family.repo.json("switch", family.fork, "--merge");
    expect(family.repo.read("f")).toBe(lines({ 5: "hand", 40: "mine" }));
  });
});

test("a merge in place does not bring back one of the fork's lines that the user took out", () => {
  using family = forked("place", { f: lines() });
  family.inFork(`cp f ../original; ${setLine(5, "fork")}; ${setLine(20, "fork")}`);
  family.editFork(`cp ../original f; ${setLine(5, "fork")}`);
  family.inFork("echo last > last");
  family.merge();
  expect(family.repo.read("f")).toBe(lines({ 5: "fork" }));
});

test("an edit that both sessions recorded does not collide with the turns that built on it", () => {
  using family = forked("place", { f: lines() });
  family.editFork(`${setLine(5, "hand")}; ${setLine(40, "hand")}`);
  family.inFork(setLine(5, "fork"));
  family.inParent(setLine(40, "parent"));
  family.merge();
  expect(family.repo.read("f")).toBe(lines({ 5: "fork", 40: "parent" }));
});

test("a file that the user keeps editing beside a fork in place stays as it is", () => {
  using family = forked("place");
  family.editFork("echo first > notes");
  family.inFork("echo fork > new");
  family.editFork("echo second > notes");
  family.merge();
  expect([family.repo.read("notes"), family.repo.read("new")]).toEqual(["second\n", "fork\n"]);
});

test("an unrecorded edit to the fork's own lines is refused, with a hint that works", () => {
  using family = forked("place");
  const { repo } = family;
  family.inFork("echo fork > new");
  family.editFork("echo polished > new");
  expect(refusedUnchanged(repo, "merge").hint).toContain("`mendcode run -- true`");
  repo.json("run", "--", "true");
  family.merge();
  expect(repo.read("new")).toBe("polished\n");
});
