import { describe, expect, test } from "bun:test";
import { BINARY } from "../../support/sandbox";
import { lines } from "../../support/scenarios/history";
import { forked, PLACES, setLine } from "../../support/scenarios/merging";

const byTurn = (script) => (family) => family.inFork(script);
const byHand = (script) => (family) => family.editFork(script);
const STASH = "git stash -uq";
const POP = "git stash pop -q";

describe.each([
  ["a turn stashes and the next pops", byTurn(STASH), byTurn(POP)],
  ["the user stashes and a turn pops", byHand(STASH), byTurn(POP)],
  ["a turn stashes and the user pops", byTurn(STASH), byHand(POP)],
])("when %s", (_, stash, pop) => {
  function worked(place) {
    const family = forked(place, { f: lines() });
    family.inFork(`${setLine(5, "fork")}; echo new > new`);
    stash(family);
    pop(family);
    family.inFork("echo last > last");
    return family;
  }
  const files = ({ repo }) => ["f", "new", "begun.txt"].map((path) => repo.exists(path) && repo.read(path));
  const FORKS = [lines({ 5: "fork" }), "new\n", "begun\n"];

  test.each([...PLACES])("a merge from a fork in %s brings its work and keeps the parent's", (place) => {
    using family = worked(place);
    family.merge();
    expect(files(family)).toEqual(FORKS);
  });

  test("a switch takes the fork's work out and brings it back", () => {
    using family = worked("place");
    family.repo.json("switch", family.parent);
    expect(files(family)).toEqual([lines(), false, "begun\n"]);
    family.repo.json("switch", family.fork);
    expect(files(family)).toEqual(FORKS);
  });
});

test("work that one turn makes and stashes, and the next pops, goes and comes with the fork", () => {
  using family = forked("place", { f: lines() });
  const { repo } = family;
  family.inFork(`${setLine(5, "fork")}; ${STASH}`);
  family.inFork(POP);
  repo.json("switch", family.parent);
  expect([repo.read("f"), repo.exists("begun.txt")]).toEqual([lines(), true]);
  repo.json("switch", family.fork);
  expect(repo.read("f")).toBe(lines({ 5: "fork" }));
  family.merge();
  expect(repo.read("f")).toBe(lines({ 5: "fork" }));
  repo.json("undo");
  expect([repo.read("f"), repo.exists("begun.txt")]).toEqual([lines(), true]);
});

test("a merge is partial if a turn committed work to a branch and left it, until the target has that work", () => {
  using family = forked("a worktree", { f: lines() });
  family.inFork(`git switch -qc aside; ${setLine(5, "fork")}; git commit -qam Aside; git switch -q --detach main`);
  const notes = ["The changes to f are on branch aside, and stay there."];
  expect(family.merge("--dry-run")).toMatchObject({ complete: false, notes });
  expect(family.repo.ok([BINARY, "merge", family.fork, "--dry-run"])).toStartWith("Would only partly merge turn 2");
  family.repo.sh("git merge -q aside");
  expect(family.merge().complete).toBe(true);
});

test("a merge names what git brought into the fork, unless the target has it too", () => {
  using family = forked("a worktree", { f: lines() });
  const { repo } = family;
  repo.sh("git checkout -qb theirs; echo picked > picked; git add picked; git commit -qm Theirs; git checkout -q main");
  family.inFork("git cherry-pick theirs; echo own > own");
  expect(family.merge("--dry-run").files.skipped).toEqual([{ path: "picked", reason: "git" }]);
  repo.sh("git merge -q theirs");
  expect(family.merge().files.skipped).toEqual([]);
});
