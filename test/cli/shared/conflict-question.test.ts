import { expect, test } from "bun:test";
import { BINARY, type Sandbox, sandbox } from "../../support/sandbox";
import { lines } from "../../support/scenarios/history";
import { guardedProject } from "../../support/scenarios/protected";
import { startScreen } from "../../support/system/screen";
import { lacks } from "../../support/system/tools";

/** Runs `undo` on a terminal of its own, and answers its question. */
async function answer(repo: Sandbox, keys: string[]): Promise<{ question: string; outcome: string }> {
  using screen = startScreen(repo, ["sh", "-c", '"$0" undo; echo "exit $?"; cat', BINARY], 160, 24);
  await screen.shows("Cancel");
  const question = screen.text();
  screen.press(...keys);
  await screen.shows(/exit \d/);
  return { question, outcome: screen.text() };
}

const MERGEABLE = { 5: "turn", 40: "mine" };

test.skipIf(lacks("tmux")).each([
  ["keeping the edits merges", MERGEABLE, ["Enter"], { 40: "mine" }, 0],
  ["overwriting forces", MERGEABLE, ["Down", "Enter"], {}, 0],
  ["cancelling changes nothing", MERGEABLE, ["Down", "Down", "Enter"], MERGEABLE, 1],
  ["Ctrl-C changes nothing", MERGEABLE, ["C-c"], MERGEABLE, 1],
  ["edits that cannot be merged default to cancel", { 5: "mine" }, ["Enter"], { 5: "mine" }, 1],
])("on a terminal a conflict is a question: %s", async (_, edits, keys, result, exitCode) => {
  using repo = sandbox({ "f.txt": lines() });
  repo.turn("Edit", { "f.txt": lines({ 5: "turn" }) });
  repo.write({ "f.txt": lines(edits) });
  const { question, outcome } = await answer(repo, keys);
  expect(question).toMatch(/f\.txt is no longer[\s\S]*Overwrite them/);
  expect(question.includes("Keep my edits")).toBe(edits === MERGEABLE);
  expect(outcome).toContain(`exit ${exitCode}`);
  expect(repo.read("f.txt")).toBe(lines(result));
});

test.skipIf(lacks("tmux")).each([
  ["yes takes it back", "y", ["one\n", "rows\n"], 0],
  ["no, the default, leaves it", "Enter", ["one\n", ""], 0],
  ["Ctrl-C changes nothing", "C-c", ["two\n", ""], 1],
])("on a terminal a changed protected file is a question: %s", async (_, key, files, exitCode) => {
  using repo = guardedProject();
  repo.turn("Edit", "echo two > app.js; : > dev.db");
  using screen = startScreen(repo, ["sh", "-c", '"$0" undo; echo "exit $?"; cat', BINARY], 80, 24);
  await screen.shows("or delete the protected dev.db?");
  screen.press(key);
  await screen.shows(`exit ${exitCode}`);
  expect([repo.read("app.js"), repo.read("dev.db")]).toEqual(files);
});
