import { expect, test } from "bun:test";
import { HookSession } from "../../support/agents/hooks";
import { BINARY, Sandbox } from "../../support/sandbox";

const SCAFFOLD = "echo app > app.txt; git init -q; git add -A; git commit -qm Scaffold";

test("when an agent's turn runs git init, the session moves into the new repository and can be undone", () => {
  using folder = new Sandbox();
  folder.json("init", "--agent", "claude");
  const start = folder.state();
  const agent = new HookSession(folder);
  const session = agent.prompt("Write a plan");
  agent.write({ "plan.md": "plan\n" });
  agent.stop();
  agent.prompt("Scaffold it");
  agent.shell("echo app > app.txt; git init -q");
  agent.stop();

  expect(folder.git("log", "--format=%s", `mendcode/sessions/${session}`)).toBe(
    "Scaffold it\nWrite a plan\nStart of session",
  );
  expect(folder.git("status", "--porcelain")).toBe("?? app.txt\n?? plan.md");
  expect(folder.json("status")).toMatchObject({ session, turns: 2, faults: [] });
  folder.json("undo", "1");
  expect(folder.state()).toEqual(start);
  expect(folder.fsck()).toBe("");
});

test.each([
  ["ends", SCAFFOLD],
  ["is still running", `${SCAFFOLD}; ${BINARY} status`],
  ["makes a SHA-256 repository", "echo app > app.txt; git init -q --object-format=sha256"],
])("a command that runs git init and %s is recorded whole", (_, script) => {
  using folder = new Sandbox();
  folder.turn("Scaffold", script);
  expect(folder.json("undo").files.removed).toEqual(["app.txt"]);
  expect(folder.json("doctor").problems).toEqual([]);
});

test("a worktree that was forked before git init keeps working", () => {
  using folder = new Sandbox();
  folder.turn("Plan", { "plan.md": "plan\n" });
  const { directory } = folder.json("fork", "--worktree");
  folder.turn("Scaffold", SCAFFOLD);
  folder.turn("Go on", { "app.txt": "more\n" });
  expect(folder.json("timeline").turns).toHaveLength(3);
  expect(folder.json("-C", directory, "undo").files.removed).toEqual(["plan.md"]);
});

const prompts = (folder) => folder.json("timeline").turns.map(({ preview }) => preview);

/** A folder with one turn from before `git init`, and one from after. */
function initialised() {
  const folder = new Sandbox();
  folder.turn("Before", { "a.txt": "one\n" });
  folder.sh("git init -q; git add -A; git commit -qm One; git gc -q");
  folder.turn("After", { "a.txt": "two\n" });
  return folder;
}

/** All that is kept in the data directory, with git's objects unpacked. */
function keptOutside(folder) {
  const objects = 'for it in repositories/*; do git --git-dir="$it" cat-file --batch-all-objects --batch; done';
  return folder.sh(`cd ~/.local/share/mendcode; ${objects}; find . -type f -exec cat {} +`);
}

test("the history stays private while a fork's worktree records into it, and moves once that is gone", () => {
  using folder = new Sandbox();
  folder.turn("Plan", { "plan.md": "plan\n" });
  const { directory, session } = folder.json("fork", "--worktree");
  folder.turn("Scaffold", SCAFFOLD);
  folder.json("-C", directory, "run", "--", "sh", "-c", "echo fork > fork.txt");
  folder.json("merge", session);
  expect(folder.read("fork.txt")).toBe("fork\n");
  folder.json("session", "remove-worktree", session);
  expect(folder.json("status").gitDir).toBe(`${folder.root}/.git`);
  expect(folder.git("show", `mendcode/sessions/${session}:worktree/fork.txt`)).toBe("fork");
});

test("deleting .git loses no turn, and a second git init takes them all", () => {
  using folder = initialised();
  folder.sh("rm -rf .git");
  expect(folder.json("doctor").problems).toEqual([]);
  const { session } = folder.turn("Plain again", { "a.txt": "three\n" });
  expect(folder.exists(".git")).toBe(false);
  folder.sh("git init -q; git init -q --bare ../remote.git; git remote add origin ../remote.git");
  expect(folder.json("push", "--yes").sessions).toMatchObject([{ status: "new", turns: 3 }]);
  expect(folder.git("show", `mendcode/sessions/${session}~1:worktree/a.txt`)).toBe("two");
  folder.json("undo", "2");
  expect(folder.read("a.txt")).toBe("one\n");
  expect(folder.fsck()).toBe("");
});

test.each(["rm -rf .git", "rm -rf .git; git init -q"])("a turn that runs %s can be undone", (script) => {
  using folder = initialised();
  folder.turn("By a command", `rm a.txt; ${script}`);
  folder.json("undo");
  expect(folder.read("a.txt")).toBe("two\n");

  folder.sh("git init -q");
  const agent = new HookSession(folder);
  agent.prompt("By an agent");
  agent.shell(`rm a.txt; ${script}`);
  agent.stop();
  folder.json("undo");
  expect(folder.read("a.txt")).toBe("two\n");
  expect(folder.json("status").faults).toEqual([]);
});

test.each([
  ["an older copy", "cp -a .git ../kept"],
  ["one that was put aside", "mv .git ../kept"],
])("a .git that is replaced with %s gains the turns that it lacks", (_, keep) => {
  using folder = initialised();
  folder.sh(keep);
  folder.turn("Meanwhile", { "a.txt": "three\n" });
  folder.sh("rm -rf .git; mv ../kept .git");
  folder.turn("Back", { "a.txt": "four\n" });
  folder.sh("rm -rf .git");
  expect(prompts(folder).sort()).toEqual(["After", "Back", "Before", "Meanwhile"]);
});

test("a copy of the repository does not write to the original's standby", () => {
  using folder = initialised();
  folder.sh("cp -a . ../copy");
  folder.json("-C", "../copy", "run", "-m", "In the copy", "--", "true");
  folder.sh("rm -rf .git");
  expect(prompts(folder).sort()).toEqual(["After", "Before"]);
});

test.each([
  ["purge", (folder) => folder.json("purge", "--text", "heron-4711", "--yes")],
  [
    "purge after a move to another disk",
    (folder) => {
      folder.sh("cp -a . ../moved; cd ..; rm -rf project");
      folder.ok([BINARY, "purge", "--text", "heron-4711", "--yes"], { cwd: `${folder.base}/moved` });
      folder.write({ "a.txt": "" });
    },
  ],
  [
    "deleting the session",
    (folder, session) => {
      folder.json("session", "delete", session, "--yes");
      folder.json("gc");
    },
  ],
  [
    "deleting the refs with git",
    (folder) => {
      folder.sh("git for-each-ref --format='delete %(refname)' refs/mendcode | git update-ref --stdin");
      folder.json("gc");
    },
  ],
])("%s leaves no copy outside the repository", (_, remove) => {
  using folder = new Sandbox();
  const { session } = folder.turn("Use heron-4711", { "a.txt": "heron-4711\n" });
  folder.json("search", "heron");
  folder.sh("git init -q");
  folder.json("gc");
  folder.turn("Drop heron-4711", { "a.txt": "none\n" });
  expect(keptOutside(folder)).toContain("Drop heron-4711");
  remove(folder, session);
  expect(keptOutside(folder)).not.toContain("heron-4711");
});
