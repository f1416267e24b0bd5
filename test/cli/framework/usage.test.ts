import { afterAll, expect, test } from "bun:test";
import { BINARY, sandbox } from "../../support/sandbox";

const repo = sandbox();
afterAll(() => repo[Symbol.dispose]());

test("help is grouped, and every command that it lists has examples", () => {
  const help = repo.ok([BINARY, "--help"]);
  expect(help).toMatch(/--version\n\nEvery day:\n(?: {2}.*\n){12}\n[\s\S]*\nGo back:\n {2}revert [\s\S]*\nExamples:\n/);
  const names = Array.from(help.matchAll(/^ {2}([a-z]+) {2,}[A-Z]/gm), ([, name = ""]) => name);
  expect(names).toContain("fork");
  for (const name of names)
    expect(repo.ok([BINARY, "help", name])).toMatch(new RegExp(`Examples:\n.*mendcode ${name}`));
});

test.each([
  ["udno", "Did you mean `undo`?"],
  ["timelin", "Did you mean `timeline`?"],
  ["log", "Did you mean `timeline`?"],
  ["pull", "Did you mean `fetch`?"],
  ["zzzzzz", "mendcode --help"],
  ["undo --froce", "Did you mean `--force`?"],
  ["undo --merge --force", "cannot be used together"],
  ["undo --part 2 --keep-files", "cannot be used together"],
  ["undo --part 0", "whole number"],
  ["undo 1 2", 'Unexpected argument "2"'],
  ["timeline --limit", "needs a value"],
  ["revert", "Name the turn"],
  ["fork --worktree --keep-files", "cannot be used together"],
])("`%s` is wrong usage, and is told: %s", (line, words) => {
  expect(repo.run(...line.split(" "))).toEqual({ exitCode: 2, stdout: "", stderr: expect.stringContaining(words) });
});

test.each([
  ["undo", 1, "not_found"],
  ["-C nowhere undo", 1, "not_found"],
  ["undo --nope", 2, "invalid_input"],
])("with --json, `%s` exits %d and prints one error document", (line, exitCode, code) => {
  const result = repo.run(...line.split(" "), "--json");
  expect(result).toMatchObject({ exitCode, stderr: "" });
  expect(JSON.parse(result.stdout)).toEqual({ error: { code, message: expect.any(String), hint: expect.any(String) } });
});

test("`version` answers as --version does", () => {
  expect(repo.run("version")).toEqual({ ...repo.run("--version"), exitCode: 0 });
});

test("the demo records, undoes, commits and forks in a scratch repository, and the commands that it suggests work", () => {
  const env = { TMPDIR: repo.base };
  const { directory, forkDirectory, commands } = JSON.parse(repo.ok([BINARY, "demo", "--json"], { env }));
  const inBoth = [".env", ".gitignore", "README.md", "greet.sh"];
  expect(Object.keys(repo.state(directory)).sort()).toEqual([...inBoth, "farewell.sh", "notes.txt"].sort());
  expect(Object.keys(repo.state(forkDirectory)).sort()).toEqual(inBoth);
  expect(repo.git("-C", directory, "status", "--short")).toBe("?? notes.txt");
  expect(repo.ok(["sh", "-ec", commands.join("\n")], { cwd: directory })).toContain('+echo "Goodbye, $1."');
  expect(repo.ok([BINARY, "demo"], { env })).toContain("Undid turn 3: Tidy up");
  expect([repo.state(), repo.git("for-each-ref")]).toEqual([{}, ""]);
});

test("a command that lacks its quotes or its -- gets a hint that says so", () => {
  using project = sandbox({ "a.txt": "a\n" });
  project.turn("Edit", "echo b > a.txt");
  expect(project.run("run", "npm", "test").stderr).toContain("mendcode run -- npm test");
  expect(project.run("bisect", "--exec", "npm", "test").stderr).toContain("--exec 'npm test'");
  expect(project.run("bisect", "nosuch", "--exec", "true").stderr).not.toContain("quotes");
});
