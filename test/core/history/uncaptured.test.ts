import { expect, test } from "bun:test";
import { statSync, truncateSync } from "node:fs";
import { HookSession } from "../../support/agents/hooks";
import { sandbox } from "../../support/sandbox";
import { refusedUnchanged } from "../../support/scenarios/history";

const IGNORE = "*.db\nbuild/\n";

/** With protection off, an ignored file is like any other that has no copy. */
function project() {
  const repo = sandbox({
    ".mendcode.yaml": "protect: false\n",
    ".gitignore": IGNORE,
    "a.txt": "a\n",
    "b.txt": "b\n",
    "src/c.txt": "c\n",
  });
  repo.write({ "dev.db": "data\n", "build/out": "data\n", "build/other": "other\n", ".env": "data\n" });
  repo.write({ "src/local.db": "data\n", "../outside": "data\n" });
  return repo;
}

test.each([
  ["exposes an ignored file", ": > .gitignore", "dev.db", "ignored"],
  ["exposes an ignored folder", "rm .gitignore", "build/out", "ignored"],
  ["starts to track an ignored file", "git add -f dev.db", "dev.db", "ignored"],
  ["starts to track a credential file", "git add .env", ".env", "credentials"],
  ["renames an ignored file", "mv dev.db dev.bak", "dev.bak", "moved"],
  ["renames a credential file", "mv .env settings", "settings", "moved"],
  ["renames an ignored folder", "mv build kept", "kept/out", "moved"],
  ["copies an ignored file and deletes it", "cp dev.db copy; rm dev.db", "copy", "moved"],
  ["moves an ignored file over a captured one", "mv dev.db b.txt", "b.txt", "moved"],
  ["moves a file out of an ignored folder", "mv build/out out", "out", "moved"],
  ["moves a file out of an ignored folder and edits it", "mv build/out out; echo more >> out", "out", "moved"],
  ["moves a file in from outside the tree", "mv ../outside inside", "inside", "moved"],
  ["renames a folder that holds an ignored file", "mv src lib", "lib/local.db", "ignored"],
  ["makes a folder with an ignored file", "mkdir n; echo x > n/x; echo data > n/new.db", "n/new.db", "ignored"],
])("when the turn %s, undo keeps the data, says so and restores the rest", (_, script, path, reason) => {
  using repo = project();
  // File times are coarse, and these files have to be visibly older than the turn.
  Bun.sleepSync(20);
  repo.turn("Work", `echo changed > a.txt; ${script}`);
  const after = repo.state();
  const { skipped } = repo.json("undo", "--force").files;
  expect(repo.read(path)).toStartWith("data\n");
  expect(skipped.find((skip: { path: string }) => path.startsWith(skip.path))?.reason).toBe(reason);
  expect(["a.txt", ".gitignore", "src/c.txt"].map((file) => repo.read(file))).toEqual(["a\n", IGNORE, "c\n"]);
  repo.json("redo");
  expect(repo.state()).toEqual(after);
});

test("an uncaptured file that the shell moved is kept without a tool's later edit; a tool's own file goes", () => {
  using repo = project();
  const agent = new HookSession(repo);
  agent.prompt("Rename the settings");
  agent.shell("cp .env settings; rm .env");
  agent.write({ settings: "data\nmore\n", "new.txt": "new\n" });
  agent.stop();
  expect(repo.json("undo").files.removed).toEqual(["new.txt"]);
  expect(repo.read("settings")).toBe("data\n");
});

test("an ignored file that the user made during the turn, and that the turn then renamed, is kept", () => {
  using repo = project();
  const agent = new HookSession(repo);
  agent.prompt("Tidy up");
  repo.write({ "mine.db": "mine\n" });
  agent.shell("mv mine.db mine.bak");
  agent.stop();
  expect(repo.json("undo").files.skipped).toEqual([{ path: "mine.bak", reason: "moved" }]);
  expect(repo.read("mine.bak")).toBe("mine\n");
});

test.each([
  ["an edited file", ["echo more >> a.txt", "mv a.txt ../aside", "mv ../aside a.txt"]],
  [
    "a file that is edited afterwards too",
    ["echo 1 >> a.txt", "mv a.txt ../aside", "mv ../aside a.txt", "echo 2 >> a.txt"],
  ],
  ["a new file", ["echo new > new.txt", "mv new.txt ../aside", "mv ../aside new.txt"]],
])("%s that the turn put aside and moved back is undone", (_, commands) => {
  using repo = project();
  const before = repo.state();
  const agent = new HookSession(repo);
  agent.prompt("Try the tests without it");
  for (const command of commands) agent.shell(command);
  agent.stop();
  expect(repo.json("undo").complete).toBe(true);
  expect(repo.state()).toEqual(before);
});

test("a file's new version that the turn wrote elsewhere and then moved in is undone", () => {
  using repo = project();
  const before = repo.state();
  const agent = new HookSession(repo);
  agent.prompt("Rewrite it");
  agent.shell("sed 's/^/# /' a.txt > ../new");
  agent.shell("mv ../new a.txt");
  agent.stop();
  expect(repo.json("undo").complete).toBe(true);
  expect(repo.state()).toEqual(before);
});

test("an uncaptured file that takes the place of its own copy is kept", () => {
  using repo = project();
  const agent = new HookSession(repo);
  agent.prompt("Rename the settings");
  for (const command of ["cp .env settings", "rm settings", "mv .env settings"]) agent.shell(command);
  agent.stop();
  expect(repo.json("undo").complete).toBe(false);
  expect(repo.read("settings")).toBe("data\n");
});

test("a copy of an uncaptured file is kept when the call that deleted the original was undone first", () => {
  using repo = project();
  const agent = new HookSession(repo);
  agent.prompt("Rename the settings");
  agent.shell("cp .env settings");
  agent.shell("rm .env");
  agent.stop();
  repo.json("undo", "--part", "2");
  expect(repo.json("undo").files.skipped).toEqual([{ path: "settings", reason: "moved" }]);
});

test("new files beside a removed build folder or from an archive go, and a file moved over a tracked one stays", () => {
  using repo = sandbox({ ".gitignore": "dist\n*.tar\n*.local\n", "tracked.txt": "tracked\n" });
  repo.write({ ".mendcode.yaml": "protect: false\n" });
  repo.sh("mkdir dist; echo built > dist/app.js; echo packed > old.txt; touch -t 202001010000 old.txt");
  repo.sh("tar cf all.tar old.txt; rm old.txt; echo 'the only copy' > settings.local");
  repo.turn("Rework", "rm -rf dist; echo source > new.ts; tar xf all.tar; mv settings.local tracked.txt");
  expect(repo.json("undo")).toMatchObject({ complete: false, files: { removed: ["new.ts", "old.txt"] } });
  expect(repo.read("tracked.txt")).toBe("the only copy\n");
});

test("a file that the turn began to ignore is not taken for deleted", () => {
  using repo = project();
  repo.write({ "notes.md": "mine\n" });
  repo.turn("Ignore the notes", "echo notes.md >> .gitignore");
  expect(repo.json("diff").changes).toMatchObject([{ path: ".gitignore" }]);
  repo.write({ "notes.md": "mine, later\n" });
  repo.json("undo");
  repo.json("redo");
  expect(repo.read("notes.md")).toBe("mine, later\n");
});

test("an ignored file that the turn deleted, or that a tool wrote, is reported", () => {
  using repo = project();
  const agent = new HookSession(repo);
  agent.prompt("Reset the data");
  agent.shell("rm dev.db");
  agent.write({ ".env": "other\n" });
  agent.stop();
  const { files, notes } = repo.json("undo");
  expect(notes).toEqual(["Turn 1 moved or removed dev.db, which no snapshot holds."]);
  expect(files.skipped).toEqual([
    { path: "dev.db", reason: "ignored" },
    { path: ".env", reason: "credentials" },
  ]);
});

test("a 300 MB file that the turn overwrote is left and listed, and the rest is restored", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  repo.write({ huge: "" });
  truncateSync(`${repo.root}/huge`, 300e6);
  repo.turn("Shrink", "echo short > huge; echo changed > a.txt");
  const skipped = [{ path: "huge", reason: "too_large" }];
  expect(repo.json("undo").files).toEqual({ restored: ["a.txt"], removed: [], skipped });
  expect([repo.read("huge"), repo.read("a.txt")]).toEqual(["short\n", "a\n"]);
});

test.each(["the turn", "the user"])("--force spares a file that %s made too large to save", (who) => {
  using repo = sandbox({ ".mendcode.yaml": "limits:\n  fileSize: 1 KiB\n", "a.txt": "a\n" });
  const grow = "head -c 5000 /dev/urandom > a.txt";
  repo.turn("Work", who === "the turn" ? grow : "echo changed > a.txt");
  if (who === "the user") repo.sh(grow);
  expect(repo.json("undo", "--force").files.skipped).toEqual([{ path: "a.txt", reason: "too_large" }]);
  expect(statSync(`${repo.root}/a.txt`).size).toBe(5000);
});

test("--force spares a pipe that stands where a file was", () => {
  using repo = project();
  repo.turn("Work", "rm a.txt");
  repo.sh("mkfifo a.txt");
  expect(repo.json("undo", "--force").files.skipped).toEqual([{ path: "a.txt", reason: "special" }]);
  expect(repo.state()["a.txt"]).toBe("special");
});

test("a folder with an ignored file never makes way for the file that it replaced", () => {
  using repo = project();
  repo.turn("Work", "rm a.txt; mkdir a.txt; echo x > a.txt/x");
  repo.write({ "a.txt/mine.db": "data\n" });
  expect(refusedUnchanged(repo, "undo").message).toContain("a.txt/mine.db");
  expect(repo.json("undo", "--force").files.skipped).toEqual([{ path: "a.txt", reason: "occupied" }]);
  expect(repo.read("a.txt/mine.db")).toBe("data\n");
});

test("a repository that the turn cloned is left whole, and a note says so", () => {
  using repo = project();
  repo.turn("Vendor", "git clone -q . vendor/lib; echo changed > a.txt");
  const { files, notes } = repo.json("undo");
  expect(files).toMatchObject({ restored: ["a.txt"], removed: [] });
  expect(notes).toEqual(["The repository in vendor/lib was left whole."]);
  expect(repo.git("-C", "vendor/lib", "status", "--porcelain")).toBe("");
});

test.each([
  ["deleted", "rm -rf lib"],
  ["moved", "mv lib moved"],
])("the files of a nested repository that the turn %s come back, with a note on its .git", (how, script) => {
  using repo = project();
  repo.sh("git clone -q . lib; echo wip > lib/wip");
  repo.turn("Work", script);
  expect(repo.json("undo").notes).toContain("The turn moved or removed lib/.git, which no snapshot holds.");
  expect([repo.read("lib/wip"), repo.read("lib/a.txt")]).toEqual(["wip\n", "a\n"]);
  if (how === "moved") expect(repo.git("-C", "moved", "status", "--porcelain")).toBe("?? wip");
});

test("a turn without a snapshot is undone without touching files, and no diff crosses the gap", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  repo.turn("One", "echo 1 > one");
  repo.write({ ".mendcode.yaml": "snapshot: false\n" });
  repo.turn("Two", "echo 2 > two");
  repo.write({ ".mendcode.yaml": null });
  repo.turn("Three", "echo 3 > three");
  expect(repo.run("timeline").stdout).toContain("Two (no snapshot)");
  expect(repo.json("diff", "3").changes).toMatchObject([{ path: "three" }]);
  expect(repo.refusal("diff", "1", "2").code).toBe("invalid_input");
  expect(repo.refusal("fork", "2", "--worktree").code).toBe("invalid_input");
  expect(repo.refusal("revert", "2").message).toContain("no snapshot");
  const { files, notes } = repo.json("undo", "1");
  expect(files.removed).toEqual(["one", "three"]);
  expect(notes).toEqual(["Turn 2 has no snapshot, so its changes to files were left as they are."]);
  expect(repo.read("two")).toBe("2\n");
});
