import { afterAll, expect, test } from "bun:test";
import { IS_PRIVATE, sandbox } from "../../support/sandbox";
import { outcome } from "../../support/scenarios/replay";

const repo = sandbox({ "app.ts": "export const name = 'app';\n" });
afterAll(() => repo[Symbol.dispose]());
const session = (title: string, files: Record<string, string>) => repo.turn(title, files, "--new").session;
const commit = () => repo.sh("git add -A; git commit -qm Work");

session("on main", { "main.ts": "export const main = true;\n" });
commit();
session("thrown away", { "app.ts": "export const name = 'a lost cause';\n" });
repo.git("checkout", "-q", ".");
session("committed later", { "later.ts": "1\n" });
session("reformatted", { "app.ts": "export const name = 'app';\nexport const greeting='hello'\n" });
repo.write({ "app.ts": 'export const name = "app";\nexport const greeting = "hello";\n' });
repo.git("checkout", "-qb", "feature");
commit();
const made = session("made there", { broken: "" });
commit();
session("undone there", { "undone.ts": "" });
repo.json("undo");

const titles = (...args: string[]) =>
  repo.json("replay", ...args).sessions.map(({ title, reason }: Record<string, string>) => `${title}: ${reason}`);
const OF_FEATURE = ["committed later: committed", "reformatted: committed", "made there: made"];

test("a branch has the sessions made on it and those whose work was committed to it, and no other", () => {
  expect(titles("--branch", "feature")).toEqual(OF_FEATURE);
  expect(titles("--branch", "feature", "--base", "feature~1")).toEqual(["made there: made"]);
});

test("a failure in any session fails the branch, and is named with its session", () => {
  const report = outcome(repo, "replay", "--branch", "feature", "--exec", "test ! -e broken");
  expect(report).toMatchObject({ status: 1, liveMatch: "yes", firstFailure: 1, firstFailureSession: made });
  expect(report.turns).toMatchObject([{ exitCode: 0 }, { exitCode: 0 }, { session: made, number: 1, exitCode: 1 }]);
});

test("a branch with no session passes, and one that does not exist is refused", () => {
  repo.git("branch", "quiet", "main");
  expect(repo.run("replay", "--branch", "quiet")).toMatchObject({
    exitCode: 0,
    stdout: "No session has worked on quiet.\n",
  });
  expect(repo.refusal("replay", "--branch", "featrue").code).toBe("not_found");
});

test.skipIf(IS_PRIVATE)("a shallow clone with a detached HEAD and no current session finds them too", () => {
  repo.sh(`git init -q ../ci; cd ../ci; git fetch -q --depth 1 file://${repo.root} feature; git checkout -q FETCH_HEAD
    git fetch -q ${repo.root} 'refs/mendcode/journal/*:refs/mendcode/journal/*'`);
  expect(repo.refusal("-C", "../ci", "replay").hint).toContain("--branch");
  expect(repo.run("-C", "../ci", "replay", "--branch", "feature").stderr).toContain("Give --base");
  expect(titles("-C", "../ci", "--branch", "feature")).toEqual(["on main: committed", ...OF_FEATURE]);
  repo.sh(`cd ../ci; git fetch -q --depth 1 file://${repo.root} main:refs/remotes/origin/main`);
  expect(titles("-C", "../ci", "--branch", "feature", "--exec", "test -e app.ts")).toEqual(OF_FEATURE);
});
