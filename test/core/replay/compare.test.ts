import { afterAll, expect, test } from "bun:test";
import { HookSession } from "../../support/agents/hooks";
import { BINARY, sandbox } from "../../support/sandbox";
import { answer, talk, workedFork } from "../../support/scenarios/family";
import { fakeToken } from "../../support/scenarios/recording";

const repo = sandbox({ "a.txt": "a\n", ".gitignore": "deps\n" });
afterAll(() => repo[Symbol.dispose]());
const agent = new HookSession(repo);
const root = agent.prompt("Start");
agent.stop();
const [one, two] = [workedFork(repo, "one"), workedFork(repo, "two")];
talk(repo, two.directory, "More", { "a.txt": "A\nB\n" }, [answer(`\x1b[2J${"漢字のテスト".repeat(20)}`)]);
repo.json("fork", "--read-only");
agent.prompt("Meanwhile");
agent.write({ "parent.txt": "p\n" });
agent.stop("Moved on.");

const compared = (...args: string[]) => repo.json(...args).sessions.map(({ session }: typeof one) => session);

test("the current session's forks are set side by side, except one for side questions", () => {
  expect(repo.run("compare").stdout.split("\n")).toEqual([
    "session       title  state      turns  files  lines  tokens  last answer",
    `${one.session}  one    completed      1      1  +1 -0       0  Tried one.`,
    `${two.session}  two    completed      2      2  +3 -1       0  ${"漢字のテスト".repeat(5).slice(0, 29)}…`,
    "",
  ]);
});

test("a fork is set beside its siblings, and named sessions come in the order given", () => {
  expect(compared("-C", two.directory, "compare")).toEqual([one.session, two.session]);
  expect(compared("compare", "two")).toEqual([one.session, two.session]);
  expect(compared("compare", "two", root, "one")).toEqual([two.session, root, one.session]);
});

test("a parent counts only what it has done and spent since the fork", () => {
  expect(repo.json("compare", root, "one").sessions[0]).toMatchObject({
    turns: 1,
    files: 1,
    tokens: 240,
    lastAnswer: "Moved on.",
  });
});

test.each([20, 50, 81, 90, 91])("%d columns hold each session, its counts and its check", (width) => {
  const { stdout } = repo.exec([BINARY, "compare", "--exec", "test -e one.txt"], { env: { COLUMNS: String(width) } });

  expect(stdout.split("\n").filter((line) => Bun.stringWidth(line) > width)).toEqual([]);
  expect(stdout).toMatch(new RegExp(`${one.session}.*passed.*Tried one.*${two.session}.*\\+3 -1.*failed \\(1\\)`, "s"));
});

test("--diff shows how the files of two sessions differ", () => {
  const { stdout } = repo.run("compare", "--diff");

  expect(stdout).toContain(`From ${one.session} to ${two.session}:`);
  expect(stdout.match(/^[+-]\w+$/gm)).toEqual(["-a", "+A", "+B", "-one", "+two"]);
  expect(repo.run("compare", root, "one", "two", "--diff").exitCode).toBe(2);
});

test("a check runs in a session's own worktree, and a failure shows its status and output", () => {
  repo.write({ [`${one.directory}/deps`]: "" });
  const check = `test -e deps || { echo "no deps for ${fakeToken()}" >&2; exit 3; }`;
  const { exitCode, stdout } = repo.run("compare", "--exec", check);

  expect(exitCode).toBe(1);
  expect(stdout).toMatch(/passed.*failed \(3\)/s);
  expect(stdout).toEndWith(`The check in ${two.session} ended with:\n  no deps for ‹secret›\n`);
  expect(repo.run("compare", "--exec", "true").exitCode).toBe(0);
  expect(repo.run("compare", "--exec", "kill -9 $$").stdout).toContain("failed (137)");
  expect(repo.run("compare", "--exec", "").exitCode).toBe(2);
});

test("a session that no worktree shows is checked in a scratch copy, which is then removed", () => {
  using own = sandbox({ "a.txt": "a\n" });
  own.turn("Start", { "a.txt": "parent\n" });
  expect(own.refusal("compare").code).toBe("not_found");
  own.json("fork");
  expect(own.run("compare", "--diff").stdout).toEndWith("Their files are the same.\n");
  own.turn("Another way", { "a.txt": "fork\n" });
  const before = own.state();
  const [parent, fork] = own.json("compare", "--exec", "cat a.txt; pwd").sessions;
  const [content, scratch] = parent.check.output.split("\n");

  expect(content).toBe("parent");
  expect(own.exists(scratch)).toBe(false);
  expect(fork.check).toEqual({ exitCode: 0, directory: own.root, output: `fork\n${own.root}\n` });
  expect(own.state()).toEqual(before);
});
