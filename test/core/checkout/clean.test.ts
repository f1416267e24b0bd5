import { expect, test } from "bun:test";
import { acpSite } from "../../support/agents/acp";
import { HookSession } from "../../support/agents/hooks";
import { BINARY, type Sandbox } from "../../support/sandbox";
import { installedProject } from "../../support/scenarios/installed";
import { worktreesBeside } from "../../support/scenarios/killed-fanout";
import { result } from "../../support/scenarios/sending";
import { startScreen } from "../../support/system/screen";
import { lacks } from "../../support/system/tools";

function workedOn(repo: Sandbox, title: string, script = "true") {
  const fork = repo.json("fork", "--worktree", "--title", title);
  repo.json("-C", fork.directory, "run", "--", "sh", "-ec", `echo new > ${title}.js; ${script}`);
  return fork;
}

const active = (repo: Sandbox) => repo.json("sessions").sessions.map(({ id }) => id);

async function fannedOut(repo: Sandbox, prompt = "run echo WHO > who.txt") {
  acpSite({ ant: [], bee: [], cat: [] }, repo);
  const { sessions } = await result(repo, "fanout", prompt, "ant", "bee", "cat");
  return sessions.map(({ session }) => session);
}

test.each([
  ["nothing", "true", true, true],
  ["a deleted copy", "rm -r data", true, true],
  ["a cache", "mkdir node_modules/.cache; echo x > node_modules/.cache/x", true, true],
  ["a build", "mkdir dist; echo x > dist/app.js", false, true],
  ["an installed package", "mkdir node_modules/new; echo x > node_modules/new/index.js", false, true],
  ["a patched package", "echo fix > node_modules/dep/index.js", false, false],
  ["a change of the same size", "echo ROWS > data/dev.db", false, false],
  ["a new ignored file", "echo x > data/upload", false, false],
])("a worktree with %s goes only if that loses nothing", (_, script, isRemoved, isCleaned) => {
  using repo = installedProject();
  const { directory, session } = workedOn(repo, "one", script);
  const before = repo.state(directory);
  expect(repo.run("session", "remove-worktree", session).exitCode).toBe(isRemoved ? 0 : 1);
  expect(repo.run("merge", session, "--clean").exitCode).toBe(isCleaned ? 0 : 1);
  expect([repo.read("one.js"), active(repo).includes(session)]).toEqual(["new\n", !isCleaned]);
  if (isCleaned) return expect(repo.exists(directory)).toBe(false);

  expect(repo.state(directory)).toEqual(before);
  expect(repo.json("merge", session, "--clean", "--ignored")).toMatchObject({
    turns: [],
    cleaned: [{ settled: true }],
  });
  expect(repo.exists(directory)).toBe(false);
});

test("a merge names a copy that the fork changed, and neither the other copies nor what a build left", async () => {
  using repo = installedProject();
  workedOn(repo, "one", "echo PORT=1 >> .env; mkdir dist; touch dist/app.js");
  const { files, notes, cleaned, exitCode } = await result(repo, "merge", "--clean");
  expect([files.skipped, notes]).toEqual([[], [expect.stringContaining("also changed .env.")]]);
  expect([exitCode, cleaned[0].error.message]).toEqual([1, expect.stringContaining("ignored .env,")]);
});

test("--clean does nothing after a conflict, and keeps a worktree with edits that no turn has", () => {
  using repo = installedProject();
  const { directory } = workedOn(repo, "one", "echo theirs > app.js");
  repo.write({ "app.js": "mine\n", [`${directory}/late.js`]: "late\n" });
  expect([repo.refusal("merge", "--clean").code, active(repo).length]).toEqual(["conflict", 2]);
  repo.write({ "app.js": "app 1\n" });
  const { exitCode, stdout } = repo.run("merge", "--clean");
  expect([exitCode, stdout]).toEqual([1, expect.stringMatching(/^Merged.*stays: No turn has recorded.*late\.js/s)]);
  expect([repo.read(`${directory}/late.js`), active(repo).length]).toEqual(["late\n", 2]);
});

test("--clean works from inside the fork, and after an undo the fork can be merged again", () => {
  using repo = installedProject();
  const { directory } = workedOn(repo, "one");
  const { exitCode, stderr } = repo.exec([BINARY, "merge", "--clean"], { cwd: `${directory}/packages` });
  expect([exitCode, stderr, repo.exists(directory)]).toEqual([0, expect.stringContaining(`cd ${repo.root}`), false]);
  repo.json("undo");
  expect(repo.json("merge").files.restored).toEqual(["one.js"]);
});

test("off a terminal the rest of a fan-out stays, until the command that the hint gives is run", async () => {
  using repo = installedProject();
  const byHand = workedOn(repo, "one");
  const [, winner] = await fannedOut(repo);
  const [, again] = /`mendcode (merge .*--others)`/.exec(repo.run("merge", winner, "--clean").stderr);
  expect(worktreesBeside(repo)).toHaveLength(3);

  expect(repo.json(...again.split(" ")).cleaned).toMatchObject(Array(3).fill({ settled: true }));
  expect([worktreesBeside(repo), repo.read("who.txt")]).toEqual([[byHand.directory], "bee\n"]);
  expect(repo.json("merge").source).toBe(byHand.session);
});

test.skipIf(lacks("tmux"))("on a terminal, --clean offers the rest of the fan-out", async () => {
  using repo = installedProject();
  const [winner] = await fannedOut(repo);
  using screen = startScreen(
    repo,
    ["sh", "-c", `"$0" merge ${winner} --clean; echo "Exit $?"; sleep 600`, BINARY],
    80,
    30,
  );
  await screen.shows(/"bee: .*"cat: .*settle them too/s);
  screen.press("y");
  await screen.shows("Exit 0");
  expect([worktreesBeside(repo), active(repo)]).toEqual([[], [repo.session]]);
});

test("a bare compare takes the latest group, and a named fork its own", async () => {
  using repo = installedProject();
  const compared = (...names) => repo.json("compare", ...names).sessions.map(({ session }) => session);
  const byHand = [workedOn(repo, "one").session];
  const earlier = await fannedOut(repo);
  const later = await fannedOut(repo);
  expect([compared(), compared(earlier[1])]).toEqual([later, earlier]);
  repo.json("merge", later[0], "--clean", "--others");
  expect(compared()).toEqual(earlier);
  byHand.push(workedOn(repo, "two").session);
  expect(compared()).toEqual(byHand);
});

test("remove-worktree takes several, and goes on past one that has to stay", async () => {
  using repo = installedProject();
  const [one, two, three] = ["one", "two", "three"].map((title) => workedOn(repo, title));
  repo.write({ [`${two.directory}/late.js`]: "late\n" });
  expect(repo.refusal("session", "remove-worktree", "one", "nobody").code).toBe("not_found");
  expect(await result(repo, "-C", one.directory, "session", "remove-worktree", "one", "two", "three")).toMatchObject({
    exitCode: 1,
    sessions: [{ directory: one.directory }, { error: { code: "conflict" } }, { directory: three.directory }],
  });
  expect(worktreesBeside(repo)).toEqual([two.directory]);
});

test("delete takes several, all or none", () => {
  using repo = installedProject();
  const [, two] = ["one", "two"].map((title) => workedOn(repo, title));
  repo.json("-C", two.directory, "turn", "begin", "-m", "More");
  expect([repo.refusal("session", "delete", "one", "two", "--yes").code, active(repo).length]).toEqual(["busy", 3]);
  repo.json("-C", two.directory, "turn", "end");
  expect(repo.json("session", "delete", "one", "two", "--yes").sessions).toMatchObject(
    Array(2).fill({ deleted: true }),
  );
  expect(active(repo)).toEqual([repo.session]);
});

test.each([["--context-only"], ["--into", "bee"]])(
  "the hint after a merge with %s merges nothing more",
  async (...flags) => {
    using repo = installedProject();
    await fannedOut(repo, "run echo WHO > WHO.txt");
    const before = repo.state();
    const [, again] = /`mendcode (merge .*--others)`/.exec(repo.run("merge", "ant", "--clean", ...flags).stderr);
    expect([repo.json(...again.split(" ")).turns, repo.state()]).toEqual([[], before]);
    expect(worktreesBeside(repo)).toHaveLength(flags.includes("bee") ? 1 : 0);
  },
);

test("a copy whose original has gone keeps the worktree, unless it can be rebuilt", () => {
  using repo = installedProject();
  const { session } = workedOn(repo, "one");
  repo.sh("rm -r data node_modules");
  expect(repo.refusal("session", "remove-worktree", session).message).toStartWith(
    "It has the last copy of data/dev.db:",
  );
  repo.write({ "data/dev.db": "other rows\n" });
  expect(repo.json("session", "remove-worktree", session).discarded).toBeUndefined();
  expect(repo.exists(".git/mendcode/trash")).toBe(false);
});

test("--clean keeps a worktree that another active session has taken over", async () => {
  using repo = installedProject();
  const { directory, session } = workedOn(repo, "one");
  repo.json("-C", directory, "run", "--new", "-m", "Later", "--", "touch", "later.js");
  const { cleaned } = await result(repo, "merge", session, "--clean");
  expect([cleaned[0].error.message, repo.exists(`${directory}/later.js`)]).toEqual([
    expect.stringContaining("Later"),
    true,
  ]);
});

test("--clean says to install what the fork had installed, and that an agent is still open", () => {
  using repo = installedProject();
  const { directory } = repo.json("fork", "--worktree");
  const agent = new HookSession(repo, directory);
  agent.prompt("Add a package");
  agent.shell("mkdir node_modules/new; touch node_modules/new/index.js package-lock.json");
  agent.stop();
  expect(repo.run("merge", "--clean").stdout).toMatch(
    /discarding.*new.index.js.*Run your installer.*may still be open/s,
  );
});

test("`compare` and `merge` name the edits that no turn has, and `compare` what its check has left", async () => {
  using repo = installedProject();
  const { directory, session } = workedOn(repo, "one", "echo bad > app.js");
  repo.write({ [`${directory}/app.js`]: "good\n" });
  const { sessions } = await result(repo, "compare", "--exec", "grep good app.js && touch report.xml");
  expect(sessions[1].check).toMatchObject({ exitCode: 0, looseEdits: ["app.js"], leftChanged: ["report.xml"] });
  expect(repo.run("compare", "--exec", "true").stderr).toContain("A merge would not bring them");

  repo.turn("Other work", "true", "--new");
  expect(repo.json("merge", session).notes).toEqual([
    expect.stringContaining("edits to app.js, report.xml since its last turn do not come"),
    expect.stringContaining('in place of "Other work"'),
  ]);
});
