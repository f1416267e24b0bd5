/** `npm run test:private` also runs many of the other tests against a private history. */
import { expect, test } from "bun:test";
import { Fixture } from "../../compatibility/fixture";
import { HookSession } from "../../support/agents/hooks";
import { Sandbox, sandbox } from "../../support/sandbox";
import { prompts, Team } from "../../support/scenarios/team";
import { lacksGit } from "../../support/system/git-version";
import { PATH_WITH_TOOLS } from "../../support/system/tools";

const goPrivate = (repo: Sandbox) => repo.json("init", "--private", "--agent", "claude");
const usersGit = (repo: Sandbox) => repo.sh("git for-each-ref; git cat-file --batch-all-objects --batch-check");

for (const [name, flags, version] of [
  ["SHA-1", "", "2.0.0"],
  ["SHA-256", "--object-format=sha256", "2.29.0"],
  ["reftable", "--ref-format=reftable", "2.45.0"],
]) {
  test.skipIf(lacksGit(version))(
    `with ${name}, history moves out in the middle of a turn, and all of it stays out`,
    () => {
      using repo = new Sandbox();
      repo.env.PATH = PATH_WITH_TOOLS;
      repo.sh(`git init -q ${flags}; echo start > a.txt; git add -A; git commit -qm Start`);
      const before = usersGit(repo);
      repo.turn("Packed", { "a.txt": "packed\n" });
      repo.json("gc");
      const agent = new HookSession(repo);
      agent.prompt("Running");
      agent.write({ "b.txt": "before\n" });
      expect(goPrivate(repo).private).toEqual({
        historyDir: `${repo.root}/.git/mendcode-private`,
        moved: 2,
        notes: [],
      });
      agent.write({ "c.txt": "after\n" });
      agent.stop();
      expect(repo.json("undo").files.removed).toEqual(["b.txt", "c.txt"]);
      repo.json("gc");
      expect([usersGit(repo), repo.privacyFaults(), repo.fsck()]).toEqual([before, "", ""]);
      expect(repo.sh("ls .git/objects/pack")).not.toContain("mendcode");
      expect(repo.json("status").private).toBe(true);
      expect(repo.run("status").stdout).toMatch(/^History +private, in .*mendcode-private$/m);
      expect(repo.json("doctor").problems).toEqual([]);
    },
  );
}

test("it outlives a rewrite, git's gc and a move of the folder", () => {
  using repo = sandbox({ "a.txt": "only in the first commit\n" });
  repo.git("gc", "--quiet");
  goPrivate(repo);
  repo.turn("Change", { "a.txt": "changed\n" });
  repo.sh(`git commit -qa --amend -m Rewritten; git reflog expire --expire=now --all; git gc -q --prune=now`);
  expect(repo.git("cat-file", "--batch-all-objects", "--batch")).not.toContain("only in the first commit");
  repo.sh("mkdir ../a:b; mv .git * .claude ../a:b");
  repo.json("-C", "../a:b", "gc");
  repo.json("-C", "../a:b", "undo");
  expect(repo.read("../a:b/a.txt")).toBe("only in the first commit\n");
});

test("a tracked file past the size limit is recorded, as it is elsewhere", () => {
  using repo = sandbox({ ".mendcode.yaml": "limits:\n  fileSize: 1000\n", "big.bin": "x".repeat(5000) });
  goPrivate(repo);
  repo.turn("Remove", "rm big.bin");
  repo.json("undo");
  expect([repo.read("big.bin").length, repo.privacyFaults()]).toEqual([5000, ""]);
});

test("push and fetch use the project's remotes and config, and a mirror push sends nothing of ours", () => {
  using team = new Team();
  const { laptop } = team;
  laptop.sh("git commit -q --allow-empty -m Second; git push -q origin main");
  const desktop = team.clone("--depth=1");
  for (const repo of [laptop, desktop]) goPrivate(repo);
  const { session } = laptop.turn("One", "echo first > one.txt");
  laptop.git("push", "--quiet", "--mirror", "origin");
  expect(team.remoteRefs()).toBe("");

  laptop.git("config", `url.${team.remote}.insteadOf`, "team:");
  laptop.json("push", "team:");
  desktop.json("fetch");
  desktop.json("switch", session);
  desktop.turn("Two", "echo second > two.txt");
  desktop.json("push");
  laptop.json("fetch");
  expect(prompts(laptop, session)).toEqual(["One", "Two"]);
  expect([laptop.privacyFaults(), desktop.privacyFaults()]).toEqual(["", ""]);
  expect(laptop.json("replay", `mendcode/journal/${session}`).deterministic).toBe(true);
});

test("a format 1 project moves with its linked worktree and safety copies", () => {
  using repo = new Fixture("local-state");
  goPrivate(repo);
  expect(repo.privacyFaults()).toBe("");
  expect(repo.json("-C", "../linked", "redo").files.restored).toEqual(["german.txt"]);
  expect(repo.json("merge", repo.ids.fork).files.restored).toEqual(["french.txt", "german.txt"]);
  repo.json("recover", repo.ids.copy);
  expect([repo.privacyFaults(), repo.fsck()]).toEqual(["", ""]);
});

test("a session that turns up among the user's refs is reported, and moved when asked", () => {
  using team = new Team();
  const { session } = team.laptop.turn("One", "echo first > one.txt");
  const repo = team.desktop;
  goPrivate(repo);
  repo.git("fetch", "--quiet", team.laptop.root, "refs/mendcode/*:refs/mendcode/*");
  expect(repo.run("doctor").stdout).toContain("mendcode init --private");
  expect(goPrivate(repo).private.moved).toBe(1);
  expect([prompts(repo, session), repo.privacyFaults()]).toEqual([["One"], ""]);
});

test("a branch that the user made from a session is left whole, and named", () => {
  using repo = sandbox({ "a.txt": "start\n" });
  const { session } = repo.turn("One", { "a.txt": "one\n" });
  repo.git("branch", "kept", `mendcode/sessions/${session}`);
  expect(goPrivate(repo).private.notes).toEqual([expect.stringContaining("Your own branches")]);
  expect([repo.git("show", "kept:worktree/a.txt"), repo.fsck()]).toEqual(["one", ""]);
});

test("a plain folder's history stays private through each `git init`", () => {
  using folder = new Sandbox();
  goPrivate(folder);
  const { session } = folder.turn("Plain", { "a.txt": "plain\n" });
  for (const prompt of ["First", "Second"]) {
    folder.sh("rm -rf .git; git init -q");
    folder.turn(prompt, { "a.txt": prompt });
    expect(folder.privacyFaults()).toBe("");
  }
  expect(prompts(folder, session)).toEqual(["Plain", "First", "Second"]);
});

test("what a killed move has left does not hide a secret from purge", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  repo.turn("Use hunter2-hunter2", "true");
  const purge = ["purge", "--text", "hunter2-hunter2", "--yes"];
  repo.sh("git clone -q --mirror --no-local . .git/mendcode-private.unfinished");
  expect(JSON.parse(repo.run("doctor", "--json").stdout).problems).toMatchObject([{ fixable: true }]);
  repo.sh("cp -a .git/mendcode-private.unfinished .git/mendcode-private");
  expect(repo.refusal(...purge).hint).toContain("init --private");
  repo.sh("rm -r .git/mendcode-private");
  repo.json(...purge);
  expect(repo.exists(".git/mendcode-private.unfinished")).toBe(false);
});
