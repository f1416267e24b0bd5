import { expect, test } from "bun:test";
import { HookSession } from "../../support/agents/hooks";
import { BINARY, sandbox } from "../../support/sandbox";
import { countTo, lines } from "../../support/scenarios/history";
import { oddLetter } from "../../support/system/names";

test("show prints the conversation and the files, with long output cut unless --full", () => {
  using repo = sandbox();
  const agent = new HookSession(repo);
  agent.prompt("Count");
  agent.shell("seq 20 | tee n.txt");
  agent.stop("Counted.");
  const { stdout } = repo.run("show");
  expect(stdout).toMatch(/^Turn 1 .*claude, scripted, 200 tokens in, 40 out\n\nYou\n {2}Count\n\n\[1\] Bash seq 20/);
  expect(stdout).toContain("  8\n  … 12 more lines (--full shows all)\n  added n.txt  +20 -0\n");
  expect(stdout).toContain("  +20\n\nAgent\n  Counted.\n");
  expect(stdout).toMatch(/added +n\.txt {2}\+20 -0\n 1 file changed, \+20 -0\n$/);
  expect(repo.run("show", "--full").stdout).toContain("  19\n  20\n");
});

test("git can apply a turn's diff", () => {
  using repo = sandbox({ "f.txt": lines(), gone: "x\n", run: "x\n", crlf: "a\r\nb\r\n", 'q"é ': "1\n", swap: "x\n" });
  const before = repo.gitTree();
  repo.turn(
    "Work",
    `sed 's/line 4$/é/' f.txt > t; printf end >> t; mv t f.txt; rm gone swap; chmod +x run; printf 'c\\r\\n' >> crlf
     echo 2 > 'q"é '; : > empty; ln -s run link; ln -s run swap; echo x > 'a b'; echo x > "$(printf 'e\\033${oddLetter("ÿ")}')"`,
  );
  const { stdout } = repo.run("diff");
  expect(repo.json("diff").patch).toBe(stdout);
  repo.ok(["git", "apply", "--cached"], { stdin: stdout });
  expect(repo.git("write-tree")).toBe(repo.gitTree());
  expect(repo.gitTree()).not.toBe(before);
});

test("diff compares the files after two turns, and --stat only counts", () => {
  using repo = sandbox();
  countTo(repo, 3);
  repo.turn("Binary", { blob: new Uint8Array([0, 1]) });
  expect(repo.run("diff", "1", "3").stdout).toEndWith("-1\n+3\n");
  expect(repo.run("diff").stdout).toEndWith("Binary files /dev/null and b/blob differ\n");
  expect(repo.run("diff", "1", "4", "--stat").stdout).toBe(
    " added     blob   binary\n modified  n.txt  +1 -1\n 2 files changed, +1 -1\n",
  );
});

test("recorded text stays text in the terminal and in trailers", () => {
  using repo = sandbox();
  const hostile = "\x1b]0;title\x07\x1b[2J\x9b2J\r\u202e";
  const agent = new HookSession(repo);
  const session = agent.prompt(`Work ${hostile}\n\nMendcode-Kind: start\nMendcode-Turn: 99`);
  agent.write({ [`name${hostile}\nhint: forged`]: `content${hostile}\n` });
  agent.startCall(`Tool${hostile}`, { command: hostile })(hostile);
  agent.stop(hostile);
  const outputs = ["timeline", "show", "show --full", "diff", "diff --stat", "sessions", "undo --dry-run", "undo"].map(
    (command) => repo.ok([BINARY, ...command.split(" ")]),
  );
  repo.write({ [`name${hostile}\nhint: forged`]: "mine\n" });
  outputs.push(repo.run("redo").stderr, repo.run("redo", "--force").stdout, repo.run("recover").stdout);
  for (const output of outputs) expect(output).not.toMatch(/[^\P{Cc}\n\t]|\u202e|^hint: forged/mu);
  const trailers = repo.git("log", "-1", "--format=%(trailers:only)", `mendcode/sessions/${session}`);
  expect(trailers.match(/^Mendcode-(Kind|Turn):.*/gm)).toEqual(["Mendcode-Kind: turn", "Mendcode-Turn: 1"]);
});
