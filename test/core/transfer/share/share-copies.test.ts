/** Copies of a session that hold the same turns in other commits: without files, or purged. */
import { expect, test } from "bun:test";
import { HookSession } from "../../../support/agents/hooks";
import type { Sandbox } from "../../../support/sandbox";
import { allLines, JOURNAL, prompts, statuses, Team } from "../../../support/scenarios/team";

const turnIds = (repo: Sandbox) => repo.json("timeline").turns.map(({ turnId }: { turnId: string }) => turnId);

test("--no-files sends the same turns and no snapshot of any kind, and a second push fast-forwards", () => {
  using team = new Team();
  const { laptop, desktop } = team;
  laptop.write({ "draft.txt": "private-start" });
  const agent = new HookSession(laptop);
  const session = agent.prompt("One");
  agent.write({ "one.txt": "private-step" });
  agent.write({ "one.txt": "private-end" });
  agent.stop("Planted.");
  laptop.json("push", "--no-files");
  const first = team.git("rev-parse", JOURNAL + session);
  laptop.json("fork");
  laptop.turn("Aside", { "aside.txt": "private-fork" });
  laptop.json("merge");
  laptop.turn("Undone", { "two.txt": "private-undone" });
  laptop.json("undo");
  expect(statuses(laptop, "push", "--no-files")).toEqual(["new", "updated"]);
  expect(statuses(laptop, "push", "--no-files")).toEqual(["up_to_date", "up_to_date"]);
  expect(team.git("merge-base", first, JOURNAL + session)).toBe(first);
  expect(team.remoteHolds("private-")).toBe(false);

  const own = laptop.git("rev-parse", JOURNAL + session);
  expect(statuses(laptop, "fetch")).toEqual(["up_to_date", "up_to_date"]);
  expect(laptop.git("rev-parse", JOURNAL + session)).toBe(own);
  desktop.json("fetch");
  desktop.json("switch", session);
  expect(turnIds(desktop)).toEqual(turnIds(laptop));
  expect(desktop.run("show", "1").stdout).toContain("Planted.");
  expect(desktop.json("undo", "1").files).toMatchObject({ restored: [], removed: [] });
  expect(desktop.read("greet.txt")).toBe("hello\n");
});

test("each side keeps its own files under the other's turns, and a later full push fills in the rest", () => {
  using team = new Team();
  const { laptop, desktop } = team;
  const session = team.start("--no-files");
  const diffs = (repo: Sandbox) => ["1", "2"].map((turn) => /^\+\w+$/m.exec(repo.run("diff", turn).stdout)?.[0]);
  desktop.turn("Two", "echo second > two.txt");
  desktop.json("push", "--no-files");
  expect(statuses(laptop, "fetch")).toEqual(["updated"]);
  expect(diffs(laptop)).toEqual(["+first", undefined]);

  for (const repo of [laptop, desktop]) expect(statuses(repo, "push")).toEqual(["updated"]);
  for (const repo of [laptop, desktop]) {
    expect(statuses(repo, "fetch")).toEqual(["updated"]);
    expect([diffs(repo), allLines(repo)]).toEqual([["+first", "+second"], ["One Two"]]);
    expect([repo.fsck(), repo.run("doctor").exitCode]).toEqual(["", 0]);
  }
  laptop.turn("Three", { "three.txt": "private" });
  laptop.json("push", "--no-files");
  expect(team.remoteHolds("private")).toBe(false);
  expect(team.git("show", `mendcode/sessions/${session}:worktree/two.txt`)).toBe("second");
});

test("a fork that diverged without files has those of the turns that both sides share", () => {
  using team = new Team();
  const { laptop, desktop } = team;
  team.start("--no-files");
  laptop.turn("Left", "true");
  desktop.turn("Right", "true");
  desktop.json("push", "--no-files");
  const [{ id }] = laptop.json("fetch").sessions;
  expect(laptop.run("diff", "1", "-s", id).stdout).toContain("+first");
});

test("what was purged comes back by no fetch or push, and --replace takes it off the remote", () => {
  using team = new Team();
  const { laptop, desktop } = team;
  const session = team.start();
  const listed = ["rev-list", "--objects", JOURNAL + session];
  laptop.json("purge", "one.txt", "--yes");
  desktop.turn("Two", "true");
  desktop.json("push");
  expect(laptop.json("fetch").sessions).toMatchObject([
    { status: "updated", notes: [expect.stringContaining("purged"), expect.any(String)] },
  ]);
  expect(laptop.git(...listed)).not.toContain("one.txt");
  expect(laptop.json("push").sessions[0].notes[0]).toContain("--replace");
  expect(team.git(...listed)).toContain("one.txt");

  expect(laptop.refusal("push", "--replace").message).toContain("--yes");
  expect(statuses(laptop, "push", "--replace", "--yes")).toEqual(["updated"]);
  desktop.turn("Three", "true");
  desktop.json("push");
  expect(team.git(...listed)).not.toContain("one.txt");
  laptop.json("fetch");
  expect(prompts(laptop, session)).toEqual(["One", "Two", "Three"]);
});

test("an edited message travels, to a copy without files too", () => {
  using team = new Team({ ".mendcode.yaml": "edit: { enabled: true }\n" });
  const { laptop, desktop } = team;
  const session = team.start("--no-files");
  desktop.json("edit", "1", "1", "--text", "Reworded");
  desktop.json("push");
  expect(statuses(laptop, "fetch")).toEqual(["updated"]);
  expect(prompts(laptop, session)).toEqual(["Reworded"]);
  expect(laptop.json("undo").files.removed).toEqual(["one.txt"]);
});

test.each([[["fetch"]], [["fetch", "origin", "Other"]], [["push", "--dry-run"]], [["push", "--replace", "--yes"]]])(
  "%j leaves no object behind that holds what was purged",
  (args) => {
    using team = new Team();
    const { laptop, desktop } = team;
    laptop.turn("One", { "key.txt": "open-sesame" });
    laptop.json("push");
    desktop.turn("Other", "true");
    desktop.json("push");
    laptop.write({ "key.txt": null });
    laptop.json("purge", "key.txt", "--yes");
    laptop.json(...args);
    expect(laptop.git("cat-file", "--batch-all-objects", "--batch")).not.toContain("open-sesame");
    expect([laptop.fsck(), laptop.run("doctor").exitCode]).toEqual(["", 0]);
  },
);
