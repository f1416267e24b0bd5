import { expect, test } from "bun:test";
import { BINARY, Sandbox, sandbox } from "../../support/sandbox";
import { allObjects, fakeToken, gate, until } from "../../support/scenarios/recording";

const runOf = (script: string) => [BINARY, "run", "--", "sh", "-c", script];
const start = (repo: Sandbox, script: string) =>
  Bun.spawn(runOf(script), { cwd: repo.root, env: repo.env, stdin: "ignore", stdout: "pipe", stderr: "ignore" });

test("output is passed on while the command runs, during which the session is busy", async () => {
  using repo = sandbox({ "a.txt": "a\n" });
  const slow = gate(repo);
  const child = start(repo, `echo early; ${slow.command}; echo late`);
  await slow.reached();
  expect(Buffer.from((await child.stdout.getReader().read()).value ?? []).toString()).toBe("early\n");
  expect(repo.refusal("undo").code).toBe("busy");
  expect(repo.refusal("run", "--", "true").code).toBe("busy");
  slow.open();

  expect(await child.exited).toBe(0);
  expect(repo.json("show").items[1].text).toBe("early\nlate\n");
});

test("the command gets stdin and its own flags, and keeps stdout and stderr apart", () => {
  using repo = sandbox();
  const result = repo.exec([...runOf('cat; echo "$0 $1" >&2'), "--json", "--help"], { stdin: "typed\n" });

  expect(result).toMatchObject({ exitCode: 0, stdout: "typed\n", stderr: expect.stringMatching(/^--json --help\n/) });
});

test("with --json stdout holds one document, even when the command fails", () => {
  using repo = sandbox();
  const { exitCode, stdout, stderr } = repo.run("--json", "run", "--", "sh", "-c", "echo noise; exit 3");

  expect(JSON.parse(stdout)).toMatchObject({ turn: 1, outcome: "failed", exitCode: 3 });
  expect([exitCode, stderr]).toEqual([3, "noise\n"]);
});

test.each([
  ["exit 7", 7, "failed"],
  ["kill -KILL $$", 137, "interrupted"],
])("a command that ends by `%s` passes on its status, and can be undone", (ending, status, outcome) => {
  using repo = sandbox({ "a.txt": "a\n" });
  expect(repo.exec(runOf(`echo b > a.txt; ${ending}`)).exitCode).toBe(status);
  expect(repo.json("show").outcome).toBe(outcome);
  repo.json("undo");
  expect(repo.read("a.txt")).toBe("a\n");
});

test.each(["SIGINT", "SIGTERM", "SIGHUP"] as const)(
  "%s reaches the command, whose clean-up is recorded",
  async (signal) => {
    using repo = sandbox({ "a.txt": "a\n" });
    const slow = gate(repo);
    const child = start(repo, `trap 'echo b > a.txt; exit 9' ${signal.slice(3)}; ${slow.command}`);
    await slow.reached();
    child.kill(signal);

    expect(await child.exited).toBe(9);
    expect(repo.json("timeline").turns).toMatchObject([{ outcome: "interrupted", files: 1 }]);
  },
);

test("Ctrl-C on a terminal reaches the command once", async () => {
  using repo = sandbox();
  const program = `const { appendFileSync } = require("fs");
    process.on("SIGINT", () => appendFileSync("../count", "caught\\n"));
    process.on("SIGTERM", () => setTimeout(() => process.exit()));
    process.stdin.resume();
    appendFileSync("../ready", "");`;
  const child = Bun.spawn([BINARY, "run", "--", process.execPath, "-e", program], {
    cwd: repo.root,
    env: repo.env,
    terminal: {},
  });
  await until(() => repo.exists("../ready"));
  child.terminal?.write("\x03");
  await until(() => repo.exists("../count"));
  // Passed on after any second SIGINT would have been.
  child.kill("SIGTERM");
  await child.exited;

  expect(repo.read("../count")).toBe("caught\n");
  expect(repo.json("show").outcome).toBe("interrupted");
});

test("a turn whose recorder was killed is closed by the next command", async () => {
  using repo = sandbox();
  const slow = gate(repo);
  const child = start(repo, slow.command);
  await slow.reached();
  child.kill("SIGKILL");
  await child.exited;

  expect(repo.turn("Next", "true").turn).toBe(2);
  expect(repo.json("show", "1").outcome).toBe("interrupted");
});

test("huge output is passed on whole, and stored by its start and end without its secrets", () => {
  using repo = sandbox();
  repo.write({ "../numbers": Array.from({ length: 3_000_000 }, (_, at) => `${at + 1}\n`).join("") });
  const script = 'echo "first $TOKEN"; cat ../numbers; echo "last $TOKEN"';
  const env = { TOKEN: fakeToken() };
  const hashOf = (argv: string[]) => Bun.hash(repo.ok(argv, { env }));
  expect(hashOf(runOf(script))).toBe(hashOf(["sh", "-c", script]));

  const { text, truncated } = repo.json("show").items[1];
  expect(text).toMatch(/^first ‹secret:1›\n1\n2\n.*bytes left out.*3000000\nlast ‹secret:1›\n$/s);
  expect(truncated).toBe(true);
  expect(Buffer.byteLength(text)).toBeLessThanOrEqual(65_536);
  expect(allObjects(repo)).not.toContain(env.TOKEN);
});

test("a background child that holds the pipes does not hold up the turn", async () => {
  using repo = sandbox();
  const slow = gate(repo);
  expect(await start(repo, `(${slow.command}) & echo started`).exited).toBe(0);
  await slow.reached();
  expect(repo.json("show")).toMatchObject({ outcome: "completed", items: [{}, { text: "started\n" }] });
});

test("a reader that goes away ends the command, and the turn is still recorded", () => {
  using repo = sandbox();
  expect(repo.ok(["sh", "-c", '"$0" run -- yes | head -n 1', BINARY])).toBe("y\n");
  expect(repo.json("status")).toMatchObject({ turns: 1, running: null });
});

test("a program that does not exist records nothing", () => {
  using repo = sandbox();
  expect(repo.refusal("run", "--", "no-such-program").code).toBe("not_found");
  expect(repo.json("status").session).toBeNull();
});

test("a folder that is no repository is recorded, and gains no file", () => {
  using folder = new Sandbox();
  folder.turn("Write", "echo a > a.txt");
  folder.json("undo");
  expect(folder.sh("ls -A")).toBe("");
});
