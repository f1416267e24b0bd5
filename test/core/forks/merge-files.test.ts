import { describe, expect, test } from "bun:test";
import { sandbox } from "../../support/sandbox";
import { lines, refusedUnchanged } from "../../support/scenarios/history";
import { forked, PLACES, setLine } from "../../support/scenarios/merging";

const START = { f: lines(), "d/in": "in\n", bin: "\0one", ".gitignore": "*.log\n" };
const [OURS, THEIRS] = [setLine(5, "ours"), setLine(40, "theirs")];

/** What the start becomes when a script runs on it, with no mendcode involved. */
function after(script: string) {
  using repo = sandbox(START);
  repo.sh(`echo begun > begun.txt; ${script}`);
  return repo.state();
}

/** The parent's work, the fork's, and a script that does both if one after the other does not. */
const CLEAN: [string, string, string, string?][] = [
  ["edits to different lines", OURS, THEIRS],
  ["the same edit", OURS, OURS],
  ["a rename with edits in the fork", OURS, `${THEIRS}; mv f g`],
  ["a rename with edits in the parent", `${OURS}; mv f g`, THEIRS, `${OURS}; ${THEIRS}; mv f g`],
  ["the same rename", `${OURS}; mv f g`, `${THEIRS}; mv f g`, `${OURS}; ${THEIRS}; mv f g`],
  ["the same new file", "echo x > new", "echo x > new"],
  ["the same deletion", "rm -f f", "rm -f f"],
  ["permissions and content", OURS, "chmod 700 f"],
  ["a link, a binary file and an empty folder", OURS, "ln -s f link; printf '\\0two' > bin; mkdir empty"],
  ["a file and a folder that swap", "echo x > new", "rm -r f d; mkdir f; echo x > f/x; echo d > d"],
  ["a file that moves into a folder of its name", OURS, "mv f tmp; mkdir f; mv tmp f/f"],
  ["a new file in a deleted folder", "echo x > d/new", "rm -r d", "echo x > d/new; rm d/in"],
];

/** The parent's work, the fork's, the conflict, and what --markers does to the parent's files. */
const CONFLICTS: [string, string, string, string, string, string][] = [
  ["rename against delete", "rm f", "mv f g", "g", "deleted", "git show HEAD:f > g"],
  ["delete against rename", "mv f g", "rm f", "g", "deleted", ":"],
  ["delete against edit", OURS, "rm f", "f", "deleted", ":"],
  ["edit against delete", "rm f", THEIRS, "f", "deleted", `git show HEAD:f > f; ${THEIRS}`],
  ["rename against rename", "mv f g", "mv f h", "g", "renamed", "cp g h"],
  ["two binary edits", "printf '\\0a' > bin", "printf '\\0b' > bin", "bin", "binary", ":"],
  ["two links", "ln -s a link", "ln -s b link", "link", "binary", ":"],
  ["two sets of permissions", "chmod 600 f", "chmod 755 f", "f", "binary", ":"],
  ["a new file against a new folder", "mkdir x; echo a > x/a", "echo b > x", "x", "occupied", ":"],
  ["a new folder against a new file", "echo a > x", "mkdir -p x/y; echo b > x/y/b", "x/y/b", "occupied", ":"],
  ["a file in place of a folder that has grown", "echo a > d/a", "rm -r d; echo d > d", "d", "occupied", "rm d/in"],
];

describe.each([...PLACES])("from a fork in %s", (place) => {
  test.each(CLEAN.map(([name, ours, theirs, both]) => [name, ours, theirs, both ?? `${ours}; ${theirs}`]))(
    "%s: merged, undone and redone",
    (_, ours, theirs, both) => {
      using family = forked(place, START);
      const { repo } = family;
      family.inParent(ours);
      const before = repo.state();
      family.inFork(theirs);
      expect(family.merge().conflicts).toEqual([]);
      const merged = after(both);
      expect(repo.state()).toEqual(merged);
      repo.json("undo");
      expect(repo.state()).toEqual(before);
      repo.json("redo");
      expect(repo.state()).toEqual(merged);
    },
  );

  test.each(CONFLICTS)("%s: refused, unless --markers", (_, ours, theirs, path, kind, marked) => {
    using family = forked(place, START);
    const { repo, fork } = family;
    family.inParent(ours);
    family.inFork(`${theirs}; echo clean > clean`);
    expect(refusedUnchanged(repo, "merge", fork)).toMatchObject({
      code: "conflict",
      hint: expect.stringMatching(/^--markers/),
    });
    expect(family.merge("--markers").conflicts).toEqual([{ path, kind }]);
    expect(repo.state()).toEqual(after(`${ours}; ${marked}; echo clean > clean`));
  });

  test("--markers marks colliding lines, and two new files of one name", () => {
    using family = forked(place, START);
    const { repo, parent, fork } = family;
    family.inParent(`${OURS}; echo ours > new`);
    family.inFork(`${setLine(5, "theirs")}; ${THEIRS}; echo theirs > new`);
    expect(refusedUnchanged(repo, "merge", fork).message).toContain("both changed f");
    family.merge("--markers");
    const marked = `<<<<<<< session ${parent}\nours\n=======\ntheirs\n>>>>>>> fork ${fork}`;
    expect([repo.read("f"), repo.read("new")]).toEqual([lines({ 5: marked, 40: "theirs" }), `${marked}\n`]);
  });
});

test("an ignored file is neither brought nor overwritten", () => {
  using family = forked("a worktree", START);
  const { repo, fork } = family;
  repo.write({ "a.log": "mine\n" });
  family.inFork("echo '/b.log' > .gitignore; echo theirs | tee a.log b.log");
  expect(refusedUnchanged(repo, "merge", fork).code).toBe("conflict");
  const { conflicts, files } = family.merge("--markers");
  expect(conflicts).toEqual([{ path: "a.log", kind: "uncaptured" }]);
  expect(files.skipped).toEqual([{ path: "b.log", reason: "ignored" }]);
  expect([repo.read("a.log"), repo.exists("b.log")]).toEqual(["mine\n", false]);
});
