import { afterAll, expect, test } from "bun:test";
import { mkdirSync, symlinkSync } from "node:fs";
import { BINARY, sandbox } from "../../support/sandbox";
import { inTime } from "../../support/scenarios/recording";
import { lacks } from "../../support/system/tools";

const LABEL = "good $(touch pwned) state";
const repo = sandbox({ "notes.txt": "" });
afterAll(() => repo[Symbol.dispose]());
const other = repo.turn("Another job", { "a.txt": "a\n" }).session;
repo.json("label", "elsewhere");
const { session } = repo.turn("Fix the login", { "b.txt": "b\n" }, "--new");
repo.json("label", LABEL);
repo.git("remote", "add", "upstream", "../nowhere");
mkdirSync(`${repo.base}/bin`);
symlinkSync(BINARY, `${repo.base}/bin/mendcode`);
repo.env.PATH = `${repo.base}/bin:${repo.env.PATH}`;

function offered(line: string): string[] {
  const lines = repo.ok([BINARY, "completions", "--for", "--", ...line.split(" ")]).trimEnd();
  return lines.split("\n").map((row) => row.split("\t")[0] ?? "");
}

test.each([
  ["und", ["words", "undo"]],
  ["help und", ["words", "undo"]],
  ["undo --ke", ["words", "--keep-files", "--keep-unknown"]],
  ["undo ", ["words", "last", LABEL, "1"]],
  [`-s ${other} show `, ["words", "last", "elsewhere", "1"]],
  ["diff 1..", ["words", "1..last", `1..${LABEL}`, "1..1"]],
  ["show 1..g", ["words", `1..${LABEL}`]],
  ["export la", ["words", "last"]],
  ["diff 1 -- ", ["files"]],
  ["diff 1 g", ["words", LABEL]],
  ["undo 1 ", ["words"]],
  ["label --turn g", ["words", LABEL]],
  ["switch ", ["words", session, other]],
  ["undo -s ", ["words", session, other]],
  ["session ren", ["words", "rename"]],
  ["session pin ", ["words", session, other]],
  ["session pr ", ["words", "link", "refresh", "unlink"]],
  ["export --format j", ["words", "json", "jsonl"]],
  ["export -o ", ["files"]],
  ["resume --agent c", ["words", "claude", "codex", "copilot", "cline"]],
  ["push ", ["words", "upstream"]],
  ["push upstream x y ", ["words", session, other]],
  ["blame ", ["files"]],
  ["run -- ", ["files"]],
  ["-C /nowhere switch ", ["words"]],
])("`%s` is completed", (line, expected) => {
  expect(offered(line)).toEqual(expected);
});

/** Types a line with a tab in it into a real shell, where `mendcode` itself only reports its arguments. */
async function typed(argv: string[], setup: string, line: string): Promise<string> {
  let screen = "";
  const { promise, resolve } = Promise.withResolvers<void>();
  const data = (_: unknown, bytes: Uint8Array) => {
    screen += Buffer.from(bytes).toString();
    if (screen.includes("ready1")) resolve();
  };
  const shell = Bun.spawn(argv, { cwd: repo.root, env: { ...repo.env, TERM: "vt100" }, terminal: { cols: 200, data } });
  shell.terminal?.write(`${setup}; echo ready$(echo 1)\n`);
  await inTime(Promise.race([promise, shell.exited]), "the shell to be ready");
  shell.terminal?.write(`${line} --json >../out; exit\n`);
  await inTime(shell.exited, "the shell to exit");
  shell.terminal?.close();
  return repo.exists("../out") ? repo.read("../out") : screen;
}

for (const [name, flags, setup] of [
  ["bash", ["--norc", "-i"], 'eval "$(mendcode completions bash)"'],
  ["zsh", ["-f", "-i"], "autoload -U compinit; compinit -u -D; source <(mendcode completions zsh)"],
  ["fish", ["--no-config", "-i"], "mendcode completions fish | source"],
] as const) {
  test.skipIf(lacks(name))(`${name} completes a command, a session id, a label and a path`, async () => {
    const run = async (line: string) => JSON.parse(await typed([name, ...flags], setup, line));
    expect(await run(`mendcode timel\t ${other.slice(0, 8)}\t`)).toMatchObject({ session: other });
    expect(await run("mendcode show go\t")).toMatchObject({ session, label: LABEL });
    expect(await run("mendcode blame b.\t")).toMatchObject({ lines: [{ session }] });
    expect(repo.exists("pwned")).toBe(false);
  });
}
