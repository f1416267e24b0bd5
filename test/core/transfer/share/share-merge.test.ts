import { expect, test } from "bun:test";
import { Team } from "../../../support/scenarios/team";
import { sed } from "../../../support/shell";

test.each([[[]], [["--no-files"]]])(
  "merging a diverged fork keeps the files that its checkout never had (%j)",
  (flags) => {
    using team = new Team();
    const { laptop, desktop } = team;
    laptop.write({ "draft.txt": "mine\n" });
    team.start(...flags);
    desktop.turn("Right", "echo right > right.txt");
    desktop.json("push");
    laptop.turn("Left", "echo left > left.txt");
    const [{ id }] = laptop.json("fetch").sessions;
    expect(laptop.json("merge", id).files).toMatchObject({ restored: ["right.txt"], removed: [] });
    expect([laptop.read("one.txt"), laptop.read("draft.txt")]).toEqual(["first\n", "mine\n"]);
  },
);

test("a teammate's fork in place brings their edits, and takes nothing out that they merely lacked", () => {
  using team = new Team({ "greet.txt": "hello\n", "old.txt": "old\n" });
  const { laptop, desktop } = team;
  laptop.write({ "notes/draft.txt": "mine\n", "greet.txt": "hello, you\n" });
  team.start();
  const { session } = desktop.json("fork");
  desktop.write({ "hand.txt": "by hand\n", "old.txt": null });
  desktop.turn("Right", "echo right > right.txt");
  desktop.json("push");
  laptop.json("fetch");
  laptop.write({ ".git/mendcode": null });
  expect(laptop.json("merge", session).files).toEqual({
    restored: ["hand.txt", "right.txt"],
    removed: ["old.txt"],
    skipped: [],
  });
  expect(["notes/draft.txt", "greet.txt"].map((path) => laptop.read(path))).toEqual(["mine\n", "hello, you\n"]);
});

test.each([
  ["a fork in place", ["fork"]],
  ["a diverged fork", ["status"]],
])("a switch to %s from elsewhere and back loses no file, nor does a merge then", (_, first) => {
  using team = new Team();
  const { laptop, desktop } = team;
  laptop.write({ "notes/draft.txt": "mine\n" });
  const session = team.start();
  desktop.json(...first);
  desktop.turn("Right", "echo right > right.txt");
  desktop.json("push");
  laptop.turn("Left", "true");
  const { id } = laptop.json("fetch").sessions.find(({ newTurns }: { newTurns: number }) => newTurns > 0);
  expect(laptop.json("switch", id).files).toMatchObject({ restored: ["right.txt"], removed: [] });
  laptop.json("switch", session);
  expect(laptop.json("merge", id).files).toMatchObject({ restored: ["right.txt"], removed: [] });
  expect([laptop.read("one.txt"), laptop.read("notes/draft.txt")]).toEqual(["first\n", "mine\n"]);
});

test("a fork that changed hands brings the work of both checkouts", () => {
  using team = new Team({ "greet.txt": "a\nb\nc\nd\ne\n" });
  const { laptop, desktop } = team;
  const parent = laptop.turn("One", `echo first > one.txt; ${sed("s/a/A/", "greet.txt")}`).session;
  const { session } = laptop.json("fork");
  laptop.turn("Two", "mkdir src; echo second > src/two.txt");
  laptop.json("push");
  laptop.json("switch", parent);
  desktop.json("fetch");
  desktop.json("switch", session);
  desktop.turn("Three", sed("s/e/E/", "greet.txt"));
  desktop.json("push");
  laptop.json("fetch");
  expect(laptop.json("merge", session).files).toMatchObject({ restored: ["greet.txt", "src/two.txt"], removed: [] });
  expect([laptop.read("one.txt"), laptop.read("greet.txt")]).toEqual(["first\n", "A\nb\nc\nd\nE\n"]);
});
