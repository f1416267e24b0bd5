/** The macOS branches, built for Linux, on a stand-in for Apple's library. */
import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { bindMacProcesses } from "../../git/platform/macos-processes";
import { unseenProcesses } from "../../git/platform/portable";
import { ChatServer, call } from "../support/agents/engine";
import { Sandbox, sandbox } from "../support/sandbox";
import { lacks } from "../support/system/tools";
import { isRunning } from "./core/project";
import { expectToPass, PROJECT } from "./core-suite";

describe.skipIf(process.platform !== "linux" || lacks("cc"))("as on macOS", () => {
  let site: Sandbox;
  const binary = () => `${site.root}/mendcode`;
  const library = () => `${site.root}/libSystem.B.dylib`;

  beforeAll(() => {
    site = new Sandbox();
    site.ok(["cc", "-shared", "-fPIC", "-o", library(), `${import.meta.dir}/libsystem.c`]);
    const flags = ["--compile", "--splitting", "--format=esm", '--define=process.platform="darwin"'];
    const entries = ["cli/main.ts", "git/snapshot/thread-entry.ts"];
    site.ok([process.execPath, "build", ...flags, ...entries, "--outfile", binary()], { cwd: PROJECT });
  });
  afterAll(() => site[Symbol.dispose]());

  function onMac(env = {}) {
    const repo = sandbox({ a: "one\n" });
    Object.assign(repo.env, { LD_LIBRARY_PATH: site.root, ...env });
    return repo;
  }

  test("the core suite passes", async () => {
    const env = { PATH: process.env.PATH, MENDCODE_BINARY: binary(), LD_LIBRARY_PATH: site.root };
    const files = ["files", "processes", "with-git"].map((name) => `${import.meta.dir}/core/${name}.test.ts`);
    const argv = [process.execPath, "test", "--timeout", "60000", ...files];
    await expectToPass(Bun.spawn(argv, { env, stdio: ["ignore", "pipe", "pipe"] }), 2);
  }, 600_000);

  test("a process's start is stored as `ps` prints it", () => {
    const child = Bun.spawn(["sleep", "100"]);
    try {
      const printed = (pid) =>
        site
          .ok(["ps", "-o", "lstart=", "-p", String(pid)])
          .trim()
          .split(/\s+/)
          .join(" ");
      const { inspect } = bindMacProcesses([library()]);
      expect(inspect(child.pid)).toMatchObject({
        parent: process.pid,
        started: printed(child.pid),
        argv: ["sleep", "100"],
      });
      expect(inspect(1).started).toBe(printed(1));
    } finally {
      child.kill();
    }
    expect(bindMacProcesses(["no-such-library"])).toBe(unseenProcesses);
  });

  test("a turn and an undo flush the drive", () => {
    using repo = onMac({ STAND_IN_LOG: "../flushes" });
    for (const args of [["run", "--", "sh", "-c", "echo two > a"], ["undo"]]) {
      repo.write({ "../flushes": "" });
      repo.ok([binary(), ...args]);
      expect(repo.read("../flushes")).toContain("F_FULLFSYNC");
    }
  });

  test("where the process table is refused, hooks record, and a running turn is still busy", () => {
    using repo = onMac({ STAND_IN_REFUSES: "1" });
    const hook = (hook_event_name, more = {}) => {
      const stdin = JSON.stringify({ hook_event_name, session_id: "one", cwd: repo.root, ...more });
      repo.ok([binary(), "hook", "claude"], { stdin });
    };
    const call = { tool_name: "Write", tool_use_id: "1", tool_input: { file_path: `${repo.root}/a` } };
    hook("UserPromptSubmit", { prompt: "Edit" });
    repo.write({ a: "two\n" });
    hook("PostToolUse", call);
    // Asked from outside the sandbox.
    const early = repo.exec([binary(), "undo", "--json"], { env: { STAND_IN_REFUSES: undefined } });
    expect(JSON.parse(early.stdout).error.code).toBe("busy");
    hook("Stop");
    repo.ok([binary(), "undo"]);
    expect([repo.read("a"), JSON.parse(repo.ok([binary(), "status", "--json"])).faults]).toEqual(["one\n", []]);
  });

  test("a cancel ends an orphan whose variables are hidden, by its group", async () => {
    using repo = onMac();
    using model = new ChatServer();
    model.configure(repo);
    const command = `setsid sh -c '(sleep 100 & echo $! > ../pid); touch ../ready; exec tail -f /dev/null'`;
    model.script("Hang", call("shell", { command: `${command} & wait` }));
    const options = { cwd: repo.root, env: repo.env, stdio: ["ignore", "ignore", "ignore"] };
    const sending = Bun.spawn([binary(), "send", "Hang", "--agent", "builtin", "--allow", "command"], options);
    while (!repo.exists("../ready")) await Bun.sleep(20);
    const orphan = Number(repo.read("../pid"));
    await Bun.spawn([binary(), "cancel"], options).exited;
    await sending.exited;
    const survives = isRunning(orphan);
    if (survives) process.kill(orphan);
    expect(survives).toBe(false);
  });
});
