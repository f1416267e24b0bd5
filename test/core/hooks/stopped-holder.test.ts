/** A real mendcode is stopped in the middle of its work, as by Ctrl-Z, and an agent's turn goes on meanwhile. */
import { expect, test } from "bun:test";
import { HookSession } from "../../support/agents/hooks";
import { BINARY, type Sandbox, sandbox } from "../../support/sandbox";
import { until } from "../../support/scenarios/recording";
import { lacksStrace } from "../../support/system/strace";

/** Runs mendcode until its first such system call on a path. Returns the function that lets it finish. */
async function stoppedAt(repo: Sandbox, call: string, path: string, args: string[], stdin?: string) {
  const trace = `${repo.base}/trace`;
  const tracing = [
    "strace",
    "-D",
    "-o",
    trace,
    "-P",
    `${repo.root}/${path}`,
    "-e",
    `inject=${call}:signal=STOP:when=1`,
  ];
  const child = Bun.spawn([...tracing, BINARY, ...args], {
    cwd: repo.root,
    env: repo.env,
    stderr: "ignore",
    stdin: Buffer.from(stdin ?? ""),
  });
  await until(() => repo.exists(trace) && repo.read(trace).includes("stopped by SIGSTOP"));
  return {
    end(signal: "SIGCONT" | "SIGKILL" = "SIGCONT") {
      child.kill(signal);
      return child.exited;
    },
    [Symbol.dispose]: () => child.kill("SIGKILL"),
  };
}

const FILES = { "a/file": "old\n", "m/file": "old\n", "z/file": "old\n", "work.txt": "work\n" };

test.skipIf(lacksStrace).each([
  ["goes on in the turn's call", "SIGCONT", true, "old\n"],
  ["goes on after the turn", "SIGCONT", false, "old\n"],
  ["is killed in the turn's call", "SIGKILL", true, "new\n"],
] as const)(
  "the writes of an undo that stopped half-way and %s are not the turn's",
  async (_, signal, isInCall, content) => {
    using repo = sandbox(FILES);
    repo.turn("Change three", "for folder in a m z; do echo new > $folder/file; done");
    const agent = new HookSession(repo);
    agent.prompt("Work");
    const endCall = agent.startCall("Bash", { command: "work" });
    using undo = await stoppedAt(repo, "write", "m/.mendcode-restore.tmp", ["undo", "-s", "Change three"]);
    expect([repo.read("a/file"), repo.read("z/file")]).toEqual(["old\n", "new\n"]);
    repo.write({ "work.txt": "first\n" });
    endCall();
    const endSecond = agent.startCall("Bash", { command: "more" });
    repo.write({ "more.txt": "more\n" });
    if (isInCall) await undo.end(signal);
    endSecond();
    agent.stop();
    if (!isInCall) await undo.end(signal);

    expect(repo.json("undo", "-s", "Work")).toMatchObject({
      complete: true,
      files: { restored: ["work.txt"], removed: ["more.txt"] },
    });
    expect(["a/file", "m/file", "z/file", "work.txt"].map((path) => repo.read(path))).toEqual([
      content,
      content,
      content,
      "work\n",
    ]);
    expect(repo.json("status").faults).toEqual([]);
  },
);

test.skipIf(lacksStrace)("a stopped hook does not claim what another session did while it slept", async () => {
  using repo = sandbox(FILES);
  const sleeper = new HookSession(repo);
  sleeper.prompt("Sleep");
  sleeper.startCall("Write", { file_path: `${repo.root}/a/file` });
  repo.write({ "a/file": "sleeper\n" });
  const payload = sleeper.payload("PostToolUse", {
    tool_name: "Write",
    tool_input: { file_path: `${repo.root}/a/file` },
    tool_use_id: "toolu_1",
  });
  using hook = await stoppedAt(repo, "openat", ".git/mendcode/clock", ["hook", "claude"], payload);
  const agent = new HookSession(repo);
  agent.prompt("Work");
  agent.shell("echo agent > work.txt");
  agent.stop();
  await hook.end();
  sleeper.stop();
  expect(repo.json("undo", "-s", "Sleep").files).toEqual({
    restored: ["a/file"],
    removed: [],
    skipped: [{ path: "work.txt", reason: "foreign" }],
  });
  expect(repo.json("undo", "-s", "Work")).toMatchObject({ complete: true, files: { restored: ["work.txt"] } });
});

test.skipIf(lacksStrace)("a turn survives a purge that deletes objects of its spooled snapshots", async () => {
  using repo = sandbox(FILES);
  repo.turn("Add", "mkdir notes; echo s3cret-text > notes/key; echo kept > notes/other");
  using purge = await stoppedAt(repo, "openat", ".git/mendcode/deleting", ["purge", "notes/key", "--yes"]);
  const agent = new HookSession(repo);
  agent.prompt("Clean up");
  agent.shell("rm -r notes");
  agent.stop();
  expect(await purge.end()).toBe(0);
  expect(repo.json("undo", "-s", "Clean up").complete).toBe(true);
  expect([repo.read("notes/key"), repo.read("notes/other"), repo.fsck()]).toEqual(["s3cret-text\n", "kept\n", ""]);
});
