import { expect, test } from "bun:test";
import { sandbox } from "../../support/sandbox";

const PLUGIN = ".opencode/plugins/mendcode.js";

test("the opencode plugin goes into each worktree, unseen by git, and --remove leaves things as they were", () => {
  using repo = sandbox({ ".opencode/plugins/theirs.js": "export {};\n" });
  const linked = `${repo.base}/linked`;
  repo.git("worktree", "add", "--quiet", linked);
  const before = [repo.state(), repo.state(linked), repo.read(".git/info/exclude")];
  repo.json("init", "--agent", "opencode");
  for (const root of [repo.root, linked]) {
    expect(repo.read(`${root}/${PLUGIN}`)).toContain('["hook", "opencode"]');
    expect(repo.git("-C", root, "status", "--porcelain")).toBe("");
  }
  repo.json("init", "--agent", "opencode", "--remove");
  expect([repo.state(), repo.state(linked), repo.read(".git/info/exclude")]).toEqual(before);
});

test("a plugin of the user's by the same name is neither overwritten nor removed", () => {
  using repo = sandbox({ [PLUGIN]: "export {};\n" });
  expect(repo.refusal("init", "--agent", "opencode").message).toContain("was not written by mendcode");
  repo.json("init", "--agent", "opencode", "--remove");
  expect(repo.read(PLUGIN)).toBe("export {};\n");
});
