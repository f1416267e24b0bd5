import { describe, expect, test } from "bun:test";
import { itemLines } from "../../../cli/screen/preview-items";
import { PLAIN } from "../../../cli/terminal/ui";
import { engineSite, say } from "../../support/agents/engine";
import { HookSession } from "../../support/agents/hooks";
import { sandbox } from "../../support/sandbox";
import { onScreen } from "../../support/scenarios/browse";
import { call, reply } from "../../support/scenarios/export";
import { lacks } from "../../support/system/tools";

test.each([
  ["counted", ["▸ 3 calls: Read ×2, Bash (1 failed)", "Agent", "Next.", "▸ 1 call: Edit"]],
  ["hidden", ["Agent", "Next."]],
])("tool calls can be %s", (calls, expected) => {
  const read = call("Read", {}, "text");
  const items = [read, call("Bash", {}, "no", "failed"), read, reply("Next."), call("Edit", {}, "")];
  const lines = [...itemLines(items, { width: 60, theme: PLAIN, isFull: false, calls })];
  expect(lines.filter(Boolean)).toEqual(expected);
});

describe.skipIf(lacks("tmux"))("the browser", () => {
  test("pins, tags, renames, archives and restores a session", async () => {
    using repo = sandbox();
    repo.turn("Work", { a: "1\n" });
    repo.json("session", "tag", "old");
    const session = () => repo.json("session", "show");
    using screen = onScreen(repo, ["browse"]);
    await screen.selects("Work");
    screen.press("Enter", "p", "Enter", "t", "api color:red", "Enter", "Enter", "n", "Limits", "Enter", "Enter", "a");
    await screen.shows("✓ Archived");
    expect(session()).toMatchObject({
      title: "Limits",
      tags: ["old", "api"],
      color: "red",
      pinned: true,
      group: "settled",
    });
    screen.press("Enter", "a", "Enter", "p", "Enter", "t", "C-u", "Enter");
    await screen.shows("no tags");
    expect(session()).toMatchObject({ tags: [], group: "active" });
    screen.press("Enter", "t", 'a"b', "Enter");
    await screen.shows(/Not done[\s\S]*without quotes/);
  });

  test("recaps a session, and can be left while the model writes", async () => {
    using site = engineSite();
    site.repo.turn("Work", { a: "1\n" });
    const asked = Promise.withResolvers<void>();
    const held = Promise.withResolvers<never[]>();
    site.model.asides.push(say("One file was made."), () => {
      asked.resolve();
      return held.promise;
    });
    using screen = onScreen(site.repo, ["browse"]);
    await screen.selects("Work");
    screen.press("Enter", "R");
    await screen.shows(/One file was made\.[\s\S]*test\/small/);
    screen.press("w");
    await asked.promise;
    await screen.shows("The model is writing");
    screen.press("Escape");
    await screen.shows("esc quit");
    screen.press("Escape");
    await screen.ends(0);
    held.resolve([]);
  });

  test("opens on a running turn and keeps up with it, with its calls counted or hidden", async () => {
    using repo = sandbox();
    const agent = new HookSession(repo);
    agent.prompt("Work");
    agent.write({ "new.txt": "fresh\n" });
    agent.startCall("Bash", { command: "npm test" });
    using screen = onScreen(repo, ["browse"]);
    await screen.shows(/Write new\.txt[\s\S]*Bash \(running\) npm test[\s\S]*A new\.txt/);
    agent.row("assistant", [{ type: "text", text: "Only in the log." }]);
    await screen.shows("Only in the log.");
    screen.press("C-t");
    await screen.shows("2 calls: Write, Bash (1 running)");
    screen.press("C-t");
    await screen.shows("calls hidden");
    expect(screen.text()).not.toContain("Write");
    screen.press("Up");
    await screen.shows(/── Turn 1[\s\S]*Only in the log/);
    screen.press("C-d");
    await screen.shows("+fresh");
  });
});
