import { expect, test } from "bun:test";
import { capturedPaths, coldScan, reasons, scan, settle } from "../../support/samples/git-layer";
import { sandbox } from "../../support/sandbox";
import { lacksCaseSensitiveDisk } from "../../support/system/names";

test("a file over the size limit is skipped until git holds it, and again once it is edited", () => {
  using repo = sandbox();
  const policy = { maxFileBytes: 10 };
  repo.write({ "data/fits": "x".repeat(10), "data/big": "x".repeat(11) });
  settle();
  expect(reasons(scan(repo, policy))).toEqual({ "data/big": "too_large" });
  repo.git("add", "-A");
  expect(scan(repo, policy).snapshot.files).toBe(repo.gitTree());
  repo.write({ "data/big": "y".repeat(11) });
  expect(reasons(scan(repo, policy))).toEqual({ "data/big": "too_large" });
});

test("past the limit on new bytes the largest files are skipped, and what git holds is free", () => {
  using repo = sandbox({ held: "h".repeat(500) });
  repo.write({ a: "a".repeat(60), b: "b".repeat(50), c: "c".repeat(40) });
  const view = scan(repo, { maxNewBytes: 100 });
  expect(capturedPaths(repo, view)).toEqual(["b", "c", "held"]);
  expect(reasons(view)).toEqual({ a: "too_large" });
});

test("too many paths are refused by the largest folder's name, cached paths included", () => {
  using repo = sandbox({ "many/1": "", "many/2": "", "many/3": "", "other/1": "" });
  settle();
  scan(repo, { maxPaths: 7 });
  repo.write({ "other/2": "" });
  expect(() => scan(repo, { maxPaths: 7 })).toThrow("many/ (4)");
});

const FILES = ["src/a.log", "src/.env", "out/app", "out/.env", "out/cache/x", "out/y.log", "tmp/x"];

test.each([
  ["nothing ignored or secret by default", {}, []],
  ["a credential file that is named", { include: ["src/.env"] }, ["src/.env"]],
  ["a file deep in an ignored folder", { include: ["out/cache/x"] }, ["out/cache/x"]],
  ["an included folder whole, less credentials", { include: ["out/"] }, ["out/app", "out/cache/x", "out/y.log"]],
  ["a folder whose content is what is ignored", { include: ["tmp/"] }, ["tmp/x"]],
  ["an included folder less a negated part", { include: ["out/", "!cache/"] }, ["out/app", "out/y.log"]],
  ["nothing excluded, even if included", { include: ["*.log", "tmp/"], exclude: ["*.log"] }, ["tmp/x"]],
])("a snapshot takes %s", (_, patterns, taken) => {
  using repo = sandbox({ ".gitignore": "*.log\n/out/\ntmp/*\ncache\n", ".env": "tracked" });
  repo.write(Object.fromEntries(FILES.map((path) => [path, path])));
  const policy = { credentials: [".env"], ...patterns };
  settle();
  scan(repo);
  const view = scan(repo, policy);
  expect(capturedPaths(repo, view)).toEqual([".env", ".gitignore", ...taken]);
  expect(FILES.filter((path) => !view.entry(path) && !view.blindSpot(path))).toEqual([]);
  expect(view.snapshot).toEqual(coldScan(repo, policy).snapshot);
});

test("names that git would reject are left out, and said to be", () => {
  using repo = sandbox();
  repo.sh("mkdir .gitattributes; touch .gitattributes/a 'git~1' '.git ' kept; mkfifo pipe");
  repo.sh("ln -s kept .gitmodules; ln -s kept gitmod~1");
  const view = scan(repo);
  expect(capturedPaths(repo, view)).toEqual(["kept"]);
  const reserved = [".git ", ".gitattributes", ".gitmodules", "gitmod~1", "git~1"].map((name) => [name, "reserved"]);
  expect(reasons(view)).toEqual({ ...Object.fromEntries(reserved), pipe: "special" });
  expect(repo.fsck()).toBe("");
});

test.skipIf(lacksCaseSensitiveDisk())("a folder called .GIT beside .git is left out, and said to be", () => {
  using repo = sandbox();
  repo.write({ ".GIT/config": "", kept: "" });
  const view = scan(repo);
  expect([capturedPaths(repo, view), reasons(view), repo.fsck()]).toEqual([["kept"], { ".GIT": "reserved" }, ""]);
});

test("a git directory inside the worktree is not recorded into itself", () => {
  using repo = sandbox({ a: "a" });
  repo.git("init", "--quiet", "--separate-git-dir", "storage");
  const view = scan(repo);
  expect(capturedPaths(repo, view)).toEqual(["a"]);
  expect(reasons(view)).toEqual({ storage: "reserved" });
});

test("a .gitignore that a sparse checkout leaves out still applies", () => {
  using repo = sandbox({ ".gitignore": "*.log\n", "src/a": "a" });
  repo.sh("git sparse-checkout set --no-cone /src/; touch src/x.log");
  expect(repo.git("status", "--porcelain")).toBe("");
  expect(reasons(scan(repo))).toEqual({ ".gitignore": "sparse", "src/x.log": "ignored" });
});
