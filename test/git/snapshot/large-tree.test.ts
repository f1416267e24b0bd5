import { afterAll, expect, test } from "bun:test";
import { linkSync, mkdirSync } from "node:fs";
import { availableParallelism } from "node:os";
import { BINARY, sandbox } from "../../support/sandbox";
import { lacksStrace } from "../../support/system/strace";

const FOLDERS = 400;

// Large enough for a second thread. Most files are links to one, which is quick to make.
const repo = sandbox({ "same.txt": "same\n" });
afterAll(() => repo[Symbol.dispose]());
for (let folder = 100; folder < 100 + FOLDERS; folder++) {
  mkdirSync(`${repo.root}/${folder}`);
  repo.write({ [`${folder}/own.txt`]: `${folder}\n` });
  for (let file = 0; file < 50; file++) linkSync(`${repo.root}/same.txt`, `${repo.root}/${folder}/${file}.txt`);
}
Bun.sleepSync(50);
repo.turn("Look", "true");

test("a large tree's changes are all seen, whichever thread gets to them", () => {
  const { session } = repo.turn("Edit", "for folder in 100 299 300 498 499; do echo more >> $folder/own.txt; done");
  expect(repo.json("show").changes).toHaveLength(5);
  expect(repo.git("rev-parse", `mendcode/sessions/${session}:worktree`)).toBe(repo.gitTree());
});

test.skipIf(lacksStrace || availableParallelism() < 2)("two threads share the check of a large tree", () => {
  // Each folder is held up, so that the first thread cannot finish before the second has started.
  const trace = ["strace", "-f", "-o", "../trace", "-e", "trace=openat", "-e", "inject=openat:delay_exit=5000"];
  repo.ok([...trace, BINARY, "turn", "begin", "-m", "Traced"]);
  const threads = repo.read("../trace").match(/^\d+(?= +openat\(\d+, "\d{3}")/gm);
  expect(new Set(threads).size).toBe(2);
});

test("a first scan's second thread does not take git's converted blobs for the files", () => {
  using converted = sandbox();
  for (let file = 0; file < 2000; file++)
    converted.write({ [`${file % 40}/${file}.txt`]: `${file}${file % 9 ? "" : "\r"}\n` });
  converted.sh("sleep 0.1; git -c core.autocrlf=input add -A 2>/dev/null; git commit -qm Start; git gc -q");
  const { session } = converted.turn("Look", "true");
  const raw = converted.sh("export GIT_INDEX_FILE=$PWD/../raw; git add -A; git write-tree").trim();
  expect(raw).not.toBe(converted.git("rev-parse", "HEAD^{tree}"));
  expect(converted.git("rev-parse", `mendcode/sessions/${session}:worktree`)).toBe(raw);
});
