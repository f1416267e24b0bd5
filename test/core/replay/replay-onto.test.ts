import { expect, test } from "bun:test";
import { type Sandbox, sandbox } from "../../support/sandbox";
import { column, outcome, turnWithoutSnapshot } from "../../support/scenarios/replay";
import { sed } from "../../support/shell";

const FILES = { "list.txt": "1\n2\n3\n4\n5\n6\n7\n", "old.txt": "old\n", "notes.txt": "notes\n" };

function commitOnBase(repo: Sandbox, script: string): void {
  repo.sh(`git worktree add -q -b base ../base; cd ../base; ${script}; git add -A; git commit -qm Base`);
}

test("turns and the edits between them are merged into the new base, and checked there", () => {
  using repo = sandbox(FILES);
  repo.sh("chmod 600 old.txt");
  repo.turn("Change the top", `${sed("s/1/one/", "list.txt")}; rm old.txt`);
  repo.write({ "helper.txt": "by hand\n", "notes.txt": "mine\n" });
  repo.turn("Use the helper", "echo used >> helper.txt");
  const submodule = "mkdir sub; git update-index --add --cacheinfo 160000,$(git rev-parse HEAD | tr 0-9 1),sub";
  commitOnBase(repo, `${sed("s/7/seven/", "list.txt")}; echo theirs > notes.txt; ${submodule}`);
  const before = repo.state();
  const report = repo.json("replay", "--onto", "base", "--exec", "echo $(cat *.txt)");
  expect(column(report, "output")).toEqual([
    "one 2 3 4 5 6 seven theirs\n",
    "by hand used one 2 3 4 5 6 seven theirs\n",
  ]);
  expect(column(report, "droppedEdits")).toEqual([undefined, ["notes.txt"]]);
  expect([repo.state(), repo.fsck()]).toEqual([before, ""]);
});

test("the first turn that conflicts is named with its paths, and later ones are not applied", () => {
  using repo = sandbox(FILES);
  for (const line of [1, 7, 4]) repo.turn(`Change line ${line}`, sed(`s/${line}/changed/`, "list.txt"));
  commitOnBase(repo, sed("s/7/seven/", "list.txt"));
  const report = outcome(repo, "replay", "--onto", "base");
  expect(report).toMatchObject({ status: 1, firstFailure: 2, firstConflict: 2 });
  expect(column(report, "status")).toEqual(["applied", "conflict", "not_run"]);
  expect(repo.run("replay", "--onto", "base").stdout).toEndWith("turn 2: Change line 7\n  list.txt (content)\n");
  expect(repo.run("replay", "--onto", "main").stdout).toEndWith("3 turns applied.\n");
  expect(repo.refusal("replay", "--onto", "nowhere").code).toBe("not_found");
});

test("nothing is carried across a turn with no snapshot", () => {
  using repo = sandbox(FILES);
  repo.turn("First", "touch first");
  turnWithoutSnapshot(repo, "Unseen", "touch unseen");
  repo.turn("Last", "touch last");
  const { turns } = repo.json("replay", "--onto", "main", "--exec", "echo *");
  expect(turns.at(-1).output).toBe("first last list.txt notes.txt old.txt\n");
});
