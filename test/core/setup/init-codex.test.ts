import { expect, test } from "bun:test";
import { sandbox } from "../../support/sandbox";

test("Codex's hooks join the user's own, reach linked worktrees, and leave no trace when removed", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  const linked = `${repo.base}/linked`;
  repo.git("worktree", "add", "--quiet", linked);
  const theirs = { hooks: [{ type: "command", command: "notify-send done" }] };
  repo.write({ ".codex/hooks.json": JSON.stringify({ hooks: { Stop: [theirs] } }) });
  const before = [repo.state(), repo.state(linked), repo.state(repo.home)];

  expect(repo.run("init", "--agent", "codex", "--yes").stderr).toMatch(/trust the folder and approve the hooks/);
  // Codex knows an approved hook by its place in the list, so theirs has to keep it.
  expect(JSON.parse(repo.read(".codex/hooks.json")).hooks.Stop).toMatchObject([
    theirs,
    { hooks: [{ command: expect.stringMatching(/ hook codex$/) }] },
  ]);
  expect(Object.keys(repo.state(linked)).sort()).toEqual([".codex", "a.txt"]);
  expect(repo.git("status", "--porcelain")).toBe("");
  expect(repo.exists(`${repo.home}/.codex`)).toBe(false);

  repo.json("init", "--agent", "codex", "--remove");
  expect([repo.state(), repo.state(linked), repo.state(repo.home)]).toEqual(before);
});
