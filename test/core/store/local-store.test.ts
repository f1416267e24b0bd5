/** What belongs to this machine is in no ref, and safety copies depend on nothing of git's. */
import { expect, test } from "bun:test";
import { statSync } from "node:fs";
import { HookSession } from "../../support/agents/hooks";
import { type Files, Sandbox, sandbox } from "../../support/sandbox";
import { isStored, SECRET } from "../../support/scenarios/purge";
import { findOpenToOthers } from "../../support/shell";
import { lacksGit } from "../../support/system/git-version";
import { PATH_WITH_TOOLS } from "../../support/system/tools";

const MINE = `mine, with ${SECRET}\n`;
const COPIES = ".git/mendcode-local/copies";

function overwriteEdit(repo: Sandbox): { session: string; copy: string } {
  const agent = new HookSession(repo);
  agent.prompt("Write");
  agent.write({ "a.txt": "the turn's\n" });
  agent.stop();
  repo.write({ "a.txt": MINE });
  return repo.json("undo", "--force");
}

function initialised(flags: string): Sandbox {
  const repo = new Sandbox();
  repo.env.PATH = PATH_WITH_TOOLS;
  repo.sh(`git init -q ${flags}; echo start > a.txt; git add -A; git commit -qm Start`);
  return repo;
}

for (const [name, flags, version] of [
  ["SHA-1", "", "2.0.0"],
  ["SHA-256", "--object-format=sha256", "2.29.0"],
  ["reftable", "--ref-format=reftable", "2.45.0"],
]) {
  test.skipIf(lacksGit(version))(`with ${name}, a safety copy outlives its session, git's gc and a rewrite`, () => {
    using repo = initialised(flags);
    const { session, copy } = overwriteEdit(repo);
    expect(repo.git("for-each-ref", "--format=%(refname)", "refs/mendcode").split("\n")).toEqual([
      `refs/mendcode/journal/${session}`,
      `refs/mendcode/sessions/${session}`,
    ]);
    expect(repo.git("cat-file", "--batch-all-objects", "--batch")).not.toContain(SECRET);

    repo.json("session", "delete", session, "--yes");
    repo.json("gc");
    repo.sh(`rm -r .git/mendcode; git checkout -q --orphan anew; git commit -qm Anew; git branch -qD main
      git reflog expire --expire=now --all; git gc -q --prune=now`);
    const [{ gitDir, commit }] = repo.json("recover").copies;
    expect(repo.git(`--git-dir=${gitDir}`, "show", `${commit}:before/a.txt`)).toBe(MINE.trim());
    repo.json("recover", copy);
    expect(repo.read("a.txt")).toBe(MINE);
    expect(repo.json("doctor").problems).toEqual([]);
  });
}

test.each([
  ["", 0o700],
  ["0640", 0o700],
  ["group", 0o770],
  ["all", 0o770],
])("with core.sharedRepository %p, only those who may write can enter the safety copies", (setting, mode) => {
  using repo = sandbox({ "a.txt": "start\n" });
  if (setting) repo.git("config", "core.sharedRepository", setting);
  overwriteEdit(repo);
  expect(statSync(`${repo.root}/${COPIES}`).mode & 0o777).toBe(mode);
  if (mode === 0o770)
    expect(repo.sh("find .git/mendcode-local -name 'protected-*' -prune -o -type d ! -perm -070 -print")).toBe("");
  expect(repo.sh(findOpenToOthers(".git/mendcode-local/protected*"))).toBe("");
});

test.each([
  ["text", ["--text", SECRET]],
  ["a path", ["a.txt"]],
])("purging %s reaches safety copies, packed or not, and leaves the rest of them", (_, target) => {
  using repo = sandbox({ "a.txt": "start\n" });
  overwriteEdit(repo);
  repo.json("gc");
  repo.turn("Both", { "a.txt": "again\n", "b.txt": "b\n" });
  repo.write({ "a.txt": `also ${MINE}`, "b.txt": "my b\n" });
  const { copy } = repo.json("undo", "--force");
  expect(repo.json("purge", ...target, "--dry-run").copies).toBe(2);
  expect(isStored(repo, SECRET)).toBe(true);
  repo.json("purge", ...target, "--yes");
  expect(isStored(repo, SECRET)).toBe(false);
  repo.json("recover", copy, "--", "b.txt");
  expect(repo.read("b.txt")).toBe("my b\n");
  expect(repo.json("doctor").problems).toEqual([]);
});

test("the safety copy of many files is one pack", () => {
  using repo = sandbox({ "a.txt": "start\n" });
  const files: Files = Object.fromEntries(Array.from({ length: 60 }, (_, at) => [`many/${at}`, `${at}\n`]));
  repo.turn("Many", files);
  repo.write({ "many/7": "mine\n" });
  const before = repo.state();
  repo.json("undo", "--force");
  expect(repo.git(`--git-dir=${COPIES}`, "count-objects", "-v")).toMatch(/^count: 2\n.*^packs: 1$/ms);
  repo.json("redo");
  expect(repo.state()).toEqual(before);
});

test("the standby has the safety copies, and hands them to the next repository", () => {
  using folder = new Sandbox();
  folder.turn("Plain", { "a.txt": "start\n" });
  folder.git("init", "--quiet");
  const { copy } = overwriteEdit(folder);
  folder.sh("rm -rf .git");
  expect(folder.json("recover").copies).toMatchObject([{ id: copy }]);
  folder.git("init", "--quiet");
  folder.json("recover", copy);
  expect(folder.read("a.txt")).toBe(MINE);
});
