import { expect, test } from "bun:test";
import { checkOf } from "../../../core/ship/checks";
import { draftMessage, withTrailers } from "../../../core/ship/commit-message";
import { headlineOf, isAssent, summaryOf } from "../../../core/ship/prose";

test.each([
  ["please fix the login. It fails on Safari.", "Fix the login"],
  ["ok, now can you add tests for `parse`, please?", "Add tests for `parse`"],
  ["fooBar() throws on e.g. Safari", "fooBar() throws on e.g. Safari"],
  ["```\nstack trace\n```\nwhy does this crash", "Why does this crash"],
  ["next.config.js is wrong", "next.config.js is wrong"],
  ["#12 is back", "12 is back"],
  [`make ${"it very ".repeat(20)}fast`, `Make ${"it very ".repeat(8)}it…`],
])("the subject of %j is %j", (prompt, subject) => expect(headlineOf(prompt)).toBe(subject));

test.each([
  ["Yes, go ahead!", true],
  ["continue", true],
  ["yes, but keep the old name", false],
])("%j only assents: %p", (prompt, expected) => expect(isAssent(prompt)).toBe(expected));

test.each([
  ["Done.", []],
  ["## Summary\n\nIt works.\n\nHere it is:\n\n```js\ncode\n```\n\nWould you like more?", ["It works."]],
  [`Short.\n\n${"long ".repeat(30)}\n\nShort again.`, ["Short."]],
])("the summary of %j is %j", (reply, summary) => expect(summaryOf(reply, 100)).toEqual(summary));

const story = (prompt: string, reply = "", agent = "codex") =>
  ({ prompt, reply, turn: { kind: "turn", agent, model: "m" } }) as never;

test("a message for several turns lists their requests, and wraps", () => {
  const stories = [story("add login", `- ${"word ".repeat(20)}\n- #1 too`), story("yes"), story("add logout")];
  expect(draftMessage(stories)).toBe(
    `Add login\n\n- Add login\n- Add logout\n\n- ${"word ".repeat(13).trim()}\n  ${"word ".repeat(7).trim()}\n- #1 too\n`,
  );
});

test.each([
  ["Fix: it", "Fix: it\n\nAssisted-by: codex:m\n"],
  ["Fix\n\nTicket: 7\n", "Fix\n\nTicket: 7\nAssisted-by: codex:m\n"],
])("%j gets its trailer once", (message, expected) => {
  expect(withTrailers(message, [story("a"), story("b"), story("c", "", "mendcode")])).toBe(expected);
});

test.each([
  ["npm test", "completed", "# pass 3\n# fail 0", { command: "npm test", result: "passed", summary: "pass 3, fail 0" }],
  ["cd /work/app && CI=1 npx vitest run", "failed", "", { command: "CI=1 npx vitest run", result: "failed" }],
  [
    "bash -lc python -m pytest -q",
    "completed",
    "== 2 passed in 0.1s ==",
    { result: "passed", summary: "2 passed in 0.1s" },
  ],
  ["cargo test 2>&1 | tail -5", "completed", "", { command: "cargo test", result: "ran" }],
  ["./test.sh &", "completed", "", { result: "ran" }],
  ["npm run lint || true", "completed", "", { result: "ran" }],
  ["npm test", "completed", "Output: no\nExit Code: 1", { result: "failed" }],
  ["npm test", "completed", "Command running in background with ID: b1", { result: "ran" }],
  ["npm test", "denied", "", undefined],
  ["npm install --save-dev test", "completed", "", undefined],
  ["cat test.js", "completed", "", undefined],
  ["git commit -m 'add test'", "completed", "", undefined],
])("the check in %j, %s", (command, status, text, expected) => {
  const check = checkOf({ itemId: "", kind: "tool", status, text, tool: { name: "Bash", input: { command } } });
  if (expected) expect(check).toMatchObject(expected);
  else expect(check).toBeUndefined();
});
