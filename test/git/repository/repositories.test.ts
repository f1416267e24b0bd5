import { expect, test } from "bun:test";
import { changesIn, expectRoundTrip, project, USUAL_TURN } from "../../support/scenarios/round-trip";
import { lacksGit } from "../../support/system/git-version";
import { lacks } from "../../support/system/tools";

const clone = (flags: string, url = "file://$PWD/../origin") =>
  `git config uploadpack.allowFilter true; cp -R . ../origin; rm -rf .git .gitignore *
  git clone -q ${flags} "${url}" .`;

const FILTER = `git config filter.swap.clean 'tr a-zA-Z A-Za-z'; git config filter.swap.smudge 'tr a-zA-Z A-Za-z'
  echo '*.txt filter=swap' > .gitattributes; git add --renormalize .; git add -A; git commit -qm Filter; git gc -q`;

test.each([
  ["a shallow clone", clone("--depth 1")],
  ["a clone that borrows its objects", clone("--shared", "../origin")],
  ["a blobless clone", clone("--filter=blob:none")],
  ["a treeless clone", clone("--filter=tree:0")],
  ["a sparse checkout in cone mode", "git sparse-checkout set --cone src"],
  ["a sparse checkout by patterns", "git sparse-checkout set --no-cone /src/ '!/src/many/1*'"],
  ["a sparse index", "git config advice.sparseIndexExpanded false; git sparse-checkout set --cone --sparse-index src"],
  ["a sparse, blobless clone", `${clone("--filter=blob:none --sparse")}; git sparse-checkout set src`],
  ["a version 4 index", "git update-index --index-version 4"],
  ["a split index", "git update-index --split-index; git update-index --chmod=-x src/kept.log"],
  ["an index without a checksum", "git config feature.manyFiles true; git update-index --force-write-index"],
  [
    "an index with an untracked cache and a file monitor",
    `git config core.untrackedCache true; git config core.fsmonitor ${Bun.which("false")}; git status`,
  ],
  ["clean and smudge filters", FILTER],
  ["CRLF checkouts", "git config core.autocrlf true; rm -r src; git checkout -q ."],
  ["a detached HEAD", "git checkout -q HEAD~"],
  ["a separate git directory", "git init -q --separate-git-dir ../storage"],
])("with %s, a turn is undone, redone and forked, and git sees the fork as it sees the original", (_, setUp) => {
  using repo = project();
  repo.sh(setUp);
  const { fork } = expectRoundTrip(repo);
  expect(changesIn(repo, fork)).toBe(changesIn(repo, repo.root));
});

test.each([
  ["a version 3 index", "touch src/later; git add -N src/later"],
  [
    "files that git is told not to look at",
    "git update-index --skip-worktree src/a.txt; git update-index --assume-unchanged src/b.txt",
  ],
  [
    "a merge conflict",
    "git checkout -qb side HEAD~; echo side | tee src/b.txt src/kept.log; git commit -qam Side; git merge main || true",
  ],
])("with %s, a turn is undone, redone and forked", (_, setUp) => {
  using repo = project();
  repo.sh(setUp);
  expectRoundTrip(repo);
});

test.skipIf(lacksGit("2.45")).each([
  ["reftable", ["--ref-format=reftable"]],
  ["SHA-256", ["--object-format=sha256"]],
  ["both reftable and SHA-256", ["--ref-format=reftable", "--object-format=sha256"]],
])("a repository in %s holds the tree that git would make, and keeps it through gc", (_, flags) => {
  using repo = project(...flags);
  const { session } = expectRoundTrip(repo);
  repo.git("gc", "--quiet", "--prune=now");
  expect(repo.git("rev-parse", `mendcode/sessions/${session}:worktree`)).toBe(repo.gitTree());
  repo.json("undo");
  expect(changesIn(repo, repo.root)).toBe("");
});

test.skipIf(lacks("git-lfs"))("files in Git LFS are recorded as their content, not as pointers", () => {
  using repo = project();
  repo.sh("git lfs install --local; git lfs track '*.bin'; seq 5000 > src/x.bin; git add -A; git commit -qm LFS");
  expect(repo.git("show", "HEAD:src/x.bin")).toContain("oid sha256:");
  const { session } = expectRoundTrip(repo, `${USUAL_TURN}; echo last >> src/x.bin`);
  expect(repo.git("show", `mendcode/sessions/${session}:worktree/src/x.bin`)).toEndWith("5000\nlast");
});

test.each(["blob:none", "tree:0"])("a partial clone (%s) never fetches", (filter) => {
  using repo = project();
  repo.sh(`${clone(`--filter=${filter} --sparse`)}; git sparse-checkout set src`);
  repo.git("config", "remote.origin.uploadpack", `touch ${repo.base}/fetched; git upload-pack`);
  expectRoundTrip(repo);
  expect(repo.exists("../fetched")).toBe(false);
  repo.git("show", "HEAD:docs/guide.txt");
  expect(repo.exists("../fetched")).toBe(true);
});

test.each([
  ["widens", "git sparse-checkout set src", "git sparse-checkout disable"],
  ["narrows", "true", "git sparse-checkout set src"],
])("undoing a turn that %s a sparse checkout takes no file for added or deleted", (_, setUp, change) => {
  using repo = project();
  repo.sh(setUp);
  repo.turn("Work", `${change}; echo turn >> src/a.txt`);
  expect(repo.json("undo").files).toMatchObject({ restored: ["src/a.txt"], removed: [] });
  expect(changesIn(repo, repo.root)).toBe("");
});
