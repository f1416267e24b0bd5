import { expect, test } from "bun:test";
import { sandbox } from "../../support/sandbox";
import { guardedProject, results } from "../../support/scenarios/protected";

test.each([
  ["an ignored file", "x.local", "x.local", true],
  ["a credential file that is not ignored", "", "deploy/id_ed25519_work", true],
  ["a file deep in an ignored folder", "data/", "data/a/b/c.csv", true],
  ["a folder called out inside it", "data/", "data/out/result.csv", true],
  ["an ignored file beside source in bin", "bin/mine", "bin/mine", true],
  ["a credential file in a folder that only looks built", "build/*\n!.gitkeep", "build/.env", true],
  ["dependencies", "node_modules/", "web/node_modules/a/index.js", false],
  ["dependencies inside a protected folder", "data/", "data/node_modules/a.js", false],
  ["a build's output", "target", "target/debug/app", false],
  ["output beside a .gitkeep", "build/*\n!.gitkeep", "build/app.js", false],
  ["a folder that says it is a cache", "tagged/", "tagged/x", false],
  ["a Python environment", "py/", "py/lib/x.py", false],
  ["compiled code", "*.o", "src/main.o", false],
  ["a program among the uploads", "data/", "data/setup.exe", true],
  ["a log", "*.log", "dev.log", true],
  ["a process's id", "tmp/", "tmp/server.pid", false],
  ["an agent's state", ".claude/", ".claude/todos.json", false],
  ["a clone", "clones/", "clones/lib/a.txt", false],
])("%s: ignoring %j, %s is protected: %p", (_, ignore, path, isProtected) => {
  using repo = sandbox({ ".gitignore": `${ignore}\n`, "bin/run": "", "build/.gitkeep": "" });
  repo.write({ [path]: "mine\n", "tagged/CACHEDIR.TAG": "", "py/pyvenv.cfg": "" });
  if (path.startsWith("clones")) repo.git("init", "-q", "clones/lib");
  repo.turn("Delete", `rm ${path}`);
  repo.json("undo");
  expect(repo.exists(path)).toBe(isProtected);
});

test.each([
  ["protect:\n  include: [dist]", "dist/app.js", true],
  ["protect:\n  include: [node_modules/left-pad/index.js]", "node_modules/left-pad/index.js", true],
  ["protect:\n  exclude: ['*.png']", "uploads/a.png", false],
  ["snapshot:\n  exclude: [uploads/2026]", "uploads/2026/b.png", false],
  ["protect: false", ".env", false],
])("with %j, %s is protected: %p", (config, path, isProtected) => {
  using repo = guardedProject({ ".mendcode.yaml": `${config}\n` });
  repo.turn("Clean", "git clean -fdxq -e .mendcode.yaml");
  expect(repo.json("undo").complete).toBe(false);
  expect(repo.exists(path)).toBe(isProtected);
});

test("a deleted folder that held an excluded file is not reported as whole", () => {
  using repo = guardedProject({ ".mendcode.yaml": "protect:\n  exclude: [a.png]\n" });
  repo.turn("Delete", "rm -r uploads");
  expect(results(repo.json("undo"))).toEqual({ "uploads/2026/b.png": "restored", uploads: "excluded" });
});

test("init and status say what is protected and what is too large, and undo does too", () => {
  using repo = guardedProject({ ".mendcode.yaml": "protect:\n  fileSize: 1 KiB\n", "big.db": "x".repeat(2048) });
  for (const args of [["init", "--agent", "claude"], ["status"]]) {
    const { stdout } = repo.run(...args);
    expect(stdout).toMatch(/Protected:? +4 ignored files, \d+ B: \.env, dev\.db, uploads\n/);
    expect(stdout).toMatch(/Too large:? +big\.db \(2\.0 KiB\); raise protect\.fileSize\n/);
    expect(stdout).toMatch(/Left out:? +dist, node_modules, which can be rebuilt\n/);
  }
  expect(repo.run("run", "--", "sh", "-c", ": > big.db").stderr).toContain("mendcode has no copy of big.db.");
  expect(repo.json("undo", "--ignored")).toMatchObject({
    complete: false,
    protected: [{ path: "big.db", result: "too_large" }],
  });
});

test.each(["files: 8", "totalSize: 100"])(
  "past %s, a huge folder crowds out neither credentials nor small folders",
  (limit) => {
    const many = Array.from({ length: 30 }, (_, at) => [`a-data/${at}`, "0123456789"]);
    using repo = guardedProject({
      ...Object.fromEntries(many),
      "a-data/z.pem": "key",
      ".git/info/exclude": "a-data\n",
    });
    repo.write({ ".mendcode.yaml": `protect:\n  ${limit}\n` });
    repo.turn("Look", "true");
    expect(repo.run("status").stdout).toMatch(/Too many +a-data/);
    const { stderr } = repo.run("run", "--", "rm", "-r", "a-data", "uploads", ".env");
    expect(stderr).toMatch(/mendcode has no (whole )?copy of a-data/);
    const report = repo.json("undo");
    expect(report.complete).toBe(false);
    expect(Object.values(results(report))).toContain("over_limit");
    expect(report.files.restored).toEqual(expect.arrayContaining([".env", "a-data/z.pem", "uploads/2026/b.png"]));
  },
);

test("one scan copies no more than a snapshot may, and the next ones go on", () => {
  using repo = guardedProject({ ".mendcode.yaml": "limits:\n  snapshotSize: 3 KiB\n" });
  repo.write({ "a.db": "a".repeat(2000), "b.db": "b".repeat(2001) });
  // A file that has only just been written is read twice.
  Bun.sleepSync(50);
  repo.json("turn", "begin", "-m", "Look");
  expect(repo.json("status").protection.unprotected).toContainEqual({ path: "b.db", reason: "not_yet" });
  repo.json("turn", "end");
  expect(repo.json("status").protection.files).toBe(6);
  expect(repo.json("show").protected).toBeUndefined();
});

test("what changed while protection was off is no later turn's work", () => {
  using repo = guardedProject();
  repo.turn("Look", "true");
  repo.write({ ".mendcode.yaml": "protect: false\n" });
  repo.turn("Switch it on", "rm .env .mendcode.yaml");
  repo.turn("Look again", "true");
  expect(repo.json("undo")).toMatchObject({ complete: true, files: { restored: [] } });
});

test("undoing git clean brings the hooks back, and an agent's own change to them is no turn's", () => {
  using repo = guardedProject();
  repo.json("init", "--agent", "claude");
  const settings = ".claude/settings.local.json";
  repo.turn("Allow", `echo >> ${settings}`);
  expect(repo.json("show").protected).toBeUndefined();
  const hooks = repo.read(settings);
  repo.turn("Clean", "git clean -fdxq");
  expect(repo.json("diff").protected).toContainEqual({ path: "dist/", status: "deleted", unprotected: "rebuildable" });
  repo.json("undo");
  expect(repo.read(settings)).toBe(hooks);
  expect(repo.json("status").protection.examples).toEqual([".env", "dev.db", "uploads"]);
});

test("a log that grows is in no undo's way, and a large one has no copy", () => {
  using repo = guardedProject({ "dev.log": "one\n", "big.log": "x".repeat(1_100_000) });
  repo.turn("Empty", ": > .env; echo two >> dev.log; echo two >> big.log; echo one > new.log");
  repo.sh("echo three >> dev.log");
  expect(results(repo.json("undo", "--ignored"))).toEqual({ ".env": "restored" });
  expect(repo.run("run", "--", "rm", "dev.log", "big.log").stderr).not.toContain("warning");
  expect(results(repo.json("undo"))).toEqual({ "dev.log": "restored", "big.log": "large_log" });
});

test("a file that a turn ignores and changes is not new", () => {
  using repo = guardedProject({ "notes.txt": "mine\n", "other.txt": "kept\n" });
  repo.turn("Ignore", "echo '*.txt' >> .gitignore; echo theirs > notes.txt");
  expect(repo.json("show").protected).toEqual([{ path: "notes.txt", status: "modified" }]);
  repo.json("undo", "--ignored");
  expect([repo.read("notes.txt"), repo.read("other.txt")]).toEqual(["mine\n", "kept\n"]);
});

test("a turn that overwrites .gitignore gets a warning, and push holds back what was ignored", () => {
  using repo = guardedProject();
  repo.git("init", "-q", "--bare", "../remote.git");
  repo.turn("Look", "true");
  repo.json("push", "../remote.git", "--yes");
  const { stderr } = repo.run("run", "--", "sh", "-c", "printf 'node_modules\\ndist\\nuploads\\n' > .gitignore");
  expect(stderr).toContain("stopped git from ignoring dev.db");
  const { sessions } = JSON.parse(repo.run("--json", "push", "../remote.git", "--yes").stdout);
  expect(sessions[0]).toMatchObject({ status: "refused", findings: [{ kind: "ignored", path: "dev.db" }] });
});
