import { expect, test } from "bun:test";
import { createPrivateRepository, discover } from "../../../git/repository/discovery";
import { Sandbox, sandbox } from "../../support/sandbox";

test.each([
  ["a subfolder", "mkdir -p a/b", "a/b"],
  ["a link to a subfolder", "mkdir a; ln -s project/a ../link", "../link"],
  ["a linked worktree", "git worktree add -q ../linked", "../linked"],
  ["a nested repository with no commit", "git init -q inner", "inner"],
  ["a folder whose .git is empty", "mkdir -p inner/.git", "inner"],
  ["a checkout with a separate git directory", "git init -q --separate-git-dir ../storage", "."],
  ["a checkout whose .git is a link", "mv .git ../storage; ln -s ../storage .git", "."],
])("from %s, discovery finds what git does, whatever GIT_DIR says", (_, setUp, start) => {
  using repo = sandbox({ file: "" });
  repo.sh(`${setUp}; git init -q ../other`);
  const asked = ["--path-format=absolute", "--show-toplevel", "--git-dir", "--git-common-dir"];
  const [root, gitDir, commonDir] = repo.git("-C", start, "rev-parse", ...asked).split("\n");
  const env = { ...repo.env, GIT_DIR: `${repo.base}/other/.git`, GIT_WORK_TREE: `${repo.base}/other` };
  expect(discover(`${repo.root}/${start}`, env)).toMatchObject({ root, gitDir, commonDir, isPrivate: false });
});

test.each([
  ["inside a git directory", "true", ".git/refs", "unsupported"],
  ["in a bare repository", "git init -q --bare bare", "bare", "unsupported"],
  ["in a worktree whose repository is gone", "git worktree add -q w; rm -r .git/worktrees", "w", "damaged"],
])("discovery refuses to start %s", (_, setUp, start, code) => {
  using repo = sandbox({ file: "" });
  repo.sh(setUp);
  expect(() => discover(`${repo.root}/${start}`, repo.env)).toThrow(expect.objectContaining({ code }));
});

test("a folder that is no repository gets a private one, found again from below", () => {
  using folder = new Sandbox();
  folder.write({ "src/a": "" });
  const before = folder.state();
  expect(discover(folder.root, folder.env)).toBeUndefined();
  const location = createPrivateRepository(folder.root, folder.env);
  expect(discover(`${folder.root}/src`, folder.env)).toEqual(location);
  expect(folder.git("--git-dir", location.gitDir, "rev-parse", "--is-bare-repository")).toBe("true");
  expect(folder.state()).toEqual(before);
});

test("the home folder and / are refused, and a repository of dotfiles claims no project", () => {
  using folder = new Sandbox();
  folder.sh("git init -q ~; mkdir ~/notes");
  expect(discover(`${folder.home}/notes`, folder.env)).toBeUndefined();
  expect(() => createPrivateRepository(folder.home, folder.env)).toThrow("does not record your home folder");
  expect(() => createPrivateRepository("/", folder.env)).toThrow("does not record the root folder");
});
