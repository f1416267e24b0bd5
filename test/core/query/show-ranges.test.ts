import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { HookSession } from "../../support/agents/hooks";
import { BINARY, sandbox } from "../../support/sandbox";
import { countTo } from "../../support/scenarios/history";
import { until } from "../../support/scenarios/recording";

const numbersOf = ({ turns }: { turns: { number: number }[] }) => turns.map(({ number }) => number);

test("show takes a range, undone turns included, and -p adds the patch", () => {
  using repo = sandbox();
  countTo(repo, 3);
  repo.json("undo");
  expect(repo.run("show", "2..3").stdout.match(/^Turn \d/gm)).toEqual(["Turn 2", "Turn 3"]);
  expect(repo.json("show", "..").turns).toEqual([repo.json("show", "1"), repo.json("show", "last")]);
  expect(repo.run("show", "3", "-p").stdout).toEndWith(repo.run("diff", "3").stdout);
  expect(repo.json("show", "3", "-p").patch).toEndWith("-2\n+3\n");
});

test("TURN:PATH gives the exact bytes, and never those of a protected file", () => {
  using repo = sandbox({ ".gitignore": ".env\n" });
  const bytes = new Uint8Array([0xff, 0, 27, 13, 10, 65]);
  repo.write({ ".env": "KEY=old\n" });
  repo.turn("Write", { "src/a:b": bytes, "a.txt": "\ufeffé\r\n", ".env": "KEY=new\n" });
  repo.json("label", "v:1");
  repo.json("undo");
  repo.sh(`mkdir src; '${BINARY}' -C src show 1:a:b > ../saved`);
  expect(readFileSync(`${repo.base}/saved`).toHex()).toBe("ff001b0d0a41");
  expect(repo.json("show", "1:src/a:b")).toMatchObject({ encoding: "base64", content: bytes.toBase64() });
  expect(repo.json("show", "v:1:a.txt")).toMatchObject({ turn: 1, encoding: "utf8", content: "\ufeffé\r\n" });
  expect(repo.json("show", "v:1").prompt).toBe("Write");
  expect(repo.refusal("show", "1:.env").message).toContain("not captured");
  expect(repo.refusal("show", "1:src").message).toContain("is a folder");
  expect(repo.refusal("show", "1:none").code).toBe("not_found");
  expect(repo.refusal("show", "1..1:a.txt").message).toContain("not at a range");
});

test("each call has its own diff, in place of its tool's answer, and a hand edit is no call's", () => {
  using repo = sandbox({ "a.txt": "one\n", "b.txt": "b\n" });
  const agent = new HookSession(repo);
  agent.prompt("Edit");
  const endEdit = agent.startCall("Edit", { file_path: `${repo.root}/a.txt` });
  repo.write({ "a.txt": "two\n" });
  endEdit("All went well.");
  repo.write({ "b.txt": "by hand\n" });
  agent.shell("echo three > a.txt; echo pinned > yarn.lock; seq 100 > long; echo $PWD/a.txt");
  agent.stop();
  repo.json("undo", "--part", "2");
  const { stdout } = repo.run("show", "1");
  expect(stdout).toContain("[1] Edit a.txt\n  modified a.txt  +1 -1\n  @@ -1,1 +1,1 @@\n  -one\n  +two\n\n[2] Bash");
  expect(stdout).toContain("\n  a.txt\n  modified a.txt  +1 -1\n  @@ -1,1 +1,1 @@\n  -two\n  +three\n");
  expect(stdout).toContain("  +39\n  … 61 more lines (--full shows all)\n  added yarn.lock  +1 -0 (generated)\n");
  for (const hidden of [repo.root, "All went well", "by hand", "+pinned"]) expect(stdout).not.toContain(hidden);
  expect(repo.run("show", "1", "--full").stdout).toMatch(/All went well[\s\S]*\+100\n[\s\S]*\+pinned/);
});

test("calls that overlap each get the file that they named", () => {
  using repo = sandbox();
  const agent = new HookSession(repo);
  agent.prompt("Both");
  const ends = ["a", "b"].map((name) => agent.startCall("Write", { file_path: `${repo.root}/${name}` }));
  repo.write({ a: "A\n", b: "B\n" });
  for (const end of ends) end();
  agent.stop();
  expect(repo.run("show").stdout).toMatch(/\[1\] Write a\n {2}added a .*\n.*\n {2}\+A\n\n\[2\] Write b\n {2}added b /);
});

test("--follow waits for a first session, prints each turn once, and goes along to a new session", async () => {
  using repo = sandbox();
  const output = `${repo.base}/output`;
  const start = (...flags: string[]) =>
    Bun.spawn(["sh", "-c", `exec "$0" show --follow "$@" > ${output}${flags.length} 2>&1`, BINARY, ...flags], {
      cwd: repo.root,
      env: repo.env,
    });
  const printed = (file: string) => (repo.exists(file) ? repo.read(file) : "");
  const shows = (file: string, text: string) =>
    until(
      () => printed(file).includes(text),
      () => `${text} in ${printed(file)}`,
    );
  await using text = start();
  await shows(`${output}0`, "Waiting");
  const { session } = repo.turn("First", { a: "1\n" });
  await using _pinned = start("--json", "-s", session);
  await shows(`${output}3`, "First");
  repo.turn("Second", { a: "2\n" });
  repo.turn("Third", { a: "3\n" }, "--new");
  await shows(`${output}0`, "  Third");
  await shows(`${output}3`, "Second");
  expect(printed(`${output}0`).match(/^ {2}\w+$/gm)).toEqual(["  First", "  Second", "  Third"]);
  expect(
    printed(`${output}3`)
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line).prompt),
  ).toEqual(["First", "Second"]);
  text.kill("SIGINT");
  expect(await text.exited).toBe(130);
});

test("export takes a range, with or without a session, and the result can be imported", () => {
  using repo = sandbox();
  countTo(repo, 4);
  const { session } = repo.json("status");
  repo.json("undo");
  expect(numbersOf(repo.json("export", "2..3"))).toEqual([2, 3]);
  expect(numbersOf(repo.json("export", "last"))).toEqual([3]);
  expect(numbersOf(repo.json("export", session, "2"))).toEqual([2]);
  expect(repo.json("export", "-s", session, "3..4").turns.map(({ undone }: { undone?: true }) => undone)).toEqual([
    undefined,
    true,
  ]);
  expect(repo.json("export", "2..3", "-o", "../part.json").turns).toBe(2);
  expect(repo.run("export", "2..3", "--format", "jsonl").exitCode).toBe(2);
  using other = sandbox();
  expect(other.run("import", `${repo.base}/part.json`).stdout).toContain("Imported 2 turns");
});

test("a word that names both a session and a turn is the session to export, with a note", () => {
  using repo = sandbox();
  countTo(repo, 2);
  repo.json("session", "rename", "2");
  const { stdout, stderr } = repo.run("export", "2");
  expect(numbersOf(JSON.parse(stdout))).toEqual([1, 2]);
  expect(stderr).toContain("write 2..2");
});

test("--follow prints only what is new of a turn that gains late work", async () => {
  using repo = sandbox();
  const agent = new HookSession(repo);
  agent.prompt("Build");
  agent.stop("Started.");
  repo.write({ "../output": "" });
  const argv = ["sh", "-c", 'exec "$0" show --follow > ../output', BINARY];
  await using _follower = Bun.spawn(argv, { cwd: repo.root, env: repo.env });
  await until(() => repo.read("../output").includes("Started."));
  agent.send("UserPromptSubmit", { prompt: "<task-notification>\n</task-notification>" });
  agent.stop("Finished.");
  await until(() => repo.read("../output").includes("Finished."));
  expect(repo.read("../output").match(/^Turn \d|^ {2}\w+\.?$/gm)).toEqual([
    "Turn 1",
    "  Build",
    "  Started.",
    "Turn 1",
    "  Finished.",
  ]);
});
