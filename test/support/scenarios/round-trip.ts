import { expect } from "bun:test";
import { readFileSync } from "node:fs";
import { Sandbox } from "../sandbox";
import { PATH_WITH_TOOLS } from "../system/tools";

/** A repository with two commits, made by a current git with the given options to `git init`. */
export function project(...flags: string[]): Sandbox {
  const repo = new Sandbox();
  repo.env.PATH = PATH_WITH_TOOLS;
  repo.git("init", "--quiet", ...flags);
  repo.write({ ".gitignore": "*.log\n", "src/a.txt": "a\n", "src/b.txt": "b\n", "src/kept.log": "kept\n" });
  repo.write({ "docs/guide.txt": "guide\n", "docs/deep/more.txt": "more\n" });
  // Enough files for the first scan to take ids from the index.
  for (let number = 0; number < 70; number++) repo.write({ [`src/many/${number}`]: `${number}\n` });
  repo.sh("git add -Af; git commit -qm First; echo again >> src/b.txt; git commit -qam Second; git repack -adq");
  return repo;
}

export const USUAL_TURN =
  "echo turn >> src/a.txt; rm src/b.txt; echo turn >> src/kept.log; mkdir src/new; echo n > src/new/n";

/** Records `work`, then checks that undo, redo and a fork into a worktree each give the exact files. */
export function expectRoundTrip(repo: Sandbox, work = USUAL_TURN): { session: string; fork: string } {
  const index = () => readFileSync(repo.git("rev-parse", "--path-format=absolute", "--git-path", "index"));
  const before = { files: repo.state(), index: index() };
  const { session } = repo.turn("Work", work);
  const after = repo.state();
  expect(after).not.toEqual(before.files);

  expect(repo.json("undo").files.skipped).toEqual([]);
  expect(repo.state()).toEqual(before.files);
  repo.json("redo");
  expect(repo.state()).toEqual(after);
  const { directory } = repo.json("fork", "--worktree");
  expect(repo.state(directory)).toEqual(after);

  expect(index()).toEqual(before.index);
  expect(repo.json("status").faults).toEqual([]);
  expect(repo.fsck()).toBe("");
  return { session, fork: directory };
}

/** What `git status` says of the files in a checkout. */
export function changesIn(repo: Sandbox, directory: string): string {
  return repo.git("-C", directory, "status", "--porcelain", "--untracked-files=all");
}
