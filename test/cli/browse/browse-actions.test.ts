import { describe, expect, test } from "bun:test";
import { chmodSync } from "node:fs";
import type { Sandbox } from "../../support/sandbox";
import { onScreen, SHELL_MODES, threeTurns } from "../../support/scenarios/browse";
import { workedFork } from "../../support/scenarios/family";
import { until } from "../../support/scenarios/recording";
import { lacks } from "../../support/system/tools";

const made = (repo: Sandbox) => ["one", "two", "three"].filter((name) => repo.exists(`${name}.txt`));

/** Opens the browser and presses keys. */
async function browsing(repo: Sandbox, keys: string[], env?: Sandbox["env"]) {
  const screen = onScreen(repo, ["browse"], { env });
  await screen.shows("esc quit");
  screen.press(...keys);
  return screen;
}

describe.skipIf(lacks("tmux"))("from the browser", () => {
  test("undo to here shows what it would do, needs a yes, and can be redone", async () => {
    using repo = threeTurns();
    using screen = await browsing(repo, ["Up", "Up", "Enter", "u"]);
    await screen.shows(/Would undo turns 2, 3[\s\S]*remove +two\.txt/);
    screen.press("Enter");
    await screen.shows("esc quit");
    expect(made(repo)).toEqual(["one", "two", "three"]);
    screen.press("Enter", "u", "y");
    await screen.shows(/third file \(undone\)[\s\S]*✓ Undid turns 2, 3/);
    expect(made(repo)).toEqual(["one"]);
    screen.press("Enter", "d", "y");
    await screen.shows("✓ Redid");
    expect(made(repo)).toEqual(["one", "two", "three"]);
    screen.press("Escape");
    await screen.ends(0);
    expect(screen.text()).toMatch(/Undid turns 2, 3[\s\S]*Redid turns 2, 3/);
  });

  test("a turn recorded while the question was open is not undone unseen", async () => {
    using repo = threeTurns();
    using screen = await browsing(repo, ["Enter", "u"]);
    await screen.shows("Would undo turn 3");
    repo.turn("Meanwhile", { "four.txt": "4\n" });
    screen.press("y");
    await screen.shows(/Something has changed[\s\S]*Would undo turns 3, 4/);
    expect(repo.exists("four.txt")).toBe(true);
  });

  test.each([
    ["k", "Keep my edits", "1\n2\n3\n4\nmine\n"],
    ["o", "Overwrite them", "1\n2\n3\n4\n5\n"],
  ])("a conflict is a question: %s", async (key, choice, result) => {
    using repo = threeTurns();
    repo.write({ "a.txt": "1\n2\n3\n4\n5\n" });
    repo.turn("Edit the top", { "a.txt": "top\n2\n3\n4\n5\n" });
    repo.write({ "a.txt": "top\n2\n3\n4\nmine\n" });
    using screen = await browsing(repo, ["Enter", "u"]);
    await screen.shows(choice);
    screen.press(key, "y");
    await screen.shows("✓ Undid turn 4");
    expect(repo.read("a.txt")).toBe(result);
  });

  test("a busy session is refused in the command's words", async () => {
    using repo = threeTurns();
    repo.json("turn", "begin", "-m", "Still going");
    using screen = await browsing(repo, ["Up", "Enter", "u"]);
    await screen.shows(repo.refusal("undo").message.slice(0, 30));
    expect(made(repo)).toHaveLength(3);
  });

  test.each([
    ["h", ["one", "two"], 1],
    ["k", ["one", "two", "three"], 1],
    ["w", ["one", "two", "three"], 2],
  ])("fork, answered with %s, selects the new session", async (key, files, worktrees) => {
    using repo = threeTurns();
    using screen = await browsing(repo, ["Up", "Enter", "f", key]);
    await screen.selects("\\(fork\\)");
    expect(repo.json("tree").nodes[1]).toMatchObject({ kind: "fork", atTurn: 2 });
    expect(made(repo)).toEqual(files);
    expect(repo.git("worktree", "list").split("\n")).toHaveLength(worktrees);
  });

  test("an undone turn is forked", async () => {
    using repo = threeTurns();
    repo.json("undo");
    using screen = await browsing(repo, ["Down", "Enter", "f", "h"]);
    await screen.selects("\\(fork\\)");
    expect(made(repo)).toEqual(["one", "two", "three"]);
  });

  test("a fork of a folded session is brought into view", async () => {
    using repo = threeTurns();
    using screen = await browsing(repo, ["Home", "Left", "Enter", "f", "k"]);
    await screen.selects("\\(fork\\) current");
  });

  test("a label is set, refused if it is a number, and removed", async () => {
    using repo = threeTurns();
    using screen = await browsing(repo, ["Up", "Enter", "l", "good 日本", "Enter"]);
    await screen.selects("\\[good 日本\\]");
    expect(repo.json("show", "2").label).toBe("good 日本");
    screen.press("Enter", "l", "C-u", "7", "Enter");
    await screen.shows("A bare number");
    screen.press("Enter", "Enter", "l", "C-u", "Enter");
    await screen.shows("Turn 2 has no label now");
  });

  test("copy reaches the terminal's clipboard", async () => {
    using repo = threeTurns();
    using screen = await browsing(repo, ["Up"]);
    screen.tmux("set", "-g", "set-clipboard", "on");
    for (const [key, text] of Object.entries({
      r: /^Made two with a kettle\.$/,
      d: /\+line of two/,
      m: /first[\s\S]*third/,
    })) {
      screen.press("Enter", "c", key);
      await until(() => text.test(screen.tmux("save-buffer", "-")));
    }
    await screen.shows("to the clipboard");
  });

  test("a fork is merged into its parent", async () => {
    using repo = threeTurns();
    workedFork(repo, "cache");
    using screen = await browsing(repo, ["Down", "Enter", "m", "a"]);
    await screen.shows(/Would merge[\s\S]*cache\.txt/);
    expect(repo.exists("cache.txt")).toBe(false);
    screen.press("y");
    await screen.shows("✓ Merged");
    expect(repo.read("cache.txt")).toBe("cache\n");
  });

  test("export asks before it replaces a file", async () => {
    using repo = threeTurns();
    repo.write({ "out.md": "mine" });
    using screen = await browsing(repo, ["Enter", "e", "C-u", "out.md", "Enter"]);
    await screen.shows("out.md already exists");
    expect(repo.read("out.md")).toBe("mine");
    screen.press("y");
    await screen.shows("✓ Exported 3 turns to out.md");
    expect(repo.read("out.md")).toContain("Made two with a kettle.");
  });

  test("resume comes back from a refusal, and hands the agent a terminal that is all its own", async () => {
    using repo = threeTurns();
    const agent = `${repo.base}/bin/claude`;
    repo.write({ [agent]: '#!/bin/sh\necho "agent ready"; read a; read b; echo "agent read $a and $b"; exit 7\n' });
    chmodSync(agent, 0o755);
    using screen = await browsing(repo, ["Enter", "r", "y"], { PATH: `${repo.base}/bin:${repo.env.PATH}` });
    await screen.shows("No agent has worked in this session");
    screen.press("Enter", "Enter", "r", "1");
    await screen.shows("agent ready");
    expect(screen.modes()).toBe(SHELL_MODES);
    await screen.enter("uno");
    await screen.enter("dos");
    await screen.ends(7);
    expect(screen.text()).toContain("agent read uno and dos");
  });
});
