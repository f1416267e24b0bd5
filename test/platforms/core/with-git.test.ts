/** The commands that start git. There is none under Wine. */
import { expect, test } from "bun:test";
import { join } from "node:path";
import { project } from "./project";

const lacksGit = !Bun.which("git");

test.skipIf(lacksGit)("`purge` takes a word out of the history and the index", async () => {
  using repo = await project();
  repo.turn("Plant the marigolds", { "a.txt": "two\n" });
  const finds = (word: string) => repo.run("search", word).stdout.includes("Plant the");
  expect(finds("marigolds")).toBe(true);
  repo.json("purge", "--text", "marigolds", "--yes");
  expect([finds("marigolds"), finds("Plant")]).toEqual([false, true]);
});

test.skipIf(lacksGit)("a fork works in a worktree, and is merged, committed and pushed", async () => {
  using repo = await project({ "src/a.txt": "one\n", ".gitignore": "node_modules\n" });
  repo.write({ "node_modules/x/index.js": "" });
  repo.turn("First", { "src/a.txt": "two\n" });
  const { directory, session } = repo.json("fork", "--worktree");
  expect(repo.exists(join(directory, "node_modules", "x", "index.js"))).toBe(true);
  repo.json("-C", directory, "run", "-m", "Add", "--", ...repo.script(`fs.writeFileSync(at("src/b.txt"), "fork\\n");`));
  repo.json("merge", session, "--clean");
  expect([repo.read("src/b.txt"), repo.exists(directory)]).toEqual(["fork\n", false]);

  repo.json("commit", "-m", "Both");
  expect(repo.git("status", "--short")).toBe("");
  const remote = join(repo.base, "remote.git");
  repo.git("init", "--quiet", "--bare", remote);
  repo.git("remote", "add", "origin", remote);
  repo.json("push", "origin", "--yes");
  expect(repo.git("ls-remote", "origin")).toContain("refs/mendcode/");
});

test.skipIf(lacksGit)("with `core.fileMode` off, a script that was renamed is committed as executable", async () => {
  using repo = await project({ "run.sh": "echo\n" }, { "run.sh": 0o100755 });
  repo.git("config", "core.fileMode", "false");
  repo.json("run", "--", "git", "mv", "run.sh", "go.sh");
  repo.json("commit", "-m", "Rename");
  expect([repo.git("ls-tree", "HEAD"), repo.git("status", "--short")]).toEqual([
    expect.stringMatching(/^100755 .*go\.sh$/),
    "",
  ]);
});

test.skipIf(lacksGit)("line ends that git has converted do not block an undo, but an edit still does", async () => {
  using repo = await project({ "a.txt": "one\n" });
  repo.git("config", "core.autocrlf", "true");
  repo.turn("Write", { "a.txt": "two\n", "new.txt": "new\n" });
  repo.git("stash", "--include-untracked");
  repo.git("stash", "pop");
  expect(repo.texts()).toEqual({ "a.txt": "two\r\n", "new.txt": "new\r\n" });
  repo.write({ "new.txt": "mine\r\n" });
  expect(repo.refusal("undo").message).toStartWith("new.txt is no longer");
  repo.write({ "new.txt": "new\r\n" });
  repo.json("undo");
  expect(repo.texts()).toEqual({ "a.txt": "one\n" });
  repo.json("redo");
  expect(["a.txt", "new.txt"].map((name) => repo.read(name).trim())).toEqual(["two", "new"]);
});
