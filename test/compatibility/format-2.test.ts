import { describe, expect, test } from "bun:test";
import { Fixture } from "./fixture";

const stored = (name: string) => new Fixture(name, { format: 2 });

describe.each(["history", "private"])("format 2's %s", (name) => {
  test("is sound, reads as it did, and folds to its fingerprints", () => {
    using repo = stored(name);
    for (const key of ["main", "fork"]) {
      expect(repo.json("export", repo.ids[key])).toMatchObject(repo.expected.exports[key]);
      expect(repo.json("replay", repo.ids[key], "--strict")).toMatchObject({ deterministic: true, liveMatch: "yes" });
    }
    expect(repo.json("doctor").problems).toEqual([]);
    expect(repo.git("for-each-ref", "refs/mendcode") === "").toBe(name === "private");
  });

  test("keeps its safety copy, its steps and whose each change was", () => {
    using repo = stored(name);
    repo.json("undo", "2", "--part", "2");
    expect([repo.exists("last.txt"), repo.read("notes.txt")[0]]).toEqual([false, "1"]);
    repo.json("undo", "1");
    expect(Object.keys(repo.state()).sort()).toEqual(["greet.txt", "mine.txt", "notes.txt"]);
    expect([repo.read("greet.txt"), repo.read("mine.txt")]).toEqual(["hello\n", "during a turn\n"]);
    repo.json("recover", repo.ids.copy);
    expect(repo.read("undone.txt")).toBe("overwritten\n");
  });

  test("can be redone, merged and added to", () => {
    using repo = stored(name);
    expect(repo.json("redo").files.restored).toEqual(["undone.txt"]);
    expect(repo.json("merge", repo.ids.fork).files.restored).toEqual(["french.txt"]);
    expect(repo.turn("Go on", { "more.txt": "more\n" })).toMatchObject({ session: repo.ids.main, turn: 5 });
  });
});

test.each([
  ["running", "interrupted"],
  ["spooled", "completed"],
])("format 2's %s turn ends as %s, and can be undone", (name, outcome) => {
  using repo = stored(name);
  expect(repo.json("undo").files).toMatchObject({ restored: ["greet.txt"], removed: ["made.txt"] });
  expect(repo.json("timeline").turns).toMatchObject([{ preview: "Shout", outcome, reverted: true }]);
  expect(repo.json("doctor").problems).toEqual([]);
});
