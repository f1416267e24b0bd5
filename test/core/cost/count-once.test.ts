import { expect, test } from "bun:test";
import { countOnce } from "../../../core/cost/count-once";

/** `spans` has each span's tokens by its id. */
function held(holder, turnId, fields = {}, spans = { first: 10 }) {
  const billed = Object.entries(spans).map(([id, input]) => ({
    id,
    charges: [{ usage: { input, output: 0, cacheRead: 0, cacheWrite: 0 } }],
  }));
  return {
    holder,
    bill: { number: 1, turnId, at: 59_000, agent: "claude", prompt: "Go on", spans: billed, ...fields },
  };
}

const row = { imported: "row" };

test.each([
  ["an inherited or fetched turn", [held("a", "t"), held("b", "t")], ["a 10"]],
  [
    "a turn to which parent and fork each added",
    [held("a", "t", {}, { first: 10, late: 1 }), held("b", "t", {}, { first: 10, summary: 2 })],
    ["a 11", "b 2"],
  ],
  [
    "one prompt given to two agents",
    [held("a", "t", { promptId: "p" }), held("b", "u", { promptId: "q" })],
    ["a 10", "b 10"],
  ],
  [
    "a turn that went on in another worktree",
    [held("a", "t", { promptId: "p" }), held("b", "u", { promptId: "p" })],
    ["a 10"],
  ],
  [
    "two prompts with one id",
    [held("a", "t", { promptId: "p" }), held("b", "u", { promptId: "p", prompt: "Stop" })],
    ["a 10", "b 10"],
  ],
  ["an imported export", [held("a", "u", { imported: "t", prompt: "Hidden" }), held("b", "t")], ["b 10"]],
  ["an export of an import", [held("a", "u", { imported: "t" }), held("b", "t", row)], ["b 10"]],
  [
    "an import that has more than the hooks saw",
    [held("a", "t", { promptId: "p" }), held("b", "u", { ...row, promptId: "p", at: 9e6 }, { first: 15 })],
    ["b 15"],
  ],
  [
    "an import of a recorded turn, with no id in common",
    [held("a", "u", { ...row, at: 61_000 }), held("b", "t")],
    ["b 10"],
  ],
  ["the logs of two agents", [held("a", "t", row), held("b", "u", { ...row, agent: "pi" })], ["a 10", "b 10"]],
  [
    "the logs of two runs side by side",
    [held("a", "t", { ...row, promptId: "p" }), held("b", "u", { ...row, promptId: "q", at: 59_001 })],
    ["a 10", "b 10"],
  ],
  ["the logs of a fork and its parent", [held("a", "t", row), held("b", "u", row, { first: 4 })], ["a 10"]],
  ["the same prompt at another time", [held("a", "t", row), held("b", "u", { ...row, at: 119_001 })], ["a 10", "b 10"]],
  [
    "the same prompt with other tokens",
    [held("a", "t", row), held("b", "u", { imported: "other" }, { first: 4 })],
    ["a 10", "b 4"],
  ],
  [
    "a prompt that was repeated, in two copies of the session",
    [held("a", "t"), held("a", "u"), held("b", "v", row), held("b", "w", { imported: "next" })],
    ["a 10", "a 10"],
  ],
])("%s", (_, turns, expected) => {
  const inputOf = ({ spans }) => spans.reduce((sum, { charges }) => sum + charges[0].usage.input, 0);
  expect(countOnce(turns).map(({ holder, bill }) => `${holder} ${inputOf(bill)}`)).toEqual(expected);
});
