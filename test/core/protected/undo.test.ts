import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { HookSession } from "../../support/agents/hooks";
import { holdLock } from "../../support/scenarios/held-lock";
import { refusedUnchanged } from "../../support/scenarios/history";
import { ENV, guardedProject, PHRASE, results } from "../../support/scenarios/protected";
import { findOpenToOthers, sed } from "../../support/shell";
import { oddLetter } from "../../support/system/names";

test("undo brings back a deleted file, names an emptied one, and takes that back afterwards", () => {
  using repo = guardedProject();
  repo.sh("chmod 600 .env");
  const before = repo.state();
  repo.turn("First", "true");
  repo.turn("Tidy up", "rm .env; : > dev.db; echo two > app.js");

  const { stdout } = repo.run("undo");
  expect(stdout).toBe(
    [
      "Only partly undid turn 2: Tidy up",
      "  restored  app.js  +1 -1",
      "  restored  .env    protected",
      "  skipped   dev.db  protected and changed; needs --ignored",
      "note: `mendcode undo 2 --ignored` takes back the changed protected files too.\n",
    ].join("\n"),
  );
  expect(repo.json("undo", "--ignored")).toMatchObject({ turns: [2], complete: true, files: { restored: ["dev.db"] } });
  expect(repo.state()).toEqual(before);
  expect(repo.json("status").turn).toBe(1);
  expect(repo.refusal("undo", "2", "--ignored").code).toBe("nothing_to_undo");
  expect(repo.json("undo", "--ignored").turns).toEqual([1]);
});

test("redo leaves protected files unless it is told to take them", () => {
  using repo = guardedProject();
  const before = repo.state();
  repo.turn("Tidy up", "rm -r .env uploads; echo more >> dev.db; echo two > app.js");
  const after = repo.state();
  expect(repo.json("undo", "--ignored").complete).toBe(true);
  expect(repo.state()).toEqual(before);

  const redone = repo.json("redo");
  expect(redone.complete).toBe(false);
  expect(results(redone)).toMatchObject({ ".env": "deleted", "dev.db": "changed" });
  expect(repo.state()).toEqual({ ...before, "app.js": after["app.js"] });
  expect(repo.json("undo").complete).toBe(true);
  expect(repo.json("redo", "--ignored").complete).toBe(true);
  expect(repo.state()).toEqual(after);
});

test("git clean -fdx is undone, apart from what can be rebuilt", () => {
  using repo = guardedProject({ "notes.txt": "untracked\n", "uploads/__pycache__/x.pyc": "" });
  repo.sh(
    `mkdir uploads/empty; chmod 700 uploads/2026; ln -s a.png uploads/latest
    touch "uploads/$(printf 'caf${oddLetter("é")}')"`,
  );
  const kept = Object.entries(repo.state()).filter(([path]) => !/^node_modules|^dist|__pycache__/.test(path));
  repo.turn("Clean", "git clean -fdxq");

  expect(repo.run("undo", "--dry-run").stdout).toMatch(/skip +node_modules +can be rebuilt/);
  const report = repo.json("undo");
  expect(repo.state()).toEqual(Object.fromEntries(kept));
  expect(report.complete).toBe(false);
  expect(report.files.skipped).toEqual(
    ["dist", "node_modules", "uploads/__pycache__"].map((path) => ({ path, reason: "ignored" })),
  );
});

test("a later edit is a conflict, which --merge keeps and --force saves", () => {
  using repo = guardedProject({ ".env": "A=1\n\n\nB=1\n" });
  repo.turn("Change A", sed("s/A=1/A=2/", ".env"));
  repo.write({ ".env": "A=2\n\n\nB=mine\n" });
  expect(refusedUnchanged(repo, "undo", "--ignored").message).toContain(".env is no longer as turn 1 left it");

  repo.json("undo", "--ignored", "--merge");
  expect(repo.read(".env")).toBe("A=1\n\n\nB=mine\n");
  repo.json("redo", "--ignored");
  expect(repo.read(".env")).toBe("A=2\n\n\nB=mine\n");
  const { copy } = repo.json("undo", "--ignored", "--force");
  expect(repo.read(".env")).toBe("A=1\n\n\nB=1\n");
  repo.json("recover", copy);
  expect(repo.read(".env")).toBe("A=2\n\n\nB=mine\n");
  for (const objects of [".git", ".git/mendcode-local/copies"])
    expect(repo.git(`--git-dir=${objects}`, "cat-file", "--batch-all-objects", "--batch")).not.toContain("B=");
});

test("only the turn's own changes count, and a part of a turn has its own", () => {
  using repo = guardedProject();
  const agent = new HookSession(repo);
  agent.prompt("Tidy up");
  agent.shell("rm uploads/a.png");
  repo.write({ "dev.db": null, ".env": `${ENV}MINE=1\n` });
  agent.shell("rm .env");
  agent.stop();

  expect(results(repo.json("undo", "--part", "2"))).toEqual({ ".env": "restored" });
  expect(results(repo.json("undo"))).toEqual({ "uploads/a.png": "restored" });
  expect([repo.read(".env"), repo.exists("dev.db")]).toEqual([`${ENV}MINE=1\n`, false]);
});

test("a deletion by the user while a call waits is theirs, though that is learnt later", () => {
  using repo = guardedProject();
  const [agent, other] = [new HookSession(repo), new HookSession(repo)];
  const session = agent.prompt("Wait");
  const end = agent.startCall("Bash", { command: "true" });
  Bun.sleepSync(50);
  repo.write({ "uploads/a.png": null });
  other.prompt("Look");
  other.stop();
  Bun.sleepSync(1200);
  end("", { duration_ms: 1 });
  agent.stop();
  expect(repo.json("undo", "-s", session)).toMatchObject({ complete: true, files: { restored: [] } });
});

test("a turn that was interrupted inside the deleting call is undone too", () => {
  using repo = guardedProject();
  const agent = new HookSession(repo);
  agent.prompt("Tidy up");
  agent.startCall("Bash", { command: "rm .env; sleep 100" });
  repo.write({ ".env": null });
  agent.interrupt();
  expect(results(repo.json("undo"))).toEqual({ ".env": "restored" });
});

test.each(["mv .env settings", "cp .env settings; rm .env", "mv dev.db app.js"])(
  "after `%s`, all is as it was",
  (script) => {
    using repo = guardedProject();
    const before = repo.state();
    Bun.sleepSync(20);
    repo.turn("Move", script);
    expect(repo.json("undo").complete).toBe(true);
    expect(repo.state()).toEqual(before);
  },
);

test("a file that the turn stopped ignoring is not taken for deleted, and its change is not lost", () => {
  using repo = guardedProject();
  const before = repo.state();
  repo.turn("Track all", ": > .gitignore; echo more >> dev.db");
  expect(repo.json("diff").protected).toEqual([{ path: "dev.db", status: "modified" }]);
  repo.json("undo", "--ignored");
  expect(repo.state()).toEqual(before);
});

test("revert brings back an older turn's files, all or some", () => {
  using repo = guardedProject();
  repo.turn("Tidy up", "rm -r .env uploads");
  repo.turn("Later", "echo two > app.js");
  expect(results(repo.json("revert", "1", "--", "uploads/2026/b.png"))).toEqual({ "uploads/2026/b.png": "restored" });
  expect(results(repo.json("revert", "1"))).toEqual({ ".env": "restored", "uploads/a.png": "restored" });
  expect(repo.read("app.js")).toBe("two\n");
});

test("a fork's worktree is not given its parent's protected files", () => {
  using repo = guardedProject();
  repo.turn("Tidy up", "rm .env; echo two > app.js");
  const { directory } = repo.json("fork", "1", "--worktree");
  expect(repo.json("-C", directory, "undo").complete).toBe(false);
  expect(repo.exists(`${directory}/.env`)).toBe(false);
});

test.each([
  ["deleted", "rm live.db live.db-wal live.db-shm", []],
  ["changed", `${process.execPath} ../insert.js`, ["--ignored"]],
])("a SQLite database that the turn %s comes back with the rows in its log", (_, script, flags) => {
  using repo = guardedProject({
    "../insert.js":
      'const db = new (require("bun:sqlite").Database)("live.db"); db.run("insert into t values (3)"); db.close();',
    "../crash.js": `const db = new (require("bun:sqlite").Database)("live.db");
      db.run("pragma journal_mode = wal; create table t (n); insert into t values (1), (2)"); process.kill(process.pid, 9);`,
  });
  repo.exec([process.execPath, "../crash.js"]);
  expect(repo.exists("live.db-wal")).toBe(true);
  repo.turn("Work", script);
  expect(repo.json("undo", ...flags).complete).toBe(true);
  using db = new Database(`${repo.root}/live.db`);
  expect(db.query("select n from t").values()).toEqual([[1], [2]]);
});

test("timeline, show and diff name the files, and nothing shows or stores their content", () => {
  using repo = guardedProject({ "uploads/passport.png": "scan\n" });
  repo.turn("Tidy up", "rm uploads/passport*; echo MORE=1 >> .env; : > dev.db");
  const changes = [
    { path: ".env", status: "modified" },
    { path: "dev.db", status: "emptied" },
    { path: "uploads/passport.png", status: "deleted" },
  ];
  expect([repo.json("timeline").turns[0], repo.json("show"), repo.json("diff")].map((it) => it.protected)).toEqual([
    changes,
    changes,
    changes,
  ]);
  expect(repo.run("diff")).toMatchObject({
    stdout: expect.stringMatching(/^ modified +\.env +protected\n emptied +dev\.db/),
    stderr: "",
  });
  expect(repo.run("timeline").stdout).toContain("protected dev.db emptied");

  const commands = [
    ["show", "--full"],
    ["diff"],
    ["export"],
    ["undo", "--ignored", "--dry-run"],
    ["undo", "--ignored"],
    ["recover"],
  ];
  expect(
    commands
      .flatMap((args) => [repo.run(...args), repo.run("--json", ...args)])
      .map((it) => it.stdout)
      .join(""),
  ).not.toContain(PHRASE);
  expect(repo.git("cat-file", "--batch-all-objects", "--batch")).not.toMatch(
    new RegExp(`${PHRASE}|passport\\.png|scan\\n`),
  );
  expect(repo.sh(findOpenToOthers(".git/mendcode-local/protected"))).toBe("");
});

test("the user is warned once, at the call that deletes or empties a file", () => {
  using repo = guardedProject();
  const agent = new HookSession(repo);
  const after = (command: string) => {
    const fields = { tool_name: "Bash", tool_input: { command }, tool_use_id: crypto.randomUUID() };
    agent.send("PreToolUse", fields);
    repo.sh(command);
    return JSON.parse(agent.send("PostToolUse", fields).stdout || "{}").systemMessage;
  };
  agent.prompt("Tidy up");
  expect(after("echo x > run.log; rm -r dist")).toBeUndefined();
  expect(after("rm run.log")).toBeUndefined();
  expect(after("rm .env")).toBe("This turn deleted .env, which git does not have. `mendcode undo` brings that back.");
  expect(after(": > dev.db")).toMatch(/^This turn emptied dev\.db, .* `mendcode undo --ignored`/);
  expect(agent.send("Stop").stdout).toBe("");
  expect(repo.run("run", "--", "rm", "uploads/a.png").stderr).toContain("warning: This turn deleted uploads/a.png");
});

test("a turn that ran while the repository was locked is undone too, without a claim that the copies are exact", async () => {
  using repo = guardedProject();
  const agent = new HookSession(repo);
  repo.turn("Look", "true");
  using lock = holdLock(repo);
  const session = repo.json("status").session;
  agent.prompt("Tidy up");
  agent.shell("rm .env; : > dev.db");
  agent.stop();
  await lock.release();

  const report = repo.json("undo");
  expect(report.session).not.toBe(session);
  expect(results(report)).toEqual({ ".env": "restored", "dev.db": "changed" });
  expect(report.notes.join()).toContain("The repository was locked during the turn");
});

test.each([
  ["emptied", ": > dev.db"],
  ["deleted and made again", "rm dev.db"],
])("undo --ignored stays with the last undo when a program has written to the file that was %s", (_, command) => {
  using repo = guardedProject();
  repo.turn("Feature", "echo two > app.js");
  repo.turn("Break it", command);
  repo.write({ "dev.db": "by the app\n" });
  expect(repo.json("undo").notes.join()).toContain("`mendcode undo 2 --ignored");
  expect(refusedUnchanged(repo, "undo", "--ignored").message).toContain("dev.db is no longer as turn 2 left it");
  expect(repo.json("undo", "--ignored", "--force").turns).toEqual([2]);
  expect([repo.read("dev.db"), repo.read("app.js")]).toEqual(["rows\n", "two\n"]);
  repo.write({ "dev.db": "by the app again\n" });
  expect(repo.json("undo", "--ignored").turns).toEqual([1]);
});

test("a database that a program has open is not overwritten", () => {
  using repo = guardedProject({ "dev.db": "" });
  const app = new Database(`${repo.root}/dev.db`);
  app.run("PRAGMA journal_mode = WAL; CREATE TABLE t (a); INSERT INTO t VALUES (1)");
  repo.json("turn", "begin", "-m", "Delete the rows");
  app.run("DELETE FROM t");
  repo.json("turn", "end");
  expect(repo.refusal("undo", "--ignored").message).toContain("A program seems to have dev.db open");
  app.close();
  repo.json("undo", "--ignored", "--force");
  using reopened = new Database(`${repo.root}/dev.db`);
  expect(reopened.query("SELECT a FROM t").values()).toEqual([[1]]);
});
