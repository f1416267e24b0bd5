import { expect, test } from "bun:test";
import { acpSite, userConfig } from "../../support/agents/acp";
import { BINARY } from "../../support/sandbox";
import { installedProject } from "../../support/scenarios/installed";
import { worktreesBeside } from "../../support/scenarios/killed-fanout";
import { until } from "../../support/scenarios/recording";
import { result, start } from "../../support/scenarios/sending";
import { lacksProc, processesIn } from "../../support/system/processes";
import { startScreen } from "../../support/system/screen";
import { lacks } from "../../support/system/tools";

const NOTE_VARIABLES = 'echo "$MENDCODE_PROJECT $MENDCODE_PORT"';
const configured = (setup: string) => ({ ".mendcode.yaml": JSON.stringify({ worktree: { setup } }) });

test("the set-up, `run` and `resume` get the project and the fork's own port", () => {
  using repo = installedProject();
  const setup = `cat node_modules/dep/index.js > seen.local; ${NOTE_VARIABLES} >> seen.local`;
  const first = repo.json("fork", "--worktree", "--setup", setup);
  const second = repo.json("-C", first.directory, "fork", "--worktree");

  expect(repo.read(`${first.directory}/seen.local`)).toBe(`dep\n${repo.root} ${first.port}\n`);
  expect(Math.abs(first.port - second.port)).toBeGreaterThanOrEqual(10);
  expect(repo.run("-C", second.directory, "run", "--", "sh", "-c", NOTE_VARIABLES).stdout).toBe(
    `${repo.root} ${second.port}\n`,
  );
  expect(repo.run("run", "--", "sh", "-c", NOTE_VARIABLES).stdout).toBe(" \n");

  repo.write({ "../bin/claude": `#!/bin/sh\n${NOTE_VARIABLES}\n` });
  repo.sh("chmod +x ../bin/claude");
  repo.env.PATH = `${repo.base}/bin:${repo.env.PATH}`;
  const resume = ["resume", first.session, "--agent", "claude"];
  const expected = `${repo.root} ${first.port}\n`;
  expect([repo.run(...resume).stdout, repo.sh(repo.run(...resume, "--print").stdout)]).toEqual([expected, expected]);
});

test("what the set-up writes is not the fork's work, though the user's edits after it are", () => {
  using repo = installedProject();
  const setup = "echo $MENDCODE_PORT | tee port.txt db.local >> packages/lib/index.js";
  const { directory, session, notes } = repo.json("fork", "--worktree", "--setup", setup);
  expect(notes).toEqual([expect.stringContaining("The set-up changed packages/lib/index.js, port.txt.")]);
  repo.write({ [`${directory}/mine.txt`]: "mine\n" });
  repo.json("-C", directory, "run", "--", "touch", "new.js");

  expect(repo.json("compare").sessions[1]).toMatchObject({ session, files: 2 });
  expect(repo.json("merge", "--clean").files.restored).toEqual(["mine.txt", "new.js"]);
  expect([repo.exists(directory), repo.run("replay", session, "--strict").exitCode]).toEqual([false, 0]);
  expect([repo.json("doctor").problems, repo.fsck()]).toEqual([[], ""]);
});

test("the project's command runs once it is approved, and not again when it has changed", () => {
  using repo = installedProject(configured("touch one.local"));
  const ran = (name, ...flags) => repo.exists(`${repo.json("fork", "--worktree", ...flags).directory}/${name}.local`);

  const { exitCode, stderr } = repo.run("fork", "--worktree");
  expect([exitCode, stderr]).toEqual([
    0,
    expect.stringMatching(/not approved:\n {2}touch one.local\nGoing on without/),
  ]);
  expect([ran("one"), ran("one", "--approve-setup"), ran("one"), ran("one", "--setup", "")]).toEqual([
    false,
    true,
    true,
    false,
  ]);
  repo.write(configured("touch two.local"));
  expect([ran("two"), ran("two", "--setup", "touch two.local"), ran("two")]).toEqual([false, true, false]);
});

test("the user's own command needs no approval, and lends none to the project's", () => {
  using repo = installedProject();
  userConfig(repo, { worktree: { setup: "echo mine" } });
  expect(repo.json("fork", "--worktree").setup).toMatchObject({ command: "echo mine", exitCode: 0, output: "mine\n" });
  repo.write(configured("echo theirs"));
  const { setup, unapprovedSetup } = repo.json("fork", "--worktree");
  expect([setup, unapprovedSetup]).toEqual([undefined, "echo theirs"]);
  repo.write({ ".mendcode.yaml": "worktree:\n  projectSetup: x\n" });
  expect(repo.refusal("compare").message).toContain("worktree.projectSetup is not a setting");
});

test.skipIf(lacks("tmux"))("on a terminal the command is shown as text, and a yes is kept", async () => {
  using repo = installedProject(configured("touch one.local #\u001b[2K"));
  using screen = startScreen(repo, ["sh", "-c", '"$0" fork --worktree; sleep 600', BINARY], 80, 24);
  await screen.shows("until it changes?");
  expect(screen.text()).toContain("touch one.local #\\u001b[2K");
  screen.press("y");
  await screen.shows("The set-up command ran");
  expect(repo.json("fork", "--worktree").setup.exitCode).toBe(0);
});

test("a set-up that fails leaves the fork, shows its output and exits 1", () => {
  using repo = installedProject();
  const { exitCode, stdout } = repo.run(
    "fork",
    "--worktree",
    "../try",
    "--setup",
    "touch half.local; echo No way; exit 3",
  );
  expect([exitCode, stdout]).toEqual([1, expect.stringMatching(/exited with status 3.*\n {2}No way/)]);
  repo.json("-C", "../try", "session", "remove-worktree");
});

test.skipIf(lacksProc())("Ctrl-C ends the set-up, and says what is left", async () => {
  using repo = installedProject();
  const { child, done } = start(repo, "fork", "--worktree", "../try", "--setup", "touch begun.local; sleep 600");
  await until(() => repo.exists("../try/begun.local"));
  child.kill("SIGINT");
  expect(await done).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("was not made ready to run") });
  expect(processesIn(repo)).toEqual([]);
  repo.json("-C", "../try", "session", "remove-worktree");
});

test("each agent of a fan-out starts after its set-up, with its copies and its own port", async () => {
  using repo = installedProject();
  acpSite({ ant: [], bee: [] }, repo);
  const prompt = `run cat port.local node_modules/dep/index.js > seen.txt; ${NOTE_VARIABLES} >> seen.txt`;
  const { sessions } = await result(
    repo,
    "fanout",
    prompt,
    "ant",
    "bee",
    "--setup",
    "echo $MENDCODE_PORT > port.local",
  );

  for (const { directory, port, label } of sessions) {
    expect(directory).toStartWith(`${repo.root}-${label}-run-cat`);
    expect(repo.read(`${directory}/seen.txt`)).toBe(`${port}\ndep\n${repo.root} ${port}\n`);
  }
  expect(new Set(sessions.map(({ port }) => port)).size).toBe(2);
});

test("a fan-out whose set-up fails starts no agent, and leaves nothing", () => {
  using repo = installedProject();
  const site = acpSite({ ant: [], bee: [] }, repo);
  const setup = "touch made.txt made.local; if [ -e ~/once ]; then echo No way; exit 3; fi; touch ~/once";
  expect(repo.refusal("fanout", "say Hello", "ant", "bee", "--setup", setup).message).toMatch(
    /status 3.\nNo way\nNo agent/,
  );
  expect([worktreesBeside(repo), site.log(), repo.json("sessions").sessions.length]).toEqual([[], [], 1]);
});

test("`compare` gives a session without a worktree the copies and the set-up, and never sets up the user's own", async () => {
  using repo = installedProject();
  repo.json("fork", "--worktree", "--title", "Apart");
  repo.json("fork", "--title", "Here");
  repo.json("switch", repo.session);
  const check = async (...flags) =>
    (await result(repo, "compare", repo.session, "Apart", "Here", ...flags)).sessions.map(({ check }) => check);
  const codes = async (...flags) => (await check(...flags)).map(({ exitCode }) => exitCode);

  const needsCopies = 'test -f node_modules/dep/index.js -a -f .env -a -n "$MENDCODE_PORT"';
  expect(await codes("--exec", needsCopies)).toEqual([0, 0, 0]);
  expect(await codes("--exec", needsCopies, "--no-copy")).toEqual([0, 0, 1]);
  expect(await codes("--exec", "test -f a.local", "--setup", "touch a.local")).toEqual([1, 0, 0]);
  const failed = { exitCode: 3, inSetup: true };
  expect(await check("--exec", "true", "--setup", "exit 3")).toMatchObject([{ exitCode: 0 }, failed, failed]);
});

test("`bisect` and `replay` use the copies and the configured set-up only with --copy", async () => {
  using repo = installedProject();
  userConfig(repo, { worktree: { setup: "touch ready.local" } });
  repo.turn("Break it", { "app.js": "broken\n" });
  const exec = ["--exec", "cat ready.local node_modules/dep/index.js && echo x > data/dev.db && grep -q app app.js"];

  expect(repo.run("bisect", ...exec, "--copy").stdout).toContain("First failure: turn 2");
  expect(repo.run("bisect", ...exec).stderr).toContain("--copy");
  expect(repo.run("replay", ...exec, "--copy").stdout).toContain("First failure: turn 2");
  expect(repo.read("data/dev.db")).toBe("rows\n");
});

test.each([
  ["fork", "--setup", "true"],
  ["fork", "--no-copy"],
  ["compare", "--setup", "true"],
  ["bisect", "--exec", "true", "--credentials"],
  ["merge", "--others"],
  ["merge", "--clean", "--dry-run"],
])("%s %s is wrong usage", (...args) => {
  using repo = installedProject();
  expect(repo.run(...args).exitCode).toBe(2);
});

test("an activated environment of the project's does not follow a command into the fork", async () => {
  using repo = installedProject({ "tools/keep": "" });
  repo.write({ "env.local/pyvenv.cfg": "", "env.local/bin/python": "" });
  const { directory } = repo.json("fork", "--worktree", "--no-copy");
  const path = (root) => `${root}/env.local/bin:${root}/tools:${repo.root}/node_modules:${process.env.PATH}`;
  Object.assign(repo.env, {
    PATH: path(repo.root),
    VIRTUAL_ENV: `${repo.root}/env.local`,
    PYTHONPATH: `/lib:${repo.root}`,
  });
  const { sessions } = await result(repo, "compare", "--exec", 'echo "$PATH $VIRTUAL_ENV $PYTHONPATH" > seen.local');
  expect(sessions).toHaveLength(2);
  for (const root of [repo.root, directory])
    expect(repo.read(`${root}/seen.local`)).toBe(`${path(root)} ${root}/env.local /lib:${root}\n`);
});
