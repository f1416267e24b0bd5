import { expect, test } from "bun:test";
import { Fixture } from "../../compatibility/fixture";
import { HookSession } from "../../support/agents/hooks";
import { Sandbox, sandbox } from "../../support/sandbox";
import { holdLock } from "../../support/scenarios/held-lock";
import { everythingIn, LEAVE, useEverything } from "../../support/scenarios/leaving";

test.each([
  ["a repository", []],
  ["a repository with a private history", ["--private"]],
])("%s is left as it was before mendcode", (_, flags) => {
  using repo = sandbox({ "a.txt": "start\n" });
  repo.sh("echo stashed > a.txt; git stash -q; git stash drop -q; echo staged > b.txt; git add b.txt");
  repo.sh("echo '*.log' >> .git/info/exclude; git worktree add -q ../linked");
  const before = everythingIn(repo);
  useEverything(repo, ...flags);
  repo.json("-C", "../linked", "run", "-m", "There", "--", "true");
  expect(repo.json(...LEAVE).deleted).toMatchObject({ sessions: 2 });
  expect(everythingIn(repo)).toEqual(before);
  expect(repo.fsck()).toBe("");
});

test.each([
  ["a plain folder", "true"],
  ["a folder that has become a repository", "git init -q"],
])("nothing stays of %s in the data directory", (_, change) => {
  using folder = new Sandbox();
  folder.write({ "a.txt": "start\n" });
  useEverything(folder);
  folder.sh(change);
  folder.turn("Later", "true");
  folder.json(...LEAVE);
  expect(folder.sh("find .. -path '*mendcode*'")).toBe("");
  expect(folder.state()).toEqual({ "a.txt": "file 644 start\n" });
  expect(folder.json("status").session).toBeNull();
});

test("a copy of a project leaves the original's standby and entry alone", () => {
  using folder = new Sandbox();
  const { session } = folder.turn("Plain", { "a.txt": "one\n" });
  folder.git("init", "--quiet");
  folder.turn("Later", "true");
  folder.sh("cp -a . ../copy");
  folder.json("-C", "../copy", ...LEAVE);
  folder.sh("rm -rf .git");
  expect(folder.json("status").session).toBe(session);
});

test("it asks first, previews without a change, and refuses while a turn runs", () => {
  using repo = sandbox({ "a.txt": "start\n" });
  useEverything(repo);
  const before = everythingIn(repo);
  expect(repo.refusal("init", "--remove", "--delete-history").hint).toContain("--yes");
  expect(repo.run("init", "--remove", "--delete-history", "--dry-run").stdout).toStartWith("Would delete 1 session,");
  expect(repo.run("init", "--delete-history").stderr).toContain("needs --remove");
  expect(everythingIn(repo)).toEqual(before);
  new HookSession(repo).prompt("Working");
  expect(repo.refusal(...LEAVE).code).toBe("busy");
  expect(repo.exists(".claude/settings.local.json")).toBe(true);
});

test("a fork's worktree stays, and is named. Format 1 and damaged sessions go", () => {
  using repo = new Fixture("local-state");
  const files = repo.state(`${repo.base}/linked`);
  repo.sh(`: > .git/refs/mendcode/journal/${repo.ids.acp}`);
  expect(repo.json(...LEAVE).deleted.left[0]).toEndWith(`${repo.base}/linked`);
  expect(repo.state(`${repo.base}/linked`)).toEqual(files);
  expect(repo.sh("find .git ../home/.local -path '*mendcode*'; git -C ../linked fsck --no-dangling")).toBe("");
  expect(repo.git("cat-file", "--batch-all-objects", "--batch")).not.toContain("mendcode@localhost");
});

test("a plain folder's fork keeps its files, and commits made there hold the deletion up", () => {
  using folder = new Sandbox();
  folder.turn("Plain", { "a.txt": "one\n" });
  folder.json("fork", "--worktree", "../forked", "--branch", "mine");
  folder.sh("cd ../forked; git add -A; git commit -qm Mine");
  expect(folder.refusal(...LEAVE).message).toContain("refs/heads/mine");
  folder.sh("git -C ../forked update-ref -d refs/heads/mine");
  folder.json(...LEAVE);
  expect(folder.sh("ls -A ../forked; find .. -path '*mendcode*'")).toBe("a.txt\n");
});

test("init --dry-run writes nothing in a plain folder", () => {
  using folder = new Sandbox();
  folder.write({ ".mendcode.yaml": "limits:\n  fileSize: 1000\n" });
  const before = folder.state(folder.base);
  expect(folder.json("init", "--dry-run", "--private", "--mcp").agents).not.toBeEmpty();
  expect(folder.state(folder.base)).toEqual(before);
});

test("commits on a detached HEAD in a plain folder's fork hold the deletion up too", () => {
  using folder = new Sandbox();
  folder.turn("Plain", { "a.txt": "one\n" });
  folder.json("fork", "--worktree", "../forked", "--branch", "mine");
  folder.sh("cd ../forked; git add -A; git commit -qm Mine; git checkout -q --detach; git branch -qD mine");
  expect(folder.refusal(...LEAVE).hint).toContain("`git checkout --orphan none`");
  folder.sh("git -C ../forked checkout -q --orphan none");
  folder.json(...LEAVE);
  expect(folder.sh("ls -A ../forked")).toBe("a.txt\n");
});

test("a turn that waits in the spool holds the deletion up", async () => {
  using repo = sandbox({ "a.txt": "a\n" });
  repo.turn("First", "true");
  using held = holdLock(repo);
  new HookSession(repo).prompt("Waiting");
  expect(repo.refusal(...LEAVE).message).toContain("waiting to be recorded");
  await held.release();
});

test("an agent that is still open is named, since it may keep its hooks", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  const agent = new HookSession(repo);
  agent.prompt("Work");
  agent.stop();
  expect(repo.json(...LEAVE).deleted.left[0]).toStartWith(`An open agent (process ${process.pid}). Close it`);
});
