import { expect, test } from "bun:test";
import { join } from "node:path";
import { discover } from "../../../git/repository/discovery";
import { RepositoryLock } from "../../../git/repository/lock";
import { Repository } from "../../../git/repository/repository";
import { ChatServer, call } from "../../support/agents/engine";
import { BINARY } from "../../support/sandbox";
import { IS_WINDOWS, isRunning, type Project, project, until } from "./project";

/** Starts a grandchild that lives on, and writes its id beside the project. */
const LINGER = `const child = require("child_process").spawn(process.execPath, ["-e", "setInterval(() => {}, 1000)"]);
  fs.writeFileSync(at("../pid.new"), String(child.pid)); fs.renameSync(at("../pid.new"), at("../pid"));
  setInterval(() => {}, 1000);`;

async function lingerer(repo: Project): Promise<number> {
  await until(() => repo.exists("../pid"));
  return Number(repo.read("../pid"));
}

test("the lock keeps writers apart", async () => {
  using repo = await project();
  const { session } = repo.runTurn("Start", "");
  const tags = ["a", "b", "c", "d", "e", "f"];
  await Promise.all(tags.map((tag) => repo.finish([BINARY, "session", "tag", tag])));
  expect(
    repo
      .json("sessions")
      .sessions.find(({ id }) => id === session)
      .tags.sort(),
  ).toEqual(tags);
});

test("hooks that come while the lock is held are recorded afterwards", async () => {
  using repo = await project();
  repo.turn("Start", { "a.txt": "two\n" });
  const hook = (hook_event_name: string, fields = {}) => {
    const stdin = JSON.stringify({ hook_event_name, session_id: "one", cwd: join(repo.root), ...fields });
    repo.ok([BINARY, "hook", "claude"], { stdin });
  };
  {
    using _lock = new RepositoryLock(new Repository(discover(repo.root, repo.env), repo.env));
    hook("UserPromptSubmit", { prompt: "Edit" });
    repo.write({ "a.txt": "three\n" });
    hook("PostToolUse", { tool_name: "Write", tool_use_id: "1", tool_input: { file_path: join(repo.root, "a.txt") } });
    hook("Stop");
    expect(repo.exists(".git/mendcode-local/spool/3.json")).toBe(true);
  }
  repo.json("undo");
  expect([repo.read("a.txt"), repo.json("status").faults]).toEqual(["two\n", []]);
});

test("a turn is busy while its process lives, and can be undone once that is killed", async () => {
  using repo = await project();
  const script = repo.script(`fs.writeFileSync(at("a.txt"), "two\\n"); fs.writeFileSync(at("../started"), "");
    setInterval(() => fs.existsSync(at("../end")) && process.exit(), 50);`);
  const { child } = repo.start([BINARY, "run", "-m", "Hang", "--", ...script]);
  await until(() => repo.exists("../started"));
  expect(repo.refusal("undo").code).toBe("busy");
  child.kill("SIGKILL");
  await child.exited;
  repo.write({ "../end": "" });
  repo.json("undo", "--force");
  expect(repo.read("a.txt")).toBe("one\n");
});

test("bisect runs the user's command in a shell, and a command that times out leaves no process", async () => {
  using repo = await project({ "n.txt": "0" });
  for (const number of [1, 2, 3]) repo.runTurn(`Count to ${number}`, `fs.writeFileSync(at("n.txt"), "${number}");`);
  const check = repo.line(`process.exit(fs.readFileSync(at("n.txt"), "utf8") < 2 ? 0 : 1)`);
  const { stdout, exitCode } = repo.run("bisect", "--exec", `echo checking && ${check}`);
  expect([exitCode, stdout]).toEqual([1, expect.stringMatching(/Count to 2/)]);

  const hang = repo.line(LINGER.replaceAll('at("../', `(${JSON.stringify(repo.base)} + "/`));
  const replayed = repo.start([BINARY, "replay", "--exec", hang, "--timeout", "6", "--fail-fast"]);
  const pid = await lingerer(repo);
  expect((await replayed.ended).exitCode).toBe(1);
  await until(() => !isRunning(pid));
});

test("the engine writes, runs commands and stays inside the worktree", async () => {
  using repo = await project({ "a.txt": "one\n", ".gitignore": ".env\n" });
  using model = new ChatServer();
  model.configure(repo);
  repo.write({ ".env": "KEY=hidden\n" });
  const outside = ["../out.txt", `${repo.base}/out.txt`];
  const onWindows = ["..\\out.txt", "d\\..\\..\\out.txt", "Z:\\out.txt", "a.txt:stream", "nul", "aux.c", ".git.\\x"];
  const refused = IS_WINDOWS ? [...outside, ...onWindows] : outside;
  model.script(
    "Work",
    [
      ...call("write", { path: "d/made.txt", content: "made\n" }),
      ...call("shell", {
        command: `${repo.line('fs.writeFileSync(at("a.txt"), "two\\n"); console.error("said so")')}`,
      }),
      ...call("read", { path: IS_WINDOWS ? ".ENV." : ".env" }),
    ],
    ...refused.map((path) => call("write", { path, content: "no\n" })),
  );
  await repo.send("Work", "--agent", "builtin", "--allow", "write,command");
  expect(repo.texts()).toEqual({
    "a.txt": "two\n",
    "d/made.txt": "made\n",
    ".env": "KEY=hidden\n",
    ".gitignore": ".env\n",
  });
  expect(repo.exists("../out.txt")).toBe(false);
  const history = model.lastHistory.filter((line) => line.startsWith("result: "));
  expect(history.join("\n")).toContain("said so");
  expect(history.join("\n")).not.toContain("hidden");
  expect(history.slice(-refused.length).filter((line) => !/outside the worktree|cannot be used/.test(line))).toEqual(
    [],
  );
  repo.json("undo");
  expect(repo.read("a.txt")).toBe("one\n");
});

test.each(["cancel", "crash"])("after a %s, the engine's command leaves no process", async (ending) => {
  using repo = await project();
  using model = new ChatServer();
  model.configure(repo);
  model.script("Hang", call("shell", { command: repo.line(LINGER) }));
  const { child } = repo.start([BINARY, "send", "Hang", "--agent", "builtin", "--allow", "command"]);
  const pid = await lingerer(repo);
  if (ending === "cancel") await repo.finish([BINARY, "cancel"]);
  else child.kill("SIGKILL");
  await child.exited;
  await until(() => !isRunning(pid));
  await repo.start([BINARY, "wait"]).ended;
  expect(repo.json("timeline").turns.map(({ outcome }) => outcome)).toEqual([
    ending === "cancel" ? "cancelled" : "interrupted",
  ]);
});

test.skipIf(!IS_WINDOWS)("cancelling `run` ends what its command has started", async () => {
  using repo = await project();
  const { ended } = repo.start([BINARY, "run", "--", "cmd", "/c", ...repo.script(LINGER)]);
  const pid = await lingerer(repo);
  await repo.finish([BINARY, "cancel"]);
  await ended;
  await until(() => !isRunning(pid));
  expect(repo.json("timeline").turns).toHaveLength(1);
});

test.skipIf(!IS_WINDOWS)("`run -- cmd /c` passes a line on with its quotes", async () => {
  using repo = await project();
  repo.json("run", "--", "cmd", "/c", 'echo made> "with space.txt"');
  expect(repo.read("with space.txt")).toBe("made\r\n");
});

test("the editor is started on a file", async () => {
  using repo = await project();
  repo.runTurn("Edit", `fs.writeFileSync(at("a.txt"), "two\\n");`);
  repo.env.EDITOR = repo.line('fs.writeFileSync(process.argv[2], "Edited by hand\\n")');
  expect(repo.ok([BINARY, "export", "--format", "markdown", "--edit"])).toBe("Edited by hand\n");
});
