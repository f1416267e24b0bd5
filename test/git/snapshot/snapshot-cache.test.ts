import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { readCache } from "../../../git/snapshot/cache-file";
import { statCacheFile } from "../../../git/snapshot/scan";
import { coldScan, damagedCopies, open, scan, settle } from "../../support/samples/git-layer";
import { BINARY, type Sandbox, sandboxOnDisk } from "../../support/sandbox";
import { lacksStrace } from "../../support/system/strace";

test.each([
  ["a file appears in an empty folder", "mkdir -p x/y", "echo 1 > x/y/z"],
  ["a file keeps its size and mtime", "echo 1 > x; touch -t 202001010000 x", "echo 2 > x; touch -t 202001010000 x"],
  ["an ignored file becomes a pipe", "echo 1 > x.log", "rm x.log; mkfifo x.log"],
  ["an ignored file is added by force", "mkdir -p out/x; echo 1 > out/x/y", "git add -f out/x/y"],
  ["an ignored file is untracked", "echo 1 > src/x.log; git add -f src/x.log", "git rm -q --cached src/x.log"],
  [
    "a tracked folder becomes an ignored file",
    "mkdir x.log; echo > x.log/y; git add -f .",
    "rm -r x.log; echo > x.log",
  ],
  ["the commonest permissions change", "touch x y z; chmod 600 x", "chmod 600 y z"],
  ["git prunes the last snapshot", "echo loose > src/x", "git gc -q --prune=now"],
  ["a nested repository goes", "git init -q src; echo 1 > src/x.log", "rm -rf src/.git"],
])("a warm scan is exact after %s", (_, before, change) => {
  using repo = sandboxOnDisk({ ".gitignore": "*.log\nout/\n", "src/a": "a\n" });
  repo.sh(before);
  settle();
  scan(repo);
  repo.sh(change);
  const { snapshot } = scan(repo);
  repo.git("rev-list", "--objects", snapshot.files, snapshot.meta);
  expect(snapshot).toEqual(coldScan(repo).snapshot);
  expect(snapshot.files).toBe(repo.gitTree());
});

test("a damaged stat cache is rebuilt", () => {
  using repo = sandboxOnDisk({ ".gitignore": "*.log\n", "src/a": "a\n", "src/b.log": "", "lib/deep/c": "c\n" });
  settle();
  const { snapshot } = scan(repo);
  const file = statCacheFile(open(repo));
  const sound = readFileSync(file);
  const blocks = readCache(file)?.root.bytes();
  expect(blocks).toBeDefined();
  for (const copy of damagedCopies(sound, 150)) {
    repo.write({ [file]: copy });
    expect(scan(repo).snapshot).toEqual(snapshot);
    expect(readCache(file)?.root.bytes()).toEqual(blocks);
  }
});

/** What the binary touches in the worktree as it begins a turn. */
function traceTurn(repo: Sandbox): { listed: string[]; read: string[]; calls: string } {
  const log = `${repo.base}/trace`;
  repo.ok(["strace", "-fyo", log, "-e", "trace=%file,getdents64,read,pread64", BINARY, "turn", "begin", "-m", "Look"]);
  const calls = repo.read(log).replaceAll(repo.root, "ROOT");
  const paths = (call: string) =>
    [...new Set(calls.match(new RegExp(`(?<=${call}\\(\\d+<ROOT/)(?!\\.git)[^>]+`, "g")))].sort();
  return { listed: paths("getdents64"), read: paths("(?:read|pread64)"), calls };
}

test.skipIf(lacksStrace).each([
  ["native", "", /fstatat\w*\(\d+<ROOT\/still\/deep>, "c"/],
  ["portable", "1", /"ROOT\/still\/deep\/c"/],
])("a scan with %s stat lists and reads only what changed, and nothing ignored", (_, portable, statCall) => {
  using repo = sandboxOnDisk({
    ".gitignore": "node_modules/\n",
    "edited/a": "a",
    "edited/b": "b",
    "still/deep/c": "c",
  });
  repo.env.MENDCODE_PORTABLE_STAT = portable;
  repo.write({ "grown/d": "d", "node_modules/package/index.js": "" });
  settle();
  const cold = traceTurn(repo);
  expect(cold.listed).toEqual(["edited", "grown", "still", "still/deep"]);
  repo.json("turn", "end");
  repo.write({ "edited/a": "A", "grown/e": "e", "node_modules/package/more.js": "" });
  settle();
  const warm = traceTurn(repo);
  expect(warm).toMatchObject({ listed: ["grown"], read: ["edited/a", "grown/e"] });
  expect(warm.calls).toMatch(statCall);
  // A folder whose stamps failed to match would be entered, and probed for rules.
  expect(warm.calls).not.toContain("still/deep/.gitignore");
  expect(cold.calls).toContain("still/deep/.gitignore");
  expect(cold.calls + warm.calls).not.toContain("ROOT/modules");
});
