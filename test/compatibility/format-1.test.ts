/** A repository as format 1 stored it. Every later version has to open it whole, so never make it anew. */
import { expect, test } from "bun:test";
import expected from "../fixtures/format-1/expected.json";
import { Sandbox } from "../support/sandbox";

function stored(): Sandbox {
  const repo = new Sandbox();
  repo.git("init", "--quiet");
  repo.git(
    "fetch",
    "--quiet",
    "--update-head-ok",
    `${import.meta.dir}/../fixtures/format-1/repository.bundle`,
    "refs/*:refs/*",
  );
  repo.sh(`git read-tree main; git archive mendcode/sessions/${expected.current}:worktree | tar -xf -
    find . -path ./.git -prune -o -type f -exec chmod 644 {} +; mkdir empty; chmod 755 bin empty; chmod 750 bin/run`);
  return repo;
}

test.each(Object.entries(expected.sessions))("session %s reads as it did, and folds to its fingerprint", (id, then) => {
  using repo = stored();
  expect(repo.json("session", "show", id)).toMatchObject(then.show);
  expect(repo.json("timeline", id).turns).toMatchObject(then.timeline);
  expect(repo.json("export", id)).toMatchObject(then.export);
  expect(repo.json("replay", id, "--strict")).toMatchObject({ deterministic: true, liveMatch: "yes" });
});

test("it is sound, and can be searched, blamed and resumed", () => {
  using repo = stored();
  expect(repo.json("doctor").problems).toEqual([]);
  expect(repo.json("session", "notes").text).toBe("Keep it short.");
  expect(repo.json("search", "revised result").hits).toContainEqual(expect.objectContaining({ turn: 2 }));
  expect(repo.json("blame", "bin/run:2").lines).toMatchObject([{ session: expected.current, turn: 2 }]);
  const { nativeId } = repo.json("resume", "--agent", "claude");
  expect(repo.sh(`cat "$HOME"/.claude/projects/*/${nativeId}.jsonl`)).toMatch(/Shout.*A late reply.*A revised result/s);
});

test("its turns can be redone, undone to the start, and added to", () => {
  using repo = stored();
  expect(repo.json("redo").files.restored).toEqual(["undone.txt"]);
  const newest = repo.state();
  repo.json("undo", "1");
  expect(Object.keys(repo.state()).sort()).toEqual([".gitignore", ".mendcode.yaml", "greet.txt", "mine.txt"]);
  expect(repo.read("greet.txt")).toBe("hello\n");
  repo.json("redo", "--all");
  expect(repo.state()).toEqual(newest);
  expect(repo.turn("Go on", { "more.txt": "more\n" })).toMatchObject({ session: expected.current, turn: 8 });
  expect(repo.fsck()).toBe("");
});
