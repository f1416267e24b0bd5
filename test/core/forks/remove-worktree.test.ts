import { expect, test } from "bun:test";
import { BINARY, sandbox } from "../../support/sandbox";
import { workedFork } from "../../support/scenarios/family";

function forked(...flags: string[]) {
  const repo = sandbox({ "a.txt": "a\n", ".gitignore": "deps/\n" });
  repo.turn("Start", { "a.txt": "A\n" });
  return Object.assign(repo, { fork: workedFork(repo, "one", ...flags) });
}

const REMOVE = ["session", "remove-worktree", "one"];

test.each([
  ["an unrecorded edit", "echo mine > a.txt", "a.txt"],
  ["an unrecorded file", "echo mine > new.txt", "new.txt"],
  ["an unrecorded deletion", "rm one.txt", "one.txt"],
  ["an unrecorded mode", "chmod +x one.txt", "one.txt"],
  ["a file that is not captured", "mkfifo pipe; $M run -- true", "pipe"],
  ["a nested repository", "git init -q inner; echo x > inner/x; $M run -- true", "inner/.git"],
  ["content that is only staged", "echo staged > a.txt; git add a.txt; echo A > a.txt", "staged"],
  ["a commit on its detached HEAD", "git commit -qam Mine", "on no branch"],
  ["a running turn", "$M turn begin -m More", "still running"],
  ["another session's running turn", "$M turn begin --new -m More", "still running"],
  ["a lock", "git worktree lock .", "locked"],
])("a worktree with %s stays, even with --ignored", (_, script, said) => {
  using repo = forked();
  const { directory } = repo.fork;
  repo.ok(["sh", "-ec", script], { cwd: directory, env: { M: BINARY } });
  const before = repo.state(directory);

  expect(repo.refusal(...REMOVE, "--ignored").message).toContain(said);
  expect(repo.state(directory)).toEqual(before);
});

test("ignored files go only with --ignored", () => {
  using repo = forked();
  repo.write({ "../one/deps/lib.js": "lib\n" });

  expect(repo.refusal(...REMOVE)).toMatchObject({ code: "conflict", message: expect.stringContaining("deps") });
  expect(repo.exists("../one/deps/lib.js")).toBe(true);
  repo.json(...REMOVE, "--ignored");
  expect(repo.exists("../one")).toBe(false);
});

test("the main checkout stays, and so does a worktree that the user made where a fork's had been", () => {
  using repo = forked();
  expect(repo.refusal("session", "remove-worktree").code).toBe("not_found");
  repo.sh("git worktree remove --force ../one; git worktree add -q --detach ../one; cp a.txt ../one");
  repo.write({ "../one/one.txt": "one\n" });

  expect(repo.refusal(...REMOVE).code).toBe("not_found");
  expect(repo.read("../one/one.txt")).toBe("one\n");
});

test("work that a later session recorded there, and commits on a branch, do not keep a worktree", () => {
  using repo = forked("--branch", "try");
  repo.json("-C", "../one", "run", "--new", "--", "sh", "-c", "echo later > a.txt; git commit -qam Later");

  expect(repo.run("-C", "../one", ...REMOVE)).toMatchObject({ exitCode: 0, stderr: "" });
  expect(repo.exists("../one")).toBe(false);
  expect(repo.git("show", "try:a.txt")).toBe("later");
});

test("a merge leaves the worktree, and without it the session can still be switched to and merged", () => {
  using repo = forked();
  const { session } = repo.fork;
  const parent = repo.json("merge", session).session;
  repo.json("undo");
  expect(repo.json(...REMOVE)).toEqual({ session, directory: `${repo.base}/one` });
  expect(repo.git("worktree", "list").split("\n")).toHaveLength(1);
  repo.json("fork", "--worktree", "../one");
  expect(repo.refusal(...REMOVE).code).toBe("not_found");

  repo.json("switch", session);
  expect(repo.read("one.txt")).toBe("one\n");
  repo.json("switch", parent);
  expect(repo.exists("one.txt")).toBe(false);
  repo.json("merge", session);
  expect(repo.read("one.txt")).toBe("one\n");
  expect(repo.fsck()).toBe("");
});
