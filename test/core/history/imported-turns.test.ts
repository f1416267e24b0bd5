import { expect, test } from "bun:test";
import { FORMATS } from "../../support/agents/logs";
import { BINARY, Sandbox, sandbox } from "../../support/sandbox";
import { imported, prompts, saved } from "../../support/scenarios/importing";

const log = (...asked: string[]) => FORMATS.claude(asked);

test("an import leaves the files, the user's git and a running turn alone", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  const { session } = repo.json("turn", "begin", "-m", "Mine");
  repo.write({ "a.txt": "changed\n" });
  const state = () => [repo.state(), repo.git("status", "--porcelain"), repo.git("rev-parse", "HEAD")];
  const before = state();
  imported(repo, log("One"));
  expect(state()).toEqual(before);
  expect(repo.json("turn", "end")).toMatchObject({ session, turn: 1 });
  repo.json("undo");
  expect(repo.read("a.txt")).toBe("a\n");
});

test("real turns between imported ones own just their changes, and undo never deletes across the gap", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  imported(repo, log("One"));
  const before = repo.state();
  repo.turn("Real", { "b.txt": "b\n" });
  imported(repo, log("One", "Two"));
  repo.write({ "mine.txt": "mine\n" });
  repo.turn("Real again", { "c.txt": "c\n" });
  const after = repo.state();
  expect(repo.json("timeline").turns.map(({ files }: { files: number }) => files)).toEqual([0, 1, 0, 1]);
  expect(repo.refusal("diff", "1", "4").message).toContain("no snapshot");
  expect(repo.refusal("fork", "3", "--worktree").message).toContain("no snapshot");

  const { files, notes } = repo.json("undo", "1");
  expect(files.removed.sort()).toEqual(["b.txt", "c.txt"]);
  expect(notes.join()).toContain("Turn 1 has no snapshot");
  expect(repo.state()).toEqual({ ...before, "mine.txt": after["mine.txt"] ?? "" });
  expect(imported(repo, log("One", "Two")).added).toBe(0);
  repo.json("redo");
  expect(repo.state()).toEqual(after);
});

test("a fork of an imported turn keeps the files, and merging it back loses none", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  const { id } = imported(repo, log("One", "Two"));
  const before = repo.state();
  const fork = repo.json("fork", "1").session;
  expect(repo.state()).toEqual(before);
  repo.turn("In the fork", { "b.txt": "b\n" });
  const after = repo.state();
  repo.json("switch", id);
  expect(repo.state()).toEqual(before);
  expect(repo.json("merge", fork).files).toMatchObject({ restored: ["b.txt"], removed: [] });
  expect(repo.state()).toEqual(after);
});

test("new turns wait while their session has one running", () => {
  using repo = sandbox();
  imported(repo, log("One"));
  repo.json("turn", "begin", "-m", "Mine");
  expect(repo.refusal("import", saved(repo, log("One", "Two"))).code).toBe("busy");
  repo.json("turn", "end");
  expect(prompts(repo)).toEqual(["One", "Mine"]);
});

test("two imports of one log at once make one session", async () => {
  using repo = sandbox();
  const argv = [BINARY, "import", saved(repo, log("One"))];
  const options = { cwd: repo.root, env: repo.env, stdout: "ignore", stderr: "ignore" } as const;
  expect(await Promise.all([1, 2, 3].map(() => Bun.spawn(argv, options).exited))).toEqual([0, 0, 0]);
  expect(repo.json("sessions").sessions).toHaveLength(1);
});

test.each(["sha1", "sha256"])(
  "git verifies the pack of a long import in %s, and keeps all of it through gc",
  (hash) => {
    using repo = new Sandbox();
    repo.git("init", "--quiet", `--object-format=${hash}`);
    imported(repo, log(...Array.from({ length: 520 }, (_, turn) => `Turn ${turn + 1}`)));
    repo.sh("git verify-pack .git/objects/pack/*.idx; git gc --quiet --prune=now");
    expect(repo.fsck()).toBe("");
    expect(repo.json("show", "501").prompt).toBe("Turn 501");
    expect(repo.run("replay", "--strict").exitCode).toBe(0);
  },
);
