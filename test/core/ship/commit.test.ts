import { expect, test } from "bun:test";
import { HookSession } from "../../support/agents/hooks";
import { BINARY, Sandbox } from "../../support/sandbox";
import { changedIn, commitAll, LINES, project, set } from "../../support/scenarios/shipping";
import { sed } from "../../support/shell";
import { oddLetter } from "../../support/system/names";
import { startScreen } from "../../support/system/screen";
import { lacks } from "../../support/system/tools";

const inHead = (repo: Sandbox) => changedIn(repo.git("show", "--format="));
const unstaged = (repo: Sandbox) => changedIn(repo.git("diff"));
const staged = (repo: Sandbox) => changedIn(repo.git("diff", "--cached"));
const turnsOf = ({ commits }: { commits: { turns: number[] }[] }) => commits.map(({ turns }) => turns);
const marks = (repo: Sandbox) =>
  repo
    .json("timeline")
    .turns.map((turn: Record<string, true>) => (turn.committed ? "all" : turn.partlyCommitted ? "part" : "-"));

function hook(repo: Sandbox, name: string, script: string): void {
  repo.write({ [`.git/hooks/${name}`]: `#!/bin/sh\n${script}\n` });
  repo.sh(`chmod +x .git/hooks/${name}`);
}

test("a commit has just the turns' own changes: hand edits, another session's and what is staged stay", () => {
  using repo = project({ "b.js": "b\n" });
  repo.sh(`${set(1, "staged")}; echo staged > b.js; git add -A; ${set(9, "by hand")}`);
  const { session } = repo.turn("One", set(10, "one"));
  const other = new HookSession(repo);
  other.prompt("Theirs");
  other.shell(set(11, "theirs"));
  other.stop();
  repo.turn("Two", "echo new > c.js; chmod +x c.js; ln -s c.js link", "-s", session);
  const files = repo.state();

  const { commits } = repo.json("commit", "-s", session, "-m", "Work");
  expect(commits).toMatchObject([{ commit: repo.git("rev-parse", "HEAD").trim(), turns: [1, 2] }]);
  expect(inHead(repo)).toEqual(["-line 10", "+one", "+new", "+c.js"]);
  expect(repo.git("ls-tree", "HEAD", "c.js", "link")).toMatch(/^100755 .*\n120000 /);
  expect(staged(repo)).toEqual(["-line 1", "+staged", "-b", "+staged"]);
  expect(unstaged(repo)).toEqual(["-line 9", "+by hand", "-line 11", "+theirs"]);
  expect(repo.state()).toEqual(files);
  expect(repo.git("log", "-1", "--format=%an %B")).toBe("Test Work");
  expect(repo.refusal("commit", "-s", session).message).toContain("committed already");
});

test("--each makes a commit of each turn that changed something, and --dry-run none", () => {
  using repo = project();
  repo.turn("One", set(3, "one"));
  repo.turn("Look", "true");
  repo.turn("Again", set(3, "again"));
  repo.git("add", "-A");
  const head = repo.git("rev-parse", "HEAD");
  expect(turnsOf(repo.json("commit", "--each", "--dry-run"))).toEqual([[1], [3]]);
  expect(repo.git("rev-parse", "HEAD")).toBe(head);
  repo.json("commit", "--each");
  expect(repo.git("log", "--format=%s", "main..")).toBe("Again\nOne");
  expect([inHead(repo), repo.git("status", "-s")]).toEqual([["-one", "+again"], ""]);
  expect(marks(repo)).toEqual(["all", "-", "all"]);
});

test("turns that only touch are committed in any order, and the rest are refused with the one they need", () => {
  using repo = project();
  repo.turn("One", "echo one >> a.js");
  repo.turn("Two", "echo two >> a.js");
  repo.turn("Three", set(31, "three"));
  expect(repo.refusal("commit", "3")).toMatchObject({
    code: "conflict",
    message: "In a.js, turn 3 builds on turn 1, which is not committed. Nothing was committed.",
  });
  repo.json("commit", "2");
  expect(marks(repo)).toEqual(["-", "all", "-"]);
  expect(turnsOf(repo.json("commit"))).toEqual([[1, 3]]);
  expect(repo.git("status", "-s")).toBe("");
});

test("a turn that changed the user's or another session's uncommitted line is refused, and paths can be chosen", () => {
  using repo = project();
  const other = new HookSession(repo);
  other.prompt("Theirs");
  other.shell(set(3, "theirs"));
  other.stop();
  repo.sh("echo draft > draft.js");
  const agent = new HookSession(repo);
  agent.prompt("Mine");
  agent.shell(`${set(3, "mine")}; echo done > draft.js; echo new > new.js`);
  agent.stop();
  expect(repo.refusal("commit").message).toContain('builds on turn 1 of another session ("Theirs")');
  expect(repo.refusal("commit", "--", "draft.js").hint).toContain("git add -- draft.js");
  repo.json("commit", "--", "new.js");
  expect([inHead(repo), marks(repo)]).toEqual([["+new"], ["part"]]);
});

test.each([
  ["committed with git", "git commit -qam Mine", "all"],
  ["edited and committed", `${set(3, "mine")}; git commit -qam Mine`, "all"],
  [
    "committed, and rewritten by a colleague",
    `git commit -qam Mine; ${set(3, "theirs")}; git commit -qam Theirs`,
    "all",
  ],
  ["discarded", `git checkout -q a.js; git commit -qm Other --allow-empty; ${set(15, "by hand")}`, "-"],
  ["left on another branch", "git commit -qam Mine; git switch -q main", "-"],
])("a turn that was %s is not committed again", (_, script, mark) => {
  using repo = project();
  repo.turn("One", `${set(3, "one")}; ${set(4, "more")}`);
  repo.sh(`${script}; ${set(28, "later")}`);
  repo.turn("Two", set(20, "two"));
  expect(turnsOf(repo.json("commit"))).toEqual([[2]]);
  expect([inHead(repo), marks(repo)]).toEqual([
    ["-line 20", "+two"],
    [mark, "all"],
  ]);
});

test("the mark follows git, and undo says that the commit stays", () => {
  using repo = project();
  repo.turn("One", set(3, "one"));
  repo.json("commit");
  expect(repo.run("timeline").stdout).toContain("One (committed)");
  repo.git("reset", "-q", "HEAD~1");
  expect(marks(repo)).toEqual(["-"]);
  repo.json("commit");
  expect(repo.json("undo").notes).toEqual([expect.stringContaining("The work of turn 1 was committed.")]);
  expect(unstaged(repo)).toEqual(["-one", "+line 3"]);
  expect(repo.refusal("commit", "1").hint).toContain("mendcode apply 1");
});

test.each([[[]], [["1"]], [["--each"]]])("what a review dropped is in no commit: %j", (args) => {
  using repo = project();
  repo.turn("One", `${set(3, "kept")}; ${set(20, "dropped")}; echo dropped > b.js`);
  const [, ...dropped] = repo.json("review").hunks;
  repo.json("review", "--drop", dropped.map(({ id }: { id: string }) => id).join());
  expect(turnsOf(repo.json("commit", ...args))).toEqual([[1]]);
  expect([inHead(repo), repo.git("status", "-s")]).toEqual([["-line 3", "+kept"], ""]);
  expect(repo.git("log", "-1", "--format=%B")).toBe("One");
});

test("a failing hook leaves everything as it was, also at the second of two commits", () => {
  using repo = project({ "b.js": "b\n" });
  repo.sh("echo staged > b.js; git add b.js");
  repo.turn("One", set(3, "one"));
  repo.turn("Two", set(20, "forbidden"));
  hook(repo, "pre-commit", "! git diff --cached | grep forbidden");
  const look = () => [
    repo.git("rev-parse", "HEAD"),
    repo.git("ls-files", "-s"),
    repo.state(),
    repo.sh("ls -d .git/mendcode*"),
  ];
  const before = look();
  for (const args of [[], ["--each"]]) {
    const { exitCode, stdout, stderr } = repo.run("--json", "commit", ...args);
    expect([exitCode, JSON.parse(stdout).error.code, stderr]).toEqual([1, "git_failed", "+forbidden\n"]);
    expect(look()).toEqual(before);
  }
});

test("what a hook adds to the commit and its message is kept, and the commit is signed", () => {
  using repo = project();
  repo.turn("One", set(3, "x=1"));
  hook(repo, "pre-commit", `${set(3, "x = 1;")}; git add a.js`);
  hook(repo, "commit-msg", 'echo "Ticket: 7" >> "$1"');
  repo.write({ "../sign": "#!/bin/sh\ncat >/dev/null; printf '\\n[GNUPG:] SIG_CREATED \\n' >&2; echo SIGNED\n" });
  repo.sh(`chmod +x ../sign; git config commit.gpgSign true; git config gpg.program ${repo.base}/sign`);
  expect(repo.json("commit").commits[0].message).toBe("One\nTicket: 7\n");
  expect(repo.git("cat-file", "commit", "HEAD")).toContain("gpgsig SIGNED");
  expect([inHead(repo), repo.git("status", "-s")]).toEqual([["-line 3", "+x = 1;"], ""]);
  expect(repo.refusal("commit").code).toBe("not_found");
});

test.each([
  ["line ends", "git config core.autocrlf true", "one\\r"],
  [
    "a filter",
    "git config filter.up.clean 'tr A-Z a-z'; git config filter.up.smudge 'tr a-z A-Z'; echo 'a.js filter=up' > .git/info/attributes",
    "ONE",
  ],
])("git's conversion of %s applies", (_, setUp, text) => {
  using repo = project();
  repo.sh(`${setUp}; rm a.js; git checkout -q a.js`);
  repo.turn("One", set(3, text));
  repo.sh(sed("20d", "a.js"));
  repo.json("commit");
  expect(repo.git("show", "HEAD:a.js")).toBe(LINES.replace("line 3\n", "one\n").trim());
  expect(unstaged(repo)).toEqual(["-line 20"]);
});

test("the first commit of a repository, a file in a folder's place, and odd names", () => {
  using repo = new Sandbox();
  repo.git("init", "-q");
  repo.turn("Start", `mkdir d; echo a > d/a; echo b > "$(printf 'caf${oddLetter("é")} "x"')"`);
  repo.json("commit");
  repo.turn("Flatten", "rm -r d; echo d > d");
  repo.json("commit");
  expect([repo.git("rev-list", "--count", "HEAD"), repo.git("status", "-s")]).toEqual(["2", ""]);
});

test("files that git would not add are left out, and a merge that is under way is refused", () => {
  using repo = project({ ".gitignore": "local.txt\n", ".mendcode.yaml": "snapshot:\n  include: [local.txt]\n" });
  repo.sh("git init -q lib; echo old > lib/x");
  repo.turn("One", `${set(3, "one")}; echo local > local.txt; echo new > lib/y`);
  expect(repo.json("commit").notes).toEqual([expect.stringMatching(/Left out.*lib\/y, local.txt/)]);
  repo.sh(`rm -rf lib; git switch -q main; ${set(3, "theirs")}`);
  commitAll(repo);
  repo.exec(["git", "merge", "topic"]);
  expect(repo.refusal("commit").message).toBe("A merge is under way.");
});

test.skipIf(lacks("tmux"))("on a terminal the draft opens in git's editor, with a trailer only if asked", async () => {
  using repo = project();
  const agent = new HookSession(repo);
  agent.prompt("Can you add a limit to the query? It times out.");
  agent.shell(set(3, "limit"));
  agent.stop(`Done! The query in ${repo.root}/a.js now stops at **100** rows.\n\nLet me know if you want more.`);
  const draft = "Add a limit to the query\n\nThe query in a.js now stops at 100 rows.\n";
  expect(repo.json("commit", "--dry-run").commits[0]).toMatchObject({ commit: null, message: draft });
  repo.git("config", "core.editor", "sed -i.bak 1s/Add/Put/");
  using screen = startScreen(repo, ["sh", "-c", `${BINARY} commit --trailer; cat`], 80, 24);
  await screen.shows(/Committed turn 1 as \w+: Put a limit/);
  expect(repo.git("log", "-1", "--format=%(trailers)")).toBe("Assisted-by: claude:scripted");
});

test("a hook that adds a whole file is reported from the commit itself, and stops --each", () => {
  using repo = project();
  repo.turn("One", set(3, "one"));
  repo.turn("Two", set(10, "two"));
  repo.sh(set(20, "by hand"));
  hook(repo, "pre-commit", "git add a.js");
  expect(repo.refusal("commit", "--each").hint).toContain("without --each");
  expect(repo.git("rev-list", "main..")).toBe("");
  expect(repo.json("commit")).toMatchObject({
    commits: [{ changes: [{ path: "a.js", additions: 3 }] }],
    notes: ["A hook changed or added a.js in the commit.", expect.stringContaining("may be in it too")],
  });
  expect(marks(repo)).toEqual(["all", "all"]);
});

test("a rename leaves out the hand edit that it carried, and a staged mode stays staged", () => {
  using repo = project({ "run.sh": "old\n" });
  repo.sh(`${set(20, "by hand")}; chmod +x run.sh; git add run.sh`);
  repo.turn("Move", `mv a.js b.js; ${set(3, "one", "b.js")}; echo new > run.sh`);
  repo.json("commit", "-m", "Subject", "-m", "Body", "--signoff");
  expect([inHead(repo), unstaged(repo)]).toEqual([
    ["-line 3", "+one", "-old", "+new"],
    ["-line 20", "+by hand"],
  ]);
  expect(repo.git("diff", "--cached", "--summary")).toBe(" mode change 100644 => 100755 run.sh");
  expect(repo.git("log", "-1", "--format=%B")).toBe("Subject\n\nBody\n\nSigned-off-by: Test <test@example.com>");
});

test("--each has a file that a later turn renamed or deleted, and only once", () => {
  using repo = project();
  repo.turn("Make", "seq 9 > b.js; echo scratch > tmp; printf 'a\\0' > picture");
  repo.turn("Tidy", "mv b.js c.js; rm tmp; printf 'b\\0' > picture");
  expect(repo.refusal("commit", "2").message).toContain("builds on turn 1");
  repo.json("commit", "--each");
  expect(repo.git("ls-tree", "--name-only", "HEAD~1")).toBe("a.js\nb.js\npicture\ntmp");
  expect([repo.git("status", "-s"), repo.refusal("commit", "--each").code]).toEqual(["", "not_found"]);
});

test("a line that the user has rewritten goes in as the turn wrote it, with a note", () => {
  using repo = project();
  repo.turn("One", "echo timeout = 30 >> a.js");
  repo.sh(set(31, "timeout = 60"));
  expect(repo.json("commit").notes[0]).toContain("that you have rewritten since go in as the turn wrote them");
  expect(unstaged(repo)).toEqual(["-timeout = 30", "+timeout = 60"]);
});
