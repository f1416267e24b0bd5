import { describe, expect, test } from "bun:test";
import { rmSync } from "node:fs";
import { generateHistory, markerOf } from "../../bench/history";
import { sandbox } from "../../support/sandbox";
import { onScreen, threeTurns } from "../../support/scenarios/browse";
import { call, HOSTILE, numbered, reply, talk } from "../../support/scenarios/export";
import { workedFork } from "../../support/scenarios/family";
import { until } from "../../support/scenarios/recording";
import { lacks } from "../../support/system/tools";

test.each([[[]], [["--json"]]])("off a terminal, browse %j is wrong usage and names what to run", (flags) => {
  using repo = sandbox();
  const { exitCode, stdout, stderr } = repo.run("browse", ...flags);
  expect(exitCode).toBe(2);
  expect(stdout + stderr).toContain("mendcode tree");
});

describe.skipIf(lacks("tmux"))("the browser", () => {
  test("opens on the newest turn, beside its conversation and its diff", async () => {
    using repo = threeTurns();
    using screen = onScreen(repo, ["browse"]);
    await screen.selects("3 Make the third file ← here");
    screen.press("Up", "Up");
    await screen.shows(/Made one with a teapot\.[\s\S]*A one\.txt +\+1 -0/);
    screen.press("C-d");
    await screen.shows("+line of one");
    screen.press("Left");
    await screen.shows(/\+line of one[\s\S]*\+line of three[\s\S]*\+line of two/);
  });

  test("hangs a fork from its turn, folds, and filters", async () => {
    using repo = threeTurns();
    workedFork(repo, "cache", "2");
    repo.json("label", "--turn", "1", "solid");
    repo.json("undo");
    using screen = onScreen(repo, ["browse"], { columns: 60 });
    const list = () =>
      screen
        .text()
        .split("\n")
        .slice(2, 12)
        .map((line) => line.slice(2, 50).trimEnd())
        .filter(Boolean);
    await screen.selects("2 Make");
    expect(list()).toEqual([
      "▾ Make the first file current",
      "├ 1 Make the first file [solid]",
      "├ 2 Make the second file ← here",
      "│ └ ▾ cache",
      "│   ├ ▸ inherited, to turn 2",
      "│   └ 3 Try cache",
      "└ 3 Make the third file (undone)",
    ]);
    screen.press("Down", "Left");
    await screen.selects("▸ cache");
    screen.press("C-f");
    await screen.shows("live only");
    expect(list().join()).not.toMatch(/Try cache|third/);
    screen.press("Right", "C-f");
    await screen.shows("labelled only");
    expect(list()).toEqual(["▾ Make the first file current", "└ 1 Make the first file [solid]"]);
    screen.press("C-f");
    await screen.shows("sessions only");
    expect(list()).toEqual(["▾ Make the first file current", "└ • cache"]);
  });

  test("finds replies, labels and sessions as you type, and keeps the place when the search ends", async () => {
    using repo = threeTurns();
    repo.json("label", "--turn", "1", "solid");
    repo.json("session", "tag", "api");
    repo.turn("Something else", { "else.txt": "1\n" }, "--new");
    using screen = onScreen(repo, ["browse"]);
    await screen.selects("Something else");
    screen.write("/kettle");
    await screen.selects("2 .*kettle");
    screen.press("Escape");
    await screen.selects("├ 2 Make the second file");
    for (const [query, shown] of [
      ["solid", /1\/1\n[\s\S]*❯ 1 Make the first file \[solid\]/],
      ["tag:ap", /❯ • Make the first file #api/],
      ["re:(", /re:\( does not work/],
      ["zebra", /Nothing matches/],
    ] as const) {
      screen.press("C-u");
      screen.write(query);
      await screen.shows(shown);
    }
  });

  test("takes a paste as text, whatever keys it spells", async () => {
    using repo = threeTurns();
    using screen = onScreen(repo, ["browse"]);
    await screen.selects("third");
    screen.paste("with\na\x03teapot\n");
    await screen.shows(/› with a teapot▏[\s\S]*❯ 1 /);
    expect(screen.text()).not.toContain("Undo");
  });

  test("drops to one column when narrow, and follows a resize", async () => {
    using repo = threeTurns();
    talk(repo, "日本語のプロンプト".repeat(9), [call("Bash", {}, numbered("row", 60)), reply("幅の広い文字")]);
    using screen = onScreen(repo, ["browse"]);
    await screen.shows("幅の広い文字");
    const lines = screen.text().split("\n").slice(2, 22);
    expect(new Set(lines.map((line) => Bun.stringWidth(line.split("│")[0] ?? "")))).toEqual(new Set([54]));
    screen.tmux("resize-window", "-x", "41", "-y", "16");
    await screen.shows(/\n─{41}\n enter actions[\s\S]*esc quit/);
    expect(screen.text()).not.toContain("Conversation");
    screen.press("Tab", "C-o", "End");
    await screen.shows(/row 60[\s\S]*幅の広い文字/);
    screen.tmux("resize-window", "-x", "12", "-y", "4");
    await screen.shows("Too small");
  });

  test("shows recorded control codes as text, and no colour under NO_COLOR", async () => {
    using repo = sandbox({ "a.txt": "0\n" });
    talk(repo, HOSTILE, [reply(HOSTILE)], { "\x1b[31mred": HOSTILE });
    using screen = onScreen(repo, ["browse"], { rows: 60, env: { NO_COLOR: "1" } });
    for (const tab of ["[Conversation]", "[Diff]"]) {
      await screen.shows(tab);
      await screen.shows("\\u001b]0;title\\u0007");
      expect(screen.tmux("capture-pane", "-p", "-e")).not.toMatch(/[^\P{Cc}\n]|\u202e/u);
      screen.press("C-d");
    }
    expect(screen.tmux("display", "-p", "#{pane_title}")).not.toBe("title\n");
  });

  test("shows a turn while another process records it", async () => {
    using repo = threeTurns();
    using screen = onScreen(repo, ["browse"]);
    await screen.selects("third");
    repo.json("turn", "begin", "-m", "Work in progress");
    await screen.shows("4 Work in progress working");
    repo.json("turn", "end");
    await screen.shows("4 Work in progress ← here");
    await screen.selects("third");
  });

  test("goes on when a turn is damaged", async () => {
    using repo = threeTurns();
    const blob = repo.git("rev-parse", `${repo.json("show").commit}:turn.json`);
    rmSync(`${repo.root}/.git/objects/${blob.slice(0, 2)}/${blob.slice(2)}`);
    using screen = onScreen(repo, ["browse"]);
    await screen.shows("doctor");
    screen.press("Up");
    await screen.shows("kettle");
  });

  test("pages through a long session and its search results", async () => {
    using repo = sandbox({ "a.txt": "0\n" });
    await generateHistory(repo, { turns: 250 });
    using screen = onScreen(repo, ["browse"]);
    await screen.selects("250 Step 250");
    screen.press("Home", "Down");
    await screen.selects("1 Step 1:");
    screen.write(markerOf(1, 123));
    await screen.selects("123 ");
    screen.press("C-u");
    screen.write("Step");
    await screen.shows("/101+");
    await until(() => screen.press("End") === "" && screen.text().includes("251/251\n"));
  });
});
