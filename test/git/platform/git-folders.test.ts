import { expect, test } from "bun:test";
import { chmodSync } from "node:fs";
import { foldersOfMacGit, rootOfWindowsGit } from "../../../git/platform/git-folders";
import { sandbox } from "../../support/sandbox";

test.each([
  ["C:/Program Files/Git/cmd/git.exe", "C:/Program Files/Git"],
  ["C:/Program Files/Git/bin/git.exe", "C:/Program Files/Git"],
  ["D:/bin/Git/mingw64/bin/GIT.EXE", "D:/bin/Git"],
  ["C:/Users/me/scoop/shims/git.exe", undefined],
])("%s belongs to %s", (git, root) => {
  expect(rootOfWindowsGit(git)).toBe(root);
});

test.each([
  ["/usr/bin/git", ["/Tools/usr/share/git-core", "/etc"]],
  ["/nowhere/bin/git", ["/etc"]],
  [undefined, ["/etc"]],
])("on a Mac, %s reads %j", (git, folders) => {
  expect(foldersOfMacGit(git, "/Tools")).toEqual(folders);
});

test("the system's settings are those of the git on PATH", () => {
  using repo = sandbox({ a: "" });
  repo.write({
    "../brew/bin/git": `#!/bin/sh\nexec ${Bun.which("git")} "$@"\n`,
    "../brew/etc/gitconfig": `[core]\nexcludesFile = ${repo.base}/ignore\n`,
    "../ignore": "*.log\n",
  });
  chmodSync(`${repo.base}/brew/bin/git`, 0o755);
  repo.env.PATH = `${repo.base}/brew/bin:${repo.env.PATH}`;
  const { session } = repo.turn("Write", { "b.log": "", b: "" });
  expect(repo.git("ls-tree", "--name-only", `refs/mendcode/sessions/${session}:worktree`)).toBe("a\nb");
});
