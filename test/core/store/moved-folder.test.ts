import { expect, test } from "bun:test";
import { tmpdir } from "node:os";
import { Fixture } from "../../compatibility/fixture";
import { Sandbox } from "../../support/sandbox";

/** A plain folder whose one turn removed `a.txt`. It is on a disk, where a new folder gets a deleted one's inode. */
function recorded() {
  const folder = new Sandbox(tmpdir());
  folder.write({ "a.txt": "old project\n" });
  const { session } = folder.turn("Remove it", "rm a.txt");
  return Object.assign(folder, { session });
}

test.each([
  ["a plain folder", "true"],
  ["a repository", "git init -q project"],
])("history follows a renamed folder, and not %s that is made at its old path", (_, make) => {
  using folder = recorded();
  folder.sh(`cd ..; mv project moved; mkdir project; ${make}`);
  expect(folder.run("undo").stderr).toContain("No session has been recorded here.");
  const stranger = folder.turn("Unrelated", { "z.txt": "z\n" });
  expect(folder.json("-C", "../moved", "undo").session).toBe(folder.session);
  expect(folder.read("../moved/a.txt")).toBe("old project\n");
  expect(folder.json("undo").session).toBe(stranger.session);
  expect(folder.state()).toEqual({});
  expect(folder.json("sessions", "--all-projects").sessions).toHaveLength(2);
});

test("history follows a folder that is renamed and then becomes a repository", () => {
  using folder = recorded();
  folder.sh("cd ..; mv project moved; mkdir project; git init -q moved");
  folder.json("-C", "../moved", "undo");
  expect(folder.git("-C", "../moved", "for-each-ref", "refs/mendcode/sessions")).toContain(folder.session);
});

test("a folder that is deleted and made again is a stranger", () => {
  using folder = recorded();
  folder.sh("cd ..; rmdir project; mkdir project");
  expect(folder.run("undo").exitCode).toBe(1);
  expect(folder.state()).toEqual({});
});

test("a copy starts without history, and the original keeps it", () => {
  using folder = recorded();
  folder.sh("cp -a . ../copy");
  expect(folder.json("-C", "../copy", "status").session).toBeNull();
  expect(folder.json("status").session).toBe(folder.session);
});

test("a folder restored from a backup is told where its history is, and can fetch it", () => {
  using folder = recorded();
  const { gitDir } = folder.json("status");
  folder.sh("cd ..; cp -a project backup; rmdir project; mv backup project");
  expect(folder.run("undo").stderr).toContain(gitDir);
  expect(folder.run("status").stdout).toContain(gitDir);
  folder.json("fetch", gitDir);
  folder.json("undo", "-s", folder.session);
  expect(folder.read("a.txt")).toBe("old project\n");
  expect(folder.json("purge", "--text", "old project", "--yes").notes.join()).toContain(gitDir);
});

test("a fork's worktree works on after the folder has moved, and can be merged there", () => {
  using folder = recorded();
  const { directory, session } = folder.json("fork", "--worktree");
  folder.sh("cd ..; mv project moved; mkdir project");
  folder.json("-C", directory, "run", "--", "sh", "-c", "echo fork > fork.txt");
  folder.json("-C", "../moved", "merge", session);
  expect(folder.read("../moved/fork.txt")).toBe("fork\n");
  expect(folder.state()).toEqual({});
});

test("a history of format 1 follows its folder once it has been opened", () => {
  using folder = new Fixture("plain-folder");
  folder.json("status");
  folder.sh("cd ..; mv project moved; mkdir project");
  expect(folder.json("status").session).toBeNull();
  expect(folder.json("-C", "../moved", "redo").session).toBe(folder.ids.session);
  expect(folder.read("../moved/notes.txt")).toBe("mine\n");
});
