import { expect, test } from "bun:test";
import { HookSession } from "../../support/agents/hooks";
import { sandbox } from "../../support/sandbox";
import { countTo, lines, liveNumbers, refusedUnchanged } from "../../support/scenarios/history";

test("undo reports the files and gives back the whole prompt", () => {
  using repo = sandbox({ "greet.ts": "hello\n" });
  const prompt = "Shout the greeting\nand add notes";
  repo.turn(prompt, { "greet.ts": "HELLO\n", "notes.md": "a\nb\n" });
  expect(repo.run("undo")).toEqual({
    exitCode: 0,
    stdout: [
      "Undid turn 1: Shout the greeting and add notes",
      "  restored  greet.ts  +1 -1",
      "  removed   notes.md  +0 -2",
      "The prompt was:",
      "  Shout the greeting",
      "  and add notes\n",
    ].join("\n"),
    stderr: "hint: Run `mendcode redo` to bring it back.\n",
  });
  const { turnIds } = repo.json("redo");
  expect(turnIds).toEqual([repo.json("show").turnId]);
  expect(repo.json("undo")).toMatchObject({
    turnIds,
    prompt,
    canRedo: true,
    files: { restored: ["greet.ts"], removed: ["notes.md"], skipped: [] },
    changes: [
      { path: "greet.ts", additions: 1, deletions: 1 },
      { path: "notes.md", additions: 0, deletions: 2 },
    ],
    notes: [],
  });
});

test("undo takes the named turn and all after it, however they ended, and repeating it walks back", () => {
  using repo = sandbox({ "n.txt": "0\n" });
  const session = countTo(repo, 3);
  expect(repo.run("run", "--", "sh", "-c", "echo 4 > n.txt; exit 3").exitCode).toBe(3);
  const second = repo.json("show", "2").commit;
  expect(repo.json("undo", "3")).toMatchObject({ turns: [3, 4], prompt: "Turn 3" });
  expect(repo.git("rev-parse", `mendcode/sessions/${session}`)).toBe(second);
  expect(repo.refusal("undo", "4").code).toBe("nothing_to_undo");
  for (const turn of [2, 1]) {
    expect(repo.json("undo").turns).toEqual([turn]);
    expect(repo.read("n.txt")).toBe(`${turn - 1}\n`);
  }
  expect(repo.refusal("undo").code).toBe("nothing_to_undo");
  expect(repo.turn("Again", "true").turn).toBe(5);
});

test("a change that has no lines is still described", () => {
  using repo = sandbox({ run: "x\n" });
  repo.sh("chmod 644 run");
  repo.turn("Permissions", "chmod 755 run");
  repo.turn("A folder", "mkdir empty");
  expect(repo.run("undo").stdout).toEndWith("note: Only folders change: empty.\n");
  expect(repo.run("undo").stdout).toEndWith("  restored  run  mode 755 → 644\n");
});

test("a refusal names up to five files", () => {
  using repo = sandbox();
  repo.turn("Work", "for n in a b c d e f g h; do echo turn > $n; done");
  repo.sh("for n in a b c d e f g; do echo mine > $n; done");
  expect(refusedUnchanged(repo, "undo").message).toStartWith("a, b, c, d, e and 2 more are no longer as turn 1 left");
});

test("a running turn makes the session busy, until it is interrupted", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  const agent = new HookSession(repo);
  agent.prompt("First");
  agent.stop();
  agent.prompt("Second");
  agent.write({ "a.txt": "turn\n" });
  for (const command of [["undo"], ["redo"], ["revert", "1"], ["fork"]])
    expect(refusedUnchanged(repo, ...command).code).toBe("busy");
  expect(repo.run("timeline").stdout).toMatch(/2 .* running +Second\n$/);
  agent.interrupt();
  expect(repo.json("undo").turns).toEqual([2]);
  expect(repo.read("a.txt")).toBe("a\n");
});

test("a turn whose process has died is closed, and can be undone", async () => {
  using repo = sandbox({ "a.txt": "a\n" });
  const tool = Bun.spawn(["cat"], { stdin: "pipe" });
  repo.json("turn", "begin", "-m", "Work", "--pid", String(tool.pid));
  repo.write({ "a.txt": "turn\n" });
  expect(repo.refusal("undo").code).toBe("busy");
  tool.kill();
  await tool.exited;
  expect(repo.refusal("undo").message).toContain("who changed a.txt");
  repo.json("undo", "--force");
  expect([repo.read("a.txt"), repo.json("show", "1").outcome]).toEqual(["a\n", "interrupted"]);
});

test("undo.conflicts: merge makes merging the default", () => {
  using repo = sandbox({ "f.txt": lines(), ".mendcode.yaml": "undo:\n  conflicts: merge\n" });
  repo.turn("Edit", { "f.txt": lines({ 5: "turn" }) });
  repo.write({ "f.txt": lines({ 5: "turn", 40: "mine" }) });
  repo.json("undo");
  expect(repo.read("f.txt")).toBe(lines({ 40: "mine" }));
});

test("a turn that broke the config can be undone", () => {
  using repo = sandbox({ ".mendcode.yaml": "snapshot: true\n" });
  repo.turn("Break it", "echo 'snapshot: [' > .mendcode.yaml");
  repo.json("undo");
  expect(repo.read(".mendcode.yaml")).toBe("snapshot: true\n");
});

test("--dry-run shows the diff and changes nothing", () => {
  using repo = sandbox({ "n.txt": "0\n" });
  countTo(repo, 1);
  const refs = repo.git("for-each-ref");
  const { stdout } = repo.run("undo", "--dry-run");
  expect(stdout).toStartWith("Would undo turn 1: Turn 1\n  restore  n.txt  +1 -1\n");
  expect(stdout).toEndWith("@@ -1,1 +1,1 @@\n-1\n+0\n");
  expect(repo.json("undo", "--dry-run").patch).toEndWith("-1\n+0\n");
  expect([repo.read("n.txt"), repo.git("for-each-ref")]).toEqual(["1\n", refs]);
});

test("--keep-files takes back the conversation only, and the files become edits", () => {
  using repo = sandbox({ "n.txt": "0\n" });
  const session = countTo(repo, 2);
  expect(repo.run("undo", "--keep-files").stdout).toBe(
    "Undid turn 2: Turn 2\nnote: The files were left as they are.\n",
  );
  expect([repo.read("n.txt"), liveNumbers(repo)]).toEqual(["2\n", [1]]);
  repo.write({ "n.txt": "mine\n" });
  expect(repo.json("redo").files.restored).toEqual([]);
  repo.json("undo", "--keep-files");
  repo.turn("Next", "echo x > x");
  const kinds = repo.git("log", "--format=%(trailers:key=Mendcode-Kind,valueonly)", `mendcode/sessions/${session}`);
  expect(kinds.split(/\s+/)).toEqual(["turn", "edits", "turn", "start"]);
  repo.json("undo");
  expect(repo.read("n.txt")).toBe("mine\n");
});
