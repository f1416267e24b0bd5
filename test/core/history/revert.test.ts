import { expect, test } from "bun:test";
import { sandbox } from "../../support/sandbox";
import { countTo, lines, liveNumbers, refusedUnchanged } from "../../support/scenarios/history";

test("revert takes out an older turn, keeps the later ones, and is a turn that can be undone", () => {
  using repo = sandbox({ "f.txt": lines(), "old/gone.txt": "gone\n" });
  repo.turn("One", { "f.txt": lines({ 5: "one" }), "made/new.txt": "new\n", old: null });
  repo.turn("Two", { "f.txt": lines({ 5: "one", 40: "two" }) });
  const before = repo.state();
  const files = { restored: ["f.txt", "old/gone.txt"], removed: ["made/new.txt"] };
  expect(repo.json("revert", "1")).toMatchObject({ turn: 3, files });
  expect([repo.read("f.txt"), repo.exists("made")]).toEqual([lines({ 40: "two" }), false]);
  const reverted = repo.state();
  expect(repo.json("timeline").turns[2]).toMatchObject({ kind: "revert", preview: "Revert turn 1: One", files: 3 });
  for (const flags of [[], ["--dry-run"]])
    expect(refusedUnchanged(repo, "revert", "1", ...flags).code).toBe("nothing_to_undo");
  repo.json("undo");
  expect([repo.state(), liveNumbers(repo)]).toEqual([before, [1, 2]]);
  repo.json("redo");
  expect(repo.state()).toEqual(reverted);
});

test("with paths, which are relative to the current folder, only those are reverted", () => {
  using repo = sandbox({ "src/keep": "keep\n" });
  repo.turn("Work", "mkdir src/d; for f in top src/a src/ab src/d/x; do echo turn > $f; done");
  expect(refusedUnchanged(repo, "revert", "1", "--", "src/keep").code).toBe("not_found");
  expect(refusedUnchanged(repo, "revert", "1", "--", "../elsewhere").code).toBe("invalid_input");
  expect(repo.json("-C", "src", "revert", "1", "--", "a", "d/").files.removed).toEqual(["src/a", "src/d/x"]);
  expect(Object.keys(repo.state()).sort()).toEqual(["src", "src/ab", "src/keep", "top"]);
});

test("a later change to the same line stops revert, and undo takes back --force", () => {
  using repo = sandbox({ "n.txt": "0\n" });
  countTo(repo, 2);
  repo.write({ "n.txt": "mine\n" });
  expect(refusedUnchanged(repo, "revert", "1").code).toBe("conflict");
  repo.json("revert", "1", "--force");
  expect(repo.read("n.txt")).toBe("0\n");
  repo.json("undo");
  expect(repo.read("n.txt")).toBe("mine\n");
});
