import { describe, expect, test } from "bun:test";
import { HookSession } from "../../support/agents/hooks";
import { sandbox } from "../../support/sandbox";
import { sed } from "../../support/shell";

const text = (changed = {}, end = "\n") =>
  Array.from({ length: 9 }, (_, at) => `${changed[at + 1] ?? `line ${at + 1}`}${end}`).join("");

/** On `main`, with a branch `theirs` on which a colleague has changed line 1 and added a file. */
function withColleague(setUp = "true") {
  const repo = sandbox({ "a.txt": text() });
  repo.sh(`git checkout -qb theirs; ${sed("1s/.*/colleague/", "a.txt")}; echo colleague > theirs.txt
    git add -A; GIT_COMMITTER_DATE=2020-01-01T00:00:00 git commit -qm Theirs; git checkout -q main; ${setUp}`);
  return repo;
}

const EDIT = sed("9s/.*/turn/", "a.txt");
const COMMIT = `${EDIT}; git commit -qam Own`;

describe.each([
  ["in one call", (agent, commands) => agent.shell(commands.join("; "))],
  ["call by call", (agent, commands) => commands.map((command) => agent.shell(command))],
])("%s", (_, perform) => {
  test.each([
    ["a fast-forward, then an edit", ["git merge -q theirs", EDIT]],
    ["a checkout, then an edit", ["git checkout -q theirs", EDIT]],
    ["a commit, then a merge", [COMMIT, "git merge -q --no-edit theirs"]],
    ["a commit, then a rebase", [COMMIT, "git rebase -q theirs"]],
    ["a cherry-pick", [COMMIT, "git cherry-pick theirs"]],
    ["a pull around a stash of its own", [EDIT, "git stash -q", "git pull -q . theirs", "git stash pop -q"]],
    ["a merge that is not committed", [COMMIT, "git merge -q --no-commit theirs"]],
    ["a squash that could fast-forward", ["git merge -q --squash theirs", EDIT]],
    ["a commit, then a squash", [COMMIT, "git merge -q --squash theirs"]],
    ["a cherry-pick that is not committed", ["git cherry-pick -n theirs", EDIT]],
    ["a reset to the colleague's branch", ["git reset -q --hard theirs", EDIT]],
    [
      "a commit on a branch of its own",
      ["git checkout -qb own theirs", COMMIT, "git checkout -q main", "git merge -q own"],
    ],
  ])("after %s, undo and blame take only the turn's own line", (_, commands) => {
    using repo = withColleague();
    const agent = new HookSession(repo);
    agent.prompt("Work");
    perform(agent, commands);
    agent.stop();
    const credited = repo.json("blame", "a.txt").lines.filter(({ turn }) => turn);
    expect(credited.map(({ text }) => text)).toEqual(["turn"]);
    expect(repo.json("undo").complete).toBe(true);
    expect([repo.read("a.txt"), repo.read("theirs.txt")]).toEqual([text({ 1: "colleague" }), "colleague\n"]);
  });

  test("a file that the turn pulled and then removed comes back", () => {
    using repo = withColleague();
    const agent = new HookSession(repo);
    agent.prompt("Work");
    perform(agent, ["git merge -q theirs", "rm theirs.txt"]);
    agent.stop();
    expect(repo.json("undo").files.restored).toEqual(["theirs.txt"]);
  });

  test("a merge that the turn tried and took back does not come back", () => {
    using repo = withColleague();
    const before = repo.state();
    const agent = new HookSession(repo);
    agent.prompt("Work");
    perform(agent, [COMMIT, "git merge -q --no-edit theirs", "git reset -q --hard ORIG_HEAD"]);
    agent.stop();
    repo.json("undo");
    expect(repo.state()).toEqual(before);
  });
});

test.each([
  ["keeps no reflog", "git config core.logAllRefUpdates false; rm -r .git/logs", "\n"],
  ["converts line ends", "git config core.autocrlf true; rm a.txt; git checkout -q a.txt", "\r\n"],
])("a pull is git's also where git %s", (_, setUp, end) => {
  using repo = withColleague(setUp);
  repo.turn("Pull", "git merge -q theirs; echo own > own.txt");
  expect(repo.json("undo").files).toMatchObject({ removed: ["own.txt"], restored: [] });
  expect(repo.read("a.txt")).toBe(text({ 1: "colleague" }, end));
});

test("a turn is recorded although a tree of git's is missing, as in a partial clone", () => {
  using repo = withColleague();
  const tree = repo.git("rev-parse", "main^{tree}");
  repo.write({ "mine.txt": "mine\n" });
  repo.turn("Pull", `git merge -q theirs; rm .git/objects/${tree.slice(0, 2)}/${tree.slice(2)}; echo own > own.txt`);
  expect(repo.json("undo").files.removed).toContain("own.txt");
});

test.each(["pop", "apply"])("what `git stash %s` brings from before the turn stays", (verb) => {
  using repo = withColleague(`${sed("5s/.*/mine/", "a.txt")}; echo mine > mine.txt; git stash -qu`);
  repo.turn("Unstash", `git stash ${verb} -q; ${EDIT}`);
  repo.json("undo");
  expect([repo.read("a.txt"), repo.read("mine.txt")]).toEqual([text({ 5: "mine" }), "mine\n"]);
});

test("a merge that conflicted and was aborted leaves nothing to undo", () => {
  using repo = withColleague(`${sed("1s/.*/mine/", "a.txt")}; git commit -qam Mine`);
  const before = repo.state();
  const agent = new HookSession(repo);
  agent.prompt("Merge");
  agent.shell("git merge -q theirs || true");
  agent.shell("git merge --abort");
  agent.stop();
  repo.json("undo");
  expect(repo.state()).toEqual(before);
});

test.each([
  "git reset -q --hard HEAD~1",
  "git checkout -q -- .; git clean -fdq",
  "git stash -qu",
  "git reset -q --hard; git revert --no-edit HEAD",
  "git reset -q --hard; git revert -n HEAD",
])("what `%s` destroys comes back", (command) => {
  using repo = withColleague(`${COMMIT}; ${sed("5s/.*/mine/", "a.txt")}; echo mine > mine.txt`);
  const before = repo.state();
  repo.turn("Destroy", command);
  repo.json("undo");
  expect(repo.state()).toEqual(before);
});

test("the note tells a commit from a checkout, and gives the command that moves HEAD back", () => {
  using repo = withColleague();
  const start = repo.git("rev-parse", "--short=12", "HEAD");
  repo.turn("Commit", COMMIT);
  expect(repo.json("undo").notes).toEqual([
    expect.stringMatching(`^\\w+ \\(Own\\) was committed during turn 1.*git reset ${start}`),
  ]);
  repo.turn("Look", "git checkout -qf theirs");
  expect(repo.json("undo").notes).toEqual([expect.stringMatching(/^HEAD moved from main to theirs.*git switch main/)]);
});

test("a turn whose work is on another branch is refused there, and undone in part if some of it is here", () => {
  using repo = withColleague("git checkout -qb feat");
  repo.turn("Feature", `${EDIT}; echo new > new.txt`);
  repo.sh("git add -A; git commit -qm Feature; git checkout -q main");
  expect(repo.refusal("undo")).toMatchObject({
    message: expect.stringContaining("on branch feat"),
    hint: expect.stringContaining("git switch feat"),
  });
  repo.sh("git show feat:new.txt > new.txt");
  expect(repo.json("undo")).toMatchObject({
    complete: false,
    files: { removed: ["new.txt"] },
    notes: [expect.stringContaining("a.txt are on branch feat")],
  });
});

test.each([
  "git reset -q --hard HEAD~1",
  "git reset -q HEAD~1",
  "git rebase -q --onto HEAD~1 main main",
  `git merge -q --no-edit theirs; ${sed("5s/.*/turn/", "a.txt")}`,
  "echo new > new.txt; git add new.txt; git commit -qm New",
  `git checkout -qb own; ${sed("5s/.*/turn/", "a.txt")}; echo new > new.txt; git add -A; git commit -qm New`,
  `git checkout -q theirs; ${sed("5s/.*/turn/", "a.txt")}; git commit -qam More`,
])("after `%s` and an undo, the note's command puts HEAD and the files back", (command) => {
  using repo = withColleague(COMMIT);
  const before = [repo.git("rev-parse", "HEAD"), repo.state()];
  repo.turn("Move HEAD", command);
  const [, wayBack] = repo.json("undo").notes.at(-1).split("`");
  repo.sh(wayBack);
  expect([repo.git("rev-parse", "HEAD"), repo.state()]).toEqual(before);
});

/** Runs the first command that a hint or a note gives. */
const follow = (repo, advice) => repo.sh(advice.split("`")[1]);

test.each(["--rebase", "--no-rebase"])("after a commit and `pull %s`, the note's command keeps the pull", (how) => {
  using repo = withColleague();
  repo.turn("Pull", `${COMMIT}; git pull -q --no-edit ${how} . theirs`);
  follow(repo, repo.json("undo").notes.at(-1));
  expect([repo.git("rev-parse", "HEAD"), repo.git("status", "-s")]).toEqual([repo.git("rev-parse", "theirs"), ""]);
});

test("the note's command leaves a rebase that stopped at a conflict", () => {
  using repo = withColleague(`${sed("1s/.*/mine/", "a.txt")}; git commit -qam Mine`);
  const before = repo.state();
  repo.turn("Rebase", "git rebase -q theirs || true");
  follow(repo, repo.json("undo").notes.at(-1));
  expect([repo.git("branch", "--show-current"), repo.state()]).toEqual(["main", before]);
});

test("work on a branch that another worktree has is reached by the hint", () => {
  using repo = withColleague("git checkout -qb feat");
  repo.turn("Feature", COMMIT);
  repo.sh(`git checkout -q main; git worktree add -q ${repo.home}/feat feat`);
  follow(repo, repo.refusal("undo").hint);
  expect(repo.json("undo").files.restored).toEqual(["a.txt"]);
});

test.each([
  ["stashed", "git stash -qu", "in stash@{0}"],
  ["edited and stashed", `${sed("9s/.*/mine/", "a.txt")}; rm new.txt; git stash -q`, "in stash@{0}"],
  [
    "edited and committed elsewhere",
    `${sed("9s/.*/mine/", "a.txt")}; rm new.txt; git checkout -qb feat; git commit -qam Mine; git checkout -q main`,
    "on branch feat",
  ],
  [
    "committed on a detached HEAD",
    "rm new.txt; git checkout -q --detach; git commit -qam Mine; git checkout -q main",
    "in commit ",
  ],
])("work that the user has %s is refused, and the hint reaches it", (_, command, place) => {
  using repo = withColleague();
  repo.turn("Work", `${EDIT}; ${sed("8s/.*/turn too/", "a.txt")}; echo new > new.txt`);
  repo.sh(command);
  const { message, hint } = repo.refusal("undo");
  expect(message).toContain(place);
  follow(repo, hint);
  expect(repo.read("a.txt")).toContain("turn too");
  expect(repo.json("undo", "--force").complete).toBe(true);
  expect(repo.read("a.txt")).toBe(text());
});

test("a merging undo is partial if some lines of a file are on another branch", () => {
  using repo = withColleague();
  repo.turn("Work", `${EDIT}; ${sed("3s/.*/turn too/", "a.txt")}`);
  repo.sh(`git checkout -qb feat; git commit -qam Both; git checkout -q main; ${EDIT}`);
  expect(repo.json("undo", "--merge")).toMatchObject({
    complete: false,
    notes: expect.arrayContaining([expect.stringContaining("a.txt are on branch feat")]),
  });
});

test("a branch or stash with other edits to the file does not hold up work that was thrown away", () => {
  using repo = withColleague();
  repo.turn("Work", EDIT);
  repo.sh(`${sed("9s/.*/mine/", "a.txt")}; git checkout -qb feat; git commit -qam Mine; git checkout -q main
    ${sed("9s/.*/other/", "a.txt")}; git stash -q`);
  expect(repo.json("undo").complete).toBe(true);
});

test.each(["main", "own"])("a commit on a branch that the turn left makes an undo on %s partial", (branch) => {
  using repo = withColleague();
  repo.turn("Aside", `git checkout -qb own; ${COMMIT}; git checkout -q main`);
  repo.git("checkout", "-q", branch);
  const { complete, notes } = repo.json("undo");
  expect([complete, notes[0]]).toEqual([false, "The changes to a.txt are on branch own, and stay there."]);
});

test("the user's commit on another branch during a turn is neither called the turn's nor makes undo partial", () => {
  using repo = withColleague();
  const agent = new HookSession(repo);
  agent.prompt("Work");
  repo.sh(EDIT);
  agent.shell("echo own > own.txt");
  repo.sh("git checkout -qb side; git commit -qam Mine; git checkout -q main");
  agent.stop();
  expect(repo.json("undo")).toMatchObject({
    complete: true,
    notes: [expect.stringMatching(/^\w+ \(Mine\) was committed during turn 1/)],
  });
});
