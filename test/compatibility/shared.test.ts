import { expect, test } from "bun:test";
import { Sandbox } from "../support/sandbox";
import { allLines, statuses } from "../support/scenarios/team";
import { Fixture } from "./fixture";

test("a new clone fetches every session of the remote whole, and can add to one", () => {
  using stored = new Fixture("shared");
  using repo = new Sandbox();
  const { fork, noFiles } = stored.ids;
  repo.git("clone", "--quiet", `file://${stored.base}/remote.git`, ".");
  repo.json("fetch");
  expect(allLines(repo)).toEqual(["One Further", "One Left", "One Right", "Unwanted", "Words alone"]);
  expect(repo.json("export", fork).turns).toMatchObject(stored.expected.exports.fork.turns);
  expect(repo.json("timeline", noFiles).turns).toMatchObject([{ hasSnapshot: false }]);
  repo.json("fork", "2", "-s", fork, "--worktree", "../tried");
  expect(repo.read("../tried/further.txt")).toBe("further\n");
  repo.turn("Guest", "true", "-s", fork);
  expect(repo.json("push", "origin", fork).sessions).toMatchObject([{ remoteId: fork, newTurns: 1 }]);
  expect(repo.json("doctor").problems).toEqual([]);
});

test("a clone that was in step with the remote still is, and its deleted session stays away", () => {
  using repo = new Fixture("shared");
  const upToDate = Array(4).fill("up_to_date");
  expect(statuses(repo, "fetch")).toEqual(["deleted", ...upToDate]);
  expect(statuses(repo, "push", "--all")).toEqual(upToDate);
  repo.json("fetch", "--deleted");
  expect(repo.prompts(repo.ids.deleted)).toEqual(["Unwanted"]);
});

test("merging fetched forks keeps the files that the other checkout merely lacked", () => {
  using repo = new Fixture("shared");
  const { session, fork, diverged } = repo.ids;
  expect(repo.json("merge", fork, "--into", session).files).toMatchObject({ restored: ["further.txt"], removed: [] });
  expect(repo.json("merge", diverged).files).toMatchObject({ restored: ["right.txt"], removed: [] });
  expect([repo.read("one.txt"), repo.read("draft.txt")]).toEqual(["first\n", "mine\n"]);
});
