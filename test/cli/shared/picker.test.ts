import { describe, expect, test } from "bun:test";
import { BINARY } from "../../support/sandbox";
import { onScreen, SHELL_MODES, threeTurns } from "../../support/scenarios/browse";
import { startScreen } from "../../support/system/screen";
import { lacks } from "../../support/system/tools";

function twoSessions() {
  const repo = threeTurns();
  const first: string = repo.json("status").session;
  const second = repo.turn("Write the manual", { "manual.md": "1\n" }, "--new").session;
  return Object.assign(repo, { first, second });
}

test("off a terminal nothing is picked", () => {
  using repo = twoSessions();
  expect([repo.run("switch").exitCode, repo.run("fork", "--pick").exitCode]).toEqual([2, 2]);
  expect(repo.json("export").sessionId).toBe(repo.second);
  expect(repo.run("fork", "1", "--pick").stderr).toContain("not both");
});

describe.skipIf(lacks("tmux"))("on a terminal", () => {
  test("fork --pick offers every turn, starts at the newest live one, and forks at the one that is found", async () => {
    using repo = threeTurns();
    repo.json("undo");
    using screen = onScreen(repo, ["fork", "--pick", "--title", "Picked"]);
    await screen.selects("2 Make the second");
    expect(screen.text()).toContain("third");
    screen.press("teapot", "Enter");
    await screen.ends(0);
    expect(repo.json("tree").nodes[1]).toMatchObject({ title: "Picked", atTurn: 1 });
    expect(repo.exists("two.txt")).toBe(false);
  });

  test("the command's own question still gets its keys after the picker", async () => {
    using repo = threeTurns();
    repo.write({ "three.txt": "mine\n" });
    using screen = onScreen(repo, ["fork", "--pick"]);
    await screen.selects("third");
    screen.press("Up", "Enter");
    await screen.shows("Overwrite them");
    screen.press("Up", "Enter");
    await screen.ends(0);
    expect(repo.exists("three.txt")).toBe(false);
  });

  test("switch goes to the session that is found", async () => {
    using repo = twoSessions();
    using screen = onScreen(repo, ["switch"]);
    await screen.selects("Write the manual current");
    screen.press("first", "Enter");
    await screen.ends(0);
    expect(repo.json("status").session).toBe(repo.first);
  });

  test("export writes the session that is picked", async () => {
    using repo = twoSessions();
    using screen = onScreen(repo, ["export", "-o", "out.json"]);
    await screen.selects("Write the manual");
    screen.press("Down", "Enter");
    await screen.ends(0);
    expect(JSON.parse(repo.read("out.json")).sessionId).toBe(repo.first);
  });

  test.each(["Escape", "C-c"])("%s cancels, and changes nothing", async (key) => {
    using repo = twoSessions();
    using screen = onScreen(repo, ["switch"]);
    await screen.selects("Write the manual");
    screen.press("Down", key);
    await screen.ends(1);
    expect(screen.modes()).toBe(SHELL_MODES);
    expect(repo.json("status").session).toBe(repo.second);
  });

  test("--json, a redirection and a dumb terminal get no picker", async () => {
    using repo = twoSessions();
    const script = `"$0" export --json -o a.json; "$0" export > b.json; TERM=dumb "$0" export -o c.json
      "$0" switch --json; echo "exit $?"; exec cat`;
    using screen = startScreen(repo, ["sh", "-c", script, BINARY], 120, 24);
    await screen.shows("exit 2");
    for (const name of ["a", "b", "c"]) expect(JSON.parse(repo.read(`${name}.json`)).sessionId).toBe(repo.second);
  });
});
