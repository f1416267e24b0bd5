import { expect, test } from "bun:test";
import { worthOf } from "../../../core/checkout/unrecorded";
import { folderFor, slugOf } from "../../../core/forks/folder-name";
import { retarget } from "../../../git/copy/links";
import { withinLimit } from "../../../git/copy/survey";

test.each([
  ["node_modules/.bin/x", "../x/cli.js", "/w/app-try", "../x/cli.js"],
  ["node_modules/@a/b", "../../packages/b", "/w/app-try", "../../packages/b"],
  ["node_modules/b", "/w/app/packages/b", "/w/app-try", "/w/app-try/packages/b"],
  ["self", "/w/app", "/w/app-try", "/w/app-try"],
  ["node_modules/b", "../../app/packages/b", "/w/app-try", "../packages/b"],
  ["self", "../app", "/w/app-try", "."],
  ["node_modules/lib", "/w/app-lib", "/w/app-try", "/w/app-lib"],
  ["node_modules/lib", "../../lib", "/w/app-try", "../../lib"],
  ["node_modules/lib", "../../lib", "/tmp/scratch/files", "/w/lib"],
  ["odd", "..odd", "/tmp/scratch/files", "..odd"],
])("the link %s to %s, copied into %s, leads to %s", (path, target, to, expected) => {
  expect(retarget({ from: "/w/app", to }, path, target)).toBe(expected);
});

test.each([
  ["With a cache", "with-a-cache"],
  ["claude:opus #2: Fix the failing test in the parser", "claude-opus-2-fix-the-failing"],
  ["Don't touch ../../etc $(x)", "dont-touch-etc-x"],
  ["Größe ändern 価格", "größe-ändern-価格"],
  ["x".repeat(300), "x".repeat(32)],
  ["🎉 !!", ""],
])("the title %j gives %j", (title, slug) => {
  expect(slugOf(title)).toBe(slug);
});

test("a folder that is taken gets the first free number", () => {
  const taken = ["/w/app-fork", "/w/app-fork-2"];
  expect(folderFor("/w/app", "?", (folder) => taken.includes(folder))).toBe("/w/app-fork-3");
});

test.each([
  [".env", ".env", "changed", "work"],
  ["uploads/a.png", "uploads", "new", "work"],
  ["out/report.pdf", "out", "new", "work"],
  ["src/build/local.json", "src/build/local.json", "new", "work"],
  ["data/.cache/embeddings.json", "data", "new", "work"],
  ["data/experiment.log", "data", "new", "work"],
  ["data/node_modules/a.js", "data", "new", "work"],
  [".notes.md.swp", ".notes.md.swp", "new", "work"],
  ["build/.env", "build", "new", "work"],
  ["data/big.db", "data", "last_copy", "work"],
  ["node_modules/a/index.js", "node_modules", "last_copy", "rebuildable"],
  ["log/test.log", "log", "changed", "rebuildable"],
  ["data/seed.db", "data", "made", "cache"],
  ["build", "build", "new", "work"],
  ["dist/.git", "dist", "new", "work"],
  ["node_modules/a/index.js", "node_modules", "changed", "work"],
  ["node_modules/a/.babelrc", "node_modules", "changed", "work"],
  ["node_modules/a/index.js", "node_modules", "new", "rebuildable"],
  ["node_modules/.package-lock.json", "node_modules", "changed", "rebuildable"],
  ["packages/a/dist/index.js", "packages/a/dist", "changed", "rebuildable"],
  ["debug.log", "debug.log", "new", "rebuildable"],
  ["node_modules/.vite/results.json", "node_modules", "changed", "cache"],
  [".pytest_cache/README.md", ".pytest_cache/README.md", "new", "cache"],
  ["tsconfig.tsbuildinfo", "tsconfig.tsbuildinfo", "changed", "cache"],
])("%s in %s (%s) is %s", (path, top, state, worth) => {
  expect(worthOf({ path, top, state })).toBe(worth);
});

test("the limit goes to small things, then to dependencies, and what is cloned takes none of it", () => {
  const part = (path, megabytes, isCloned = false) => ({ path, entries: [], bytes: megabytes * 2 ** 20, isCloned });
  const parts = [
    part("data", 30),
    part("node_modules", 80),
    part("dist", 10),
    part(".env", 0.1),
    part("vm", 900, true),
  ];
  const { taken, over } = withinLimit(parts, 100 * 2 ** 20);
  expect([taken, over].map((some) => some.map(({ path }) => path))).toEqual([
    [".env", "node_modules", "dist", "vm"],
    ["data"],
  ]);
});
