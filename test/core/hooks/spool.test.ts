import { expect, test } from "bun:test";
import { readdirSync, statSync } from "node:fs";
import { basename, resolve } from "node:path";
import { newestEntry } from "../../../core/store/spool";
import { HookSession } from "../../support/agents/hooks";
import { BINARY, type Sandbox, sandbox } from "../../support/sandbox";
import { holdLock, repositoryOf } from "../../support/scenarios/held-lock";
import { gate, until } from "../../support/scenarios/recording";
import { lacksStrace, spawn, strace } from "../../support/system/strace";
import { lacks } from "../../support/system/tools";
import { asUser, lacksOtherUsers } from "../../support/system/users";

function withOneTurn(repo: Sandbox) {
  const agent = new HookSession(repo);
  const session = agent.prompt("One");
  agent.write({ "a.txt": "one\n" });
  agent.stop();
  return { agent, session };
}

const contextOf = (agent: HookSession) => agent.answer.hookSpecificOutput?.additionalContext;

/** The holder takes the lock and then stops itself. */
async function expectHolderNamed(argv: string[]) {
  using repo = sandbox({ "a.txt": "a\n" });
  const { agent } = withOneTurn(repo);
  const command = `${basename(argv[0])} ${argv[1]}`;
  const holder = Bun.spawn(argv, { cwd: repo.root, env: repo.env });
  try {
    await until(() => repo.json("status").lock?.holder?.stopped);
    agent.prompt("Two");
    agent.shell("echo two > a.txt");
    agent.stop();
    const name = `${command} (process ${holder.pid}, stopped)`;
    expect(repo.json("status").lock).toEqual({
      holder: { pid: holder.pid, command, stopped: true },
      spooled: 4,
    });
    expect(repo.run("status").stdout).toContain(`by ${name}; 4 hook events will be recorded`);
    for (const reader of ["timeline", "show", "diff", "sessions", "tree"])
      expect({ reader, ...repo.run(reader) }).toMatchObject({ reader, exitCode: 0 });
    expect(repo.refusal("doctor")).toMatchObject({ code: "busy", message: `The repository is locked by ${name}.` });

    const undo = Bun.spawn([BINARY, "undo"], { cwd: repo.root, env: repo.env, stderr: "pipe" });
    const { value } = await undo.stderr.getReader().read();
    expect(Buffer.from(value).toString()).toBe(`Waiting for ${name}, which has locked the repository.\n`);
    holder.kill("SIGCONT");
    expect(await undo.stdout.text()).toStartWith("Undid turn 2: Two");
    expect(repo.read("a.txt")).toBe("one\n");
    expect(repo.json("status")).not.toHaveProperty("lock");
  } finally {
    holder.kill("SIGKILL");
  }
}

test("status names a stopped holder, reading commands answer, and a writer says for whom it waits", () => {
  const program = `const { platform } = require("${resolve(import.meta.dir, "../../../git/platform/current")}");
    platform.bindFileLock()(fs.openSync(".git/mendcode/lock")); process.kill(process.pid, "SIGSTOP");`;
  return expectHolderNamed([process.execPath, "-e", program]);
});

test.skipIf(lacks("flock"))("so it is for a shell that holds a lock which its child took", () =>
  expectHolderNamed(["sh", "-c", "exec 9<.git/mendcode/lock; flock 9; kill -STOP $$"]),
);

test("a spooled prompt is its owner's alone, and its secret is nowhere once it is recorded", async () => {
  using repo = sandbox({ "a.txt": "a\n" });
  using lock = holdLock(repo);
  new HookSession(repo).prompt("Use password=hunter2hunter2");
  expect([lock.spool, `${lock.spool}/1.json`].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);
  await lock.release();
  expect(repo.json("status").running.preview).toBe("Use password=‹secret:1›");
  expect(repo.exec(["grep", "-rl", "hunter2", ".git"]).stdout).toBe("");
});

test("`mend undo` at the prompt says that nothing was undone, and is not carried out later", async () => {
  using repo = sandbox({ "a.txt": "a\n" });
  const { agent } = withOneTurn(repo);
  using lock = holdLock(repo);
  agent.prompt("mend undo");
  expect(JSON.stringify(agent.answer)).toMatch(new RegExp(`Nothing was undone\\. .* \\(process ${process.pid}\\)`));
  await lock.release();
  expect([repo.read("a.txt"), repo.json("status").turns]).toEqual(["one\n", 1]);
});

test("the model is told of an undo with a spooled prompt, and only once", async () => {
  using repo = sandbox({ "a.txt": "a\n" });
  const { agent } = withOneTurn(repo);
  repo.json("undo");
  using lock = holdLock(repo);
  const told = ["Two", "Three", "Four"];
  for (const [at, prompt] of told.entries()) {
    if (prompt === "Four") await lock.release();
    agent.prompt(prompt);
    told[at] = contextOf(agent);
    agent.stop();
  }
  expect(told).toEqual([expect.stringContaining("One"), undefined, undefined]);
});

test("a spooled prompt that mentions a thread says that none was attached, and opens none", async () => {
  using repo = sandbox({ "a.txt": "a\n" });
  const { session } = withOneTurn(repo);
  using lock = holdLock(repo);
  const agent = new HookSession(repo);
  agent.prompt(`See @thread:${session}`);
  expect(contextOf(agent)).toStartWith("mendcode attached no thread. Tell the user: The repository is locked by");
  await lock.release();
});

test("a read-only fork denies writes to a conversation that so far only the spool knows", async () => {
  using repo = sandbox({ "a.txt": "a\n" });
  withOneTurn(repo);
  repo.json("fork", "--read-only");
  using lock = holdLock(repo);
  const agent = new HookSession(repo);
  agent.prompt("A side question");
  const call = { tool_name: "Bash", tool_input: {}, tool_use_id: "t" };
  expect(agent.send("PreToolUse", call).stdout).toContain("read-only fork");
  await lock.release();
});

test("hooks that are spooled at the same time all count", async () => {
  using repo = sandbox({ "a.txt": "a\n" });
  const agent = new HookSession(repo);
  agent.prompt("Write many");
  using lock = holdLock(repo);
  const names = ["b", "c", "d", "e", "f"];
  await Promise.all(
    names.map(async (name) => {
      const call = { tool_name: "Write", tool_input: { file_path: `${repo.root}/${name}` }, tool_use_id: name };
      await spawn(repo, [BINARY, "hook", "claude"], { stdin: agent.payload("PreToolUse", call) });
      repo.write({ [name]: name });
      await spawn(repo, [BINARY, "hook", "claude"], { stdin: agent.payload("PostToolUse", call) });
    }),
  );
  agent.stop();
  expect(repo.json("status").lock.spooled).toBe(11);
  await lock.release();
  expect(repo.json("undo")).toMatchObject({ complete: true, files: { removed: names, skipped: [] } });
});

test("the end of `run` and `turn end` are spooled, so that later edits are not the turn's", async () => {
  using repo = sandbox({ "a.txt": "a\n" });
  const { command, reached, open } = gate(repo);
  const running = spawn(repo, [BINARY, "run", "--", "sh", "-c", `echo run > a.txt; ${command}`]);
  await reached();
  using first = holdLock(repo);
  open();
  expect(await running).toMatchObject({ exitCode: 0, stderr: expect.stringContaining("the repository is locked") });
  repo.write({ "mine.txt": "mine\n" });
  await first.release();

  repo.json("turn", "begin", "-m", "Two");
  repo.write({ "b.txt": "b\n" });
  using second = holdLock(repo);
  expect(repo.json("turn", "end").turn).toBe(2);
  repo.write({ "also-mine.txt": "mine\n" });
  await second.release();
  expect(repo.json("undo", "1")).toMatchObject({ complete: true, files: { restored: ["a.txt"], removed: ["b.txt"] } });
});

test("a turn is recorded as it ran, although its agent has gone before the lock is free", async () => {
  using repo = sandbox({ "a.txt": "a\n" });
  using lock = holdLock(repo);
  const agent = new HookSession(repo);
  agent.promptId = "p";
  const other = new HookSession(repo);
  other.promptId = "q";
  const call = { tool_name: "Bash", tool_input: {}, tool_use_id: "t" };
  const hook = (payload: string) => `echo '${payload}' | ${BINARY} hook claude --before-calls`;
  const lines = [
    hook(agent.payload("UserPromptSubmit", { prompt: "Work" })),
    hook(agent.payload("PreToolUse", call)),
    hook(other.payload("UserPromptSubmit", { prompt: "Look" })),
    "echo new > a.txt",
    hook(agent.payload("PostToolUse", call)),
    hook(agent.payload("Stop")),
  ];
  repo.ok(["sh"], { stdin: lines.join("\n") });
  await lock.release();
  expect(repo.json("undo", "-s", "Work")).toMatchObject({ complete: true, files: { restored: ["a.txt"] } });
});

test("the watcher of a permission question keeps the user's lines in a file that the call writes too", async () => {
  using repo = sandbox({ "a.txt": "1\n2\n3\n4\n5\n" });
  using lock = holdLock(repo);
  const agent = new HookSession(repo);
  agent.prompt("Work");
  const asker = Bun.spawn(["sh"], { cwd: repo.root, env: repo.env, stdin: "pipe" });
  try {
    const endCall = agent.startCall("Bash", { command: "work" });
    asker.stdin.write(`echo '${agent.payload("PermissionRequest")}' | ${BINARY} hook claude\n`);
    await until(() => readdirSync(`${repo.root}/.git/mendcode`).some((name) => name.startsWith("watcher-")));
    repo.write({ "a.txt": "mine\n2\n3\n4\n5\n" });
    await until(() => JSON.stringify(newestEntry(repositoryOf(repo)).event).includes("waitingAt"));
    repo.sh("echo agent >> a.txt");
    endCall();
    agent.stop();
  } finally {
    asker.kill("SIGKILL");
  }
  await lock.release();
  expect([repo.json("undo").complete, repo.read("a.txt")]).toEqual([true, "mine\n2\n3\n4\n5\n"]);
});

test("a plain folder's spool is recorded, although the turn has made the folder a repository", async () => {
  using repo = sandbox();
  repo.write({ ".git": null, "a.txt": "a\n" });
  const { agent } = withOneTurn(repo);
  using lock = holdLock(repo);
  agent.prompt("Two");
  agent.shell("git init -q; echo two > a.txt");
  agent.stop();
  await lock.release();
  expect(repo.json("status")).toMatchObject({ gitDir: `${repo.root}/.git`, turns: 2, faults: [] });
  repo.json("undo");
  expect(repo.read("a.txt")).toBe("one\n");
});

test.skipIf(lacksOtherUsers())("in a shared repository, two users' turns both wait for the lock", async () => {
  using repo = sandbox({ "a.txt": "a\n" });
  repo.sh(`cp ${BINARY} ../mendcode; git config core.sharedRepository all`);
  repo.turn("First", "true");
  repo.sh("chmod -R a+rwX ..");
  const users = [54321, 54322].map((id) => ({
    prompt: `From ${id}`,
    agent: new HookSession(repo),
    mendcode: [...asUser(id, 54321), `${repo.base}/mendcode`],
  }));
  {
    using _held = holdLock(repo);
    for (const { prompt, agent, mendcode } of users)
      for (const event of ["UserPromptSubmit", "Stop"])
        repo.ok([...mendcode, "hook", "claude"], { stdin: agent.payload(event, { prompt }) });
  }
  await until(() => !readdirSync(`${repo.root}/.git/mendcode-local`).some((name) => name.startsWith("spool")));
  const titles = repo.json("sessions").sessions.map(({ title }) => title);
  expect(titles.sort()).toEqual(["First", "From 54321", "From 54322"]);
});

test.skipIf(lacksStrace).each([
  ["its own turn, which it then loses too", (repo: Sandbox) => withOneTurn(repo).agent, true, ["One", "Spooled"]],
  ["its own turn", (repo: Sandbox) => withOneTurn(repo).agent, false, ["One"]],
  [
    "a turn that it was just told of",
    (repo: Sandbox) => {
      const { agent } = withOneTurn(repo);
      repo.turn("By another", { "a.txt": "other\n" });
      return agent;
    },
    false,
    ["By another"],
  ],
])("a model whose prompt came during the undo of %s is told later", async (_, prepare, undoesAgain, told) => {
  using repo = sandbox({ "a.txt": "a\n" });
  const agent = prepare(repo);
  const undo = Bun.spawn([...strace(repo, ["/^rename:signal=STOP:when=1"]), BINARY, "undo"], {
    cwd: repo.root,
    env: repo.env,
    stderr: "ignore",
  });
  try {
    await until(() => repo.json("status").lock?.holder?.stopped === true);
    agent.prompt("Spooled");
    agent.write({ "b.txt": "new\n" });
    agent.stop();
  } finally {
    undo.kill("SIGCONT");
  }
  expect(await undo.exited).toBe(0);
  await until(() => !repo.json("status").lock);
  if (undoesAgain) repo.json("undo");
  agent.prompt("Next");
  const named = [...contextOf(agent).matchAll(/Turn \d \("(.*)"\) was taken back/g)].map(([, prompt]) => prompt);
  expect([named, contextOf(agent).includes("outside this conversation")]).toEqual([told, false]);
});
