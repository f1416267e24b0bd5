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
