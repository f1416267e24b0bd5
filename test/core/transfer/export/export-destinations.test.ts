import { expect, test } from "bun:test";
import { readdirSync, statSync } from "node:fs";
import { MAX_COPY_BYTES } from "../../../../cli/terminal/clipboard";
import { BINARY, type Sandbox, sandbox } from "../../../support/sandbox";
import { exported, reply, talk } from "../../../support/scenarios/export";
import { until } from "../../../support/scenarios/recording";
import { startScreen } from "../../../support/system/screen";
import { lacks } from "../../../support/system/tools";

function recorded(prompt = "Fix the login", text = "Fixed é."): Sandbox {
  const repo = sandbox({ "mine.txt": "mine\n" });
  talk(repo, prompt, [reply(text)]);
  return repo;
}

test("-o takes the format from the extension, unless one is given", () => {
  using repo = recorded();
  expect(repo.run("export", "-o", "out.html").stdout).toMatch(/^Exported 1 turn to out\.html \(.* KiB\)\.\n$/);
  expect(repo.read("out.html")).toStartWith("<!doctype html>");
  const result = repo.json("export", "-o", "out.md", "--format", "json");
  expect(result).toMatchObject({ file: "out.md", format: "json", bytes: statSync(`${repo.root}/out.md`).size });
  expect(JSON.parse(repo.read("out.md")).title).toBe("Fix the login");
});

test("-o replaces a file only with --force, and then keeps it as private as it was", () => {
  using repo = recorded();
  repo.sh("chmod 600 mine.txt");
  expect(repo.refusal("export", "-o", "mine.txt").code).toBe("conflict");
  expect(repo.read("mine.txt")).toBe("mine\n");
  repo.json("export", "-o", "mine.txt", "--force");
  expect(repo.read("mine.txt")).toContain("Fixed é.");
  expect(repo.state()).toEqual({ "mine.txt": expect.stringMatching(/^file 600/) });
});

test("-o writes through no link, into no pipe and under no missing folder, even with --force", () => {
  using repo = recorded();
  repo.sh("mkdir real; ln -s mine.txt link; ln -s absent dangling; ln -s real folder; mkfifo pipe");
  const before = repo.state();
  const paths = ["link", "dangling", "folder", "folder/", "pipe", "mine.txt/", "absent/out", "mine.txt/out"];
  expect(paths.map((path) => repo.refusal("export", "--force", "-o", path).code)).toEqual([
    ...Array(6).fill("invalid_input"),
    ...Array(2).fill("not_found"),
  ]);
  expect(repo.state()).toEqual(before);
});

test("in a folder the file takes the title's slug and the next free number", () => {
  using repo = recorded("../Fix the Café's login!");
  const write = (...flags: string[]) => repo.json("export", "--format", "markdown", ...flags).file;
  expect(write("-o", "out/")).toBe("out/fix-the-café-s-login.md");
  repo.sh("ln -s ../absent out/fix-the-café-s-login-2.md");
  expect(write("-o", "out", "--force")).toBe("out/fix-the-café-s-login-3.md");
  expect(readdirSync(`${repo.root}/out`)).toHaveLength(3);
  expect(repo.exists("absent")).toBe(false);
});

function edit(repo: Sandbox, script: string, ...flags: string[]) {
  repo.write({ [`${repo.base}/my editor`]: `echo "$1" > "${repo.base}/opened"\n${script}` });
  const env = { VISUAL: `sh "${repo.base}/my editor"`, EDITOR: "false" };
  return repo.exec([BINARY, "export", "--format", "markdown", "--edit", ...flags], { env });
}

test("--edit exports what the editor saved, keeps its noise out, and leaves no copy", () => {
  using repo = recorded();
  const { stdout } = edit(repo, 'echo noise; grep Fixed "$1" > "$1.new"; mv "$1.new" "$1"');
  expect(stdout).toBe("Fixed é.\n");
  const opened = repo.read(`${repo.base}/opened`).trim();
  expect([opened.endsWith("/session.md"), repo.exists(opened)]).toEqual([true, false]);
});

test.each([
  ["exit 1", "ended with status 1"],
  ["exit 127", "could not be started"],
  [': > "$1"', "left empty"],
  ["echo theirs > out.md", "already exists"],
])("after an editor that does `%s`, nothing is written", (script, message) => {
  using repo = recorded();
  expect(edit(repo, script, "-o", "out.md")).toMatchObject({ exitCode: 1, stderr: expect.stringContaining(message) });
  expect(repo.sh("cat out.md .mendcode-* 2>/dev/null || true")).toBe(script.includes("theirs") ? "theirs\n" : "");
});

test("a file that is in the way is refused before the editor opens", () => {
  using repo = recorded();
  expect(edit(repo, "true", "-o", "mine.txt").exitCode).toBe(1);
  expect(repo.exists(`${repo.base}/opened`)).toBe(false);
});

test.skipIf(lacks("tmux"))(
  "the editor gets the terminal although stdout is a file, and Ctrl-C is its own",
  async () => {
    using repo = recorded();
    const editor = `trap 'echo Interrupted' INT; test -t 0 && test -t 1 && echo Editing; read a || read a; echo "$a" > "$1"`;
    repo.write({ editor });
    const script = 'trap : INT; EDITOR="sh editor" "$0" export --edit < /dev/null > out; echo "Status $?"; read _';
    using screen = startScreen(repo, ["sh", "-c", script, BINARY], 80, 20);
    await screen.shows("Editing");
    screen.press("C-c");
    await screen.shows("Interrupted");
    await screen.enter("typed");
    await screen.shows("Status 0");
    expect(repo.read("out")).toBe("typed\n");
  },
);

test.skipIf(lacks("tmux"))("--copy puts the export on a real terminal's clipboard", async () => {
  using repo = recorded();
  const script = 'tmux set -g set-clipboard on; "$0" export --format md --no-timestamps --copy; read _';
  using screen = startScreen(repo, ["sh", "-c", script, BINARY], 100, 20);
  await screen.shows("Exported 1 turn to the clipboard");
  const pasted = () => repo.exec(["tmux", "-u", "-S", `${repo.base}/tmux`, "save-buffer", "-"]).stdout;
  await until(() => pasted() !== "");
  expect(pasted()).toBe(exported(repo, "markdown", "--no-timestamps"));
});

test("--copy refuses what is too long, counted in bytes", () => {
  using repo = recorded("Talk", "é".repeat(MAX_COPY_BYTES / 2));
  expect(repo.refusal("export", "--copy").code).toBe("too_large");
});

test("-o does not write through a linked folder of the project", () => {
  using repo = sandbox();
  repo.turn("Hello", "true");
  repo.sh("mkdir ../outside && ln -s ../outside reports");
  for (const path of ["reports/a.md", "reports/new/"])
    expect(repo.refusal("export", "-o", path).message).toStartWith("reports is a symbolic link");
  expect(repo.sh("ls -A ../outside")).toBe("");
});
