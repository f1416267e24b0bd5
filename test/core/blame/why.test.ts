import { expect, test } from "bun:test";
import { HookSession } from "../../support/agents/hooks";
import type { Sandbox } from "../../support/sandbox";
import { commitAll, project, set } from "../../support/scenarios/shipping";
import { sed } from "../../support/shell";

function why(repo: Sandbox, ...args: string[]) {
  const { turns, unattributed } = repo.json("why", ...args);
  return [
    ...turns.map(({ preview, lines }: { preview: string; lines: number }) => `${preview} ${lines}`),
    unattributed,
  ];
}

/** Two commits on `topic`, the first with a hand edit, and one by a colleague on `main` in the same file. */
function branches() {
  const repo = project();
  repo.turn("One", `${set(3, "one")}; printf 'new\\n\\nfile\\n' > b.js`);
  repo.sh(set(12, "by hand"));
  commitAll(repo);
  repo.turn("Two", set(20, "two"));
  commitAll(repo);
  repo.git("switch", "-q", "main");
  repo.sh(set(28, "theirs"));
  commitAll(repo);
  repo.git("switch", "-q", "topic");
  return repo;
}

test.each([
  ["as they were made", "true", "HEAD~1", ["One 4", 1]],
  ["as a range", "true", "main..topic", ["Two 1", "One 4", 1]],
  ["in a colleague's commit", "true", "main", [1]],
  ["after an amend", `${set(25, "late")}; git commit -qa --amend --no-edit`, "HEAD", ["Two 1", 1]],
  ["after a rebase", "git rebase -q main", "HEAD~1", ["One 4", 1]],
  ["after a cherry-pick", "git switch -q main; git cherry-pick topic", "HEAD", ["Two 1", 0]],
  [
    "after a squash merge",
    "git switch -q main; git merge -q --squash topic; git commit -qm S",
    "HEAD",
    ["Two 1", "One 4", 1],
  ],
  ["after a merge", "git switch -q main; git merge -q --no-ff -m M topic", "HEAD", ["Two 1", "One 4", 1]],
  ["after a rename", "git mv a.js c.js; git commit -qm R", "main..", ["Two 1", "One 4", 1]],
])("a commit's turns are found %s", (_, script, revision, expected) => {
  using repo = branches();
  repo.sh(script);
  expect(why(repo, revision)).toEqual(expected);
});

test("a turn is found although the session has since rewritten its line, or undone it", () => {
  using repo = branches();
  repo.turn("Three", set(20, "three"));
  repo.sh("git stash -q; git switch -q main; git merge -q --squash topic; git commit -qm Squash");
  expect(why(repo)).toEqual(["Two 1", "One 4", 1]);
  repo.json("undo", "1", "--keep-files");
  expect(why(repo)).toEqual(["Two 1", "One 4", 1]);
});

test("a later turn gets no credit for an older commit's lines", () => {
  using repo = project();
  repo.sh(`${set(3, "by hand")}; GIT_COMMITTER_DATE=2020-01-01T00:00 git commit -qam Old --date 2020-01-01T00:00`);
  repo.turn("Away", set(3, "away"));
  repo.turn("Back", set(3, "by hand"));
  expect(why(repo)).toEqual([1]);
});

test("deletions, renames and binary files name their turns", () => {
  using repo = project({ "old.txt": "kept\n", "gone.txt": "gone\n" });
  repo.turn("Delete", `${sed("5d", "a.js")}; rm gone.txt`);
  repo.turn("Rename", "mv old.txt new.txt");
  repo.turn("Picture", "printf 'PNG\\0' > a.png");
  commitAll(repo);
  expect(repo.json("why").turns).toMatchObject([
    { turn: 3, lines: 0, files: ["a.png"] },
    { turn: 2, lines: 0, files: ["new.txt"] },
    { turn: 1, lines: 0, removed: 2, files: ["a.js", "gone.txt"] },
  ]);
});

test("a reviewer's clone is pointed to fetch, and then has the answer", () => {
  using repo = branches();
  repo.sh("git init -q --bare ../remote.git; git push -q ../remote.git main topic");
  repo.json("push", "../remote.git", "--yes");
  repo.sh("git clone -q -b topic ../remote.git ../clone");
  const before = repo.run("-C", "../clone", "why");
  expect([before.exitCode, before.stdout]).toEqual([0, "No recorded turn wrote its 1 line.\n"]);
  expect(before.stderr).toContain("`mendcode fetch`");
  repo.json("-C", "../clone", "fetch");
  expect(why(repo, "-C", "../clone", "origin/main..")).toEqual(["Two 1", "One 4", 1]);
});

test("a line's chain has every prompt and reply, through a hand edit, and not the formatter", () => {
  using repo = project();
  const agent = new HookSession(repo);
  for (const [prompt, text] of [
    ["Add a limit", 'limit("rows", 10)'],
    ["Raise it", 'limit("rows", 20)'],
    ["Format", 'limit(\\n  "rows",\\n  20,\\n);'],
  ]) {
    agent.prompt(prompt);
    agent.shell(set(3, text));
    agent.stop(`Did: ${prompt}`);
  }
  const chain = () => repo.json("why", "a.js:5");
  const told = [
    { turn: 2, prompt: "Raise it", reply: "Did: Raise it" },
    { turn: 1, prompt: "Add a limit", reply: "Did: Add a limit" },
  ];
  expect(chain()).toMatchObject({ turns: told, unattributed: 0 });
  expect([[], ["-w"]].map((flags) => repo.json("blame", "a.js:5", ...flags).lines[0].turn)).toEqual([3, 2]);
  commitAll(repo);
  expect(why(repo)).toEqual(["Raise it 4", 0]);
  repo.sh(set(5, "  30,"));
  expect(chain()).toMatchObject({ turns: told, unattributed: 1 });
  expect(repo.run("why", "a.js:5").stdout).toContain("The last change to this line was no recorded turn's.");
});

test("blame --ignore-turn goes on to the line that the turn replaced", () => {
  using repo = project();
  const { session } = repo.turn("Write", set(3, "old_name = 1"));
  repo.turn("Rename", `${set(3, "newName = 1")}; echo more >> a.js`);
  for (const name of ["2", `${session}:2`]) {
    const { lines } = repo.json("blame", "a.js", "--ignore-turn", name);
    expect([lines[2].turn, lines[30].turn]).toEqual([1, null]);
  }
  expect(repo.refusal("blame", "a.js", "--ignore-turn", "9").code).toBe("not_found");
});

test.each([
  ["nothing", "Git knows no revision"],
  ["main..nothing", "Git knows no revision"],
  ["a.js", "Git knows no revision"],
  ["a.js:99", "has no line 99"],
])("why %s is refused", (target, message) => {
  using repo = project();
  expect(repo.refusal("why", target).message).toContain(message);
});

test("a commit that is only a reformatting says so", () => {
  using repo = project({ "b.js": "x = 'a'\n" });
  repo.turn("Format", `echo 'x = "a";' > b.js`);
  commitAll(repo);
  expect(repo.json("why")).toMatchObject({ turns: [], unattributed: 1, reformattedBy: [{ turn: 1 }] });
  expect(repo.json("pr").body).toContain("**Asked:** Format");
});
