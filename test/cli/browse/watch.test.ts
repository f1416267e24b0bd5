import { describe, expect, test } from "bun:test";
import { mkdirSync } from "node:fs";
import { HookSession } from "../../support/agents/hooks";
import { BINARY, type Sandbox, sandbox } from "../../support/sandbox";
import { askPermission } from "../../support/scenarios/board";
import { onScreen, SHELL_MODES } from "../../support/scenarios/browse";
import { until } from "../../support/scenarios/recording";
import { lacks } from "../../support/system/tools";

describe.skipIf(lacks("tmux"))("on a terminal", () => {
  test("the board follows a turn, and rings for its question and for its end", async () => {
    using repo = sandbox();
    repo.turn("Earlier work", "true");
    using screen = onScreen(repo, ["sessions", "--watch", "--bell"], { columns: 80 });
    await screen.shows("0 waiting, 0 working, 1 idle");
    screen.tmux("pipe-pane", `cat >> ${repo.base}/output`);
    const bells = () => repo.read(`${repo.base}/output`).split("\x07").length - 1;

    const agent = new HookSession(repo);
    agent.prompt("Build it");
    await screen.shows(/Build it\n {4}working {2}claude {2}on main\n.*Earlier work/);
    expect(bells()).toBe(0);
    const end = askPermission(agent, "make all");
    await screen.shows(/1 waiting[\s\S]*waiting [23]s for permission.*: Bash make all/);
    expect(bells()).toBe(1);
    end();
    await screen.shows("0 waiting, 1 working");
    agent.stop();
    await screen.shows(/Build it\n {4}idle {2}claude {2}on main {2}1 unreviewed/);
    await until(() => bells() === 2);

    screen.tmux("resize-window", "-x", "40", "-y", "5");
    await screen.shows(/2 idle {4,}q quits\n[\s\S]*and 1 more/);
  });

  test.each([
    ["q", 0],
    ["C-c", 130],
  ])("%s gives the terminal back", async (key, status) => {
    using repo = sandbox();
    using screen = onScreen(repo, ["sessions", "--watch"]);
    await screen.shows("No sessions to show yet.");
    screen.press(key);
    await screen.ends(status);
    expect(screen.modes()).toBe(SHELL_MODES);
  });

  test("browse says on a folded session that one of its forks waits", async () => {
    using repo = sandbox({ "a.txt": "a\n" });
    repo.turn("Earlier work", "true");
    const agent = new HookSession(repo, repo.json("fork", "--worktree").directory);
    repo.turn("Other work", "true", "--new");
    agent.prompt("Build it");
    askPermission(agent, "make");
    using screen = onScreen(repo, ["browse"]);
    await screen.shows(/▸ Earlier work 1 fork waiting/);
  });

  test("browse shows the state in the row, and the question in the preview", async () => {
    using repo = sandbox();
    const agent = new HookSession(repo);
    agent.prompt("Build it");
    agent.startCall("Bash", { command: "make" });
    using screen = onScreen(repo, ["browse"]);
    await screen.shows(/Build it working: Bash \d+s/);
    agent.send("PermissionRequest", { tool_name: "Bash", tool_input: { command: "make" } });
    await screen.shows(/Turn 1[\s\S]*waiting for permission.*Bash make/);
    screen.press("Up");
    await screen.shows(/Build it waiting \d+s[\s\S]*waiting for permission.*Bash make[\s\S]*claude {2}on main/);
    agent.interrupt();
    await screen.shows(/│ idle/);
  });
});

function watching(repo: Sandbox, cwd: string, ...args: string[]) {
  const file = `${repo.base}/watched`;
  repo.write({ [file]: "" });
  const child = Bun.spawn([BINARY, "sessions", "--watch", ...args], { cwd, env: repo.env, stdout: Bun.file(file) });
  const lines = () => repo.read(file).split("\n").slice(0, -1);
  return { lines, has: (count: number) => until(() => lines().length >= count), [Symbol.dispose]: () => child.kill() };
}

test("a pipe gets a line for each change, also when an agent dies and nothing is recorded", async () => {
  using repo = sandbox();
  const agent = Bun.spawn(["sleep", "100"]);
  using _agent = { [Symbol.dispose]: () => agent.kill() };
  const { session } = repo.json("turn", "begin", "-m", "Slow work", "--pid", String(agent.pid));
  using watch = watching(repo, repo.root);
  await watch.has(1);
  // Until the project is no longer listed anew at each look.
  await Bun.sleep(3500);
  const refs = repo.git("for-each-ref");
  agent.kill();
  await watch.has(2);
  expect(watch.lines().map((line) => line.slice(18))).toEqual(
    ["working", "idle"].map((state) => `${session}  Slow work  ${state}`),
  );
  expect(repo.git("for-each-ref")).toBe(refs);

  await Bun.sleep(1100);
  repo.turn("Quick work", "true", "--new");
  await until(() => watch.lines().at(-1).endsWith("Quick work  idle"));
});

test("--json prints the list at each change, and --all-projects finds a project that is new", async () => {
  using repo = sandbox();
  const other = `${repo.base}/other`;
  mkdirSync(other);
  repo.turn("Here", "true");
  expect(repo.run("-C", repo.home, "sessions", "--watch").exitCode).toBe(1);
  using watch = watching(repo, repo.home, "--all-projects", "--json");
  await watch.has(1);
  repo.turn("There", "true", "-C", other);
  await watch.has(2);
  const lists = watch.lines().map((line) => JSON.parse(line).sessions.map(({ project }) => project));
  expect(lists).toEqual([[repo.root], [other, repo.root]]);
});
