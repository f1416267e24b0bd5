import { expect, test } from "bun:test";
import { START_SLACK_MS } from "../../../core/record/calls";
import { HookSession } from "../../support/agents/hooks";
import { sandbox } from "../../support/sandbox";

function prompted() {
  const repo = sandbox({ "a.txt": "a\n", "notes.txt": "precious\n" });
  const agent = new HookSession(repo);
  agent.prompt("Work");
  return Object.assign(repo, { agent });
}

/** Lets the clock that dates files pass a tick on either side of an approval, and returns its time. */
function approve(): number {
  Bun.sleepSync(40);
  const at = Date.now();
  Bun.sleepSync(40);
  return at;
}

/** Ends a call as if it had started at `approvedAt`, with a hook that came as late as the slack allows. */
function endApproved(repo, end, approvedAt: number): void {
  repo.env.MENDCODE_TEST_TIME = String(approvedAt + START_SLACK_MS + 500);
  end("", { duration_ms: 500 });
  repo.env.MENDCODE_TEST_TIME = undefined;
}

test("calls that overlap are all undone, in whatever order they end", () => {
  using repo = prompted();
  const before = repo.state();
  const shell = repo.agent.startCall("Bash", {});
  const writes = ["b", "c"].map((name) => repo.agent.startCall("Write", { file_path: `${repo.root}/${name}` }));
  repo.write({ "notes.txt": null, b: "b\n", c: "c\n" });
  for (const end of [...writes.reverse(), shell]) end();
  repo.agent.stop();
  expect(repo.json("undo")).toMatchObject({ complete: true, files: { skipped: [] } });
  expect(repo.state()).toEqual(before);
});

test("edits during the wait for a call stay, and what the approved call does goes", () => {
  using repo = prompted();
  const end = repo.agent.startCall("Bash", {});
  repo.write({ "a.txt": "mine\n", "mine.txt": "mine\n" });
  const approvedAt = approve();
  repo.write({ "made.txt": "made\n" });
  endApproved(repo, end, approvedAt);
  repo.agent.stop();
  expect(repo.json("undo")).toMatchObject({ complete: true, files: { removed: ["made.txt"], restored: [] } });
});

test("a denied call claims nothing, even in the steps of the calls after it", () => {
  using repo = prompted();
  repo.agent.startCall("Bash", {});
  repo.write({ "mine.txt": "mine\n" });
  repo.agent.write({ "made.txt": "made\n" });
  repo.write({ "a.txt": "mine\n" });
  repo.agent.stop();
  expect(repo.json("undo")).toMatchObject({ complete: true, files: { removed: ["made.txt"], restored: [] } });
});

test("another session's call that was only waiting casts no doubt, once that is known", () => {
  using repo = prompted();
  const other = new HookSession(repo);
  const session = other.prompt("Other work");
  const end = repo.agent.startCall("Bash", {});
  other.shell("echo other > other.txt");
  endApproved(repo, end, approve());
  other.stop();
  repo.agent.stop();
  expect(repo.json("undo", "-s", session)).toMatchObject({ complete: true, files: { removed: ["other.txt"] } });
});

test("what changes beside a background command is left and named, until --force", () => {
  using repo = prompted();
  const end = repo.agent.startCall("Bash", {});
  repo.write({ "started.txt": "started\n" });
  approve();
  end("", { tool_response: { backgroundTaskId: "b1" } });
  repo.write({ "whose.txt": "?\n" });
  repo.agent.stop();
  expect(repo.run("undo", "--dry-run").stdout).toStartWith("Would only partly undo turn 1");
  expect(repo.json("undo")).toMatchObject({
    complete: false,
    files: { removed: ["started.txt"], skipped: [{ path: "whose.txt", reason: "background" }] },
  });
  repo.json("redo");
  expect(repo.json("undo", "--force").files.removed).toEqual(["started.txt", "whose.txt"]);
});

const RUNNING = { background_tasks: [{ id: "b1", type: "shell", status: "running" }] };
const OVER = { background_tasks: [] };

function leftInBackground(atStop: object) {
  const repo = prompted();
  repo.agent.startCall("Bash", {})("", { tool_response: { backgroundTaskId: "b1" } });
  repo.agent.stop("Started.", atStop);
  return repo;
}

test.each([
  ["still runs", RUNNING, false],
  ["is not mentioned", {}, false],
  ["is over", OVER, true],
])("undo of a turn whose background command %s at its end", (_, atStop, complete) => {
  using repo = leftInBackground(atStop);
  const report = repo.json("undo");
  expect(report.complete).toBe(complete);
  expect(report.notes.join().includes("left a command running")).toBe(!complete);
});

test.each([
  ["it is over", OVER, true],
  ["another still runs", RUNNING, false],
])("what changes between the reply and a background command's notice is named: %s", (_, atStop, complete) => {
  using repo = leftInBackground(RUNNING);
  repo.write({ "late.txt": "late\n" });
  repo.agent.send("UserPromptSubmit", { prompt: "<task-notification>\n</task-notification>" });
  repo.agent.stop("Done.", atStop);
  expect(repo.json("undo", "--dry-run")).toMatchObject({
    complete: false,
    files: { removed: [], skipped: [{ path: "late.txt", reason: "background" }] },
  });
  expect(repo.json("undo", "--force")).toMatchObject({ complete, files: { removed: ["late.txt"] } });
});

test("a call whose end comes after the turn's keeps its work, and does not take the user's later file", () => {
  using repo = prompted();
  const end = repo.agent.startCall("Bash", {});
  repo.write({ "made.txt": "made\n" });
  repo.agent.stop();
  repo.write({ "mine.txt": "mine\n" });
  end();
  expect(repo.json("undo")).toMatchObject({ complete: false, files: { removed: ["made.txt"] } });
  expect(repo.read("mine.txt")).toBe("mine\n");
});

test("a file that a tool wrote outside the worktree is named, and the undo is not called complete", () => {
  using repo = prompted();
  const outside = `${repo.base}/api.txt`;
  repo.agent.startCall("Write", { file_path: outside })();
  repo.agent.stop();
  const { stdout } = repo.run("undo");
  expect(stdout).toStartWith("Only partly undid turn 1");
  expect(stdout).toContain(`${outside}  outside the worktree`);
});

test("an ignored file counts against an undo only if the turn may have made it", () => {
  using repo = sandbox({ ".gitignore": "*.log\n" });
  const agent = new HookSession(repo);
  agent.prompt("Write");
  repo.write({ "mine.log": "mine\n" });
  agent.shell("echo made > made.txt");
  agent.stop();
  expect(repo.json("undo").complete).toBe(true);
  repo.turn("Log", "echo log > turn.log");
  expect(repo.json("undo")).toMatchObject({ complete: false, files: { skipped: [{ path: "turn.log" }] } });
});
