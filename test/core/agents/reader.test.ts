import { expect, test } from "bun:test";
import { readRows } from "../../../core/agents/shared/reader/conversation";
import { rowsToResume } from "../../../core/agents/shared/reader/resuming";

/** Each row is the list of its own parts. */
const reader = { parse: (row) => row, partsOf: (row) => row, stored: (row) => row };
const tool = { name: "read" };
const call = { kind: "call", id: "c", tool };
const result = { kind: "result", id: "c", text: "No such file", status: "failed" };
const reply = { kind: "reply", id: "m", text: "Waiting" };
const tokens = (output, id) => ({ kind: "usage", id, usage: { input: 0, output, cacheRead: 0, cacheWrite: 0 } });
const ending = (outcome, yields) => ({ kind: "ending", outcome, yields });

// Compared as JSON, since the order of the keys is part of what is stored.
test.each([
  [
    "a call without a result is interrupted",
    [call],
    [{ itemId: "c", kind: "tool", text: "", status: "interrupted", tool }],
  ],
  [
    "a result joins its call, across other items",
    [call, reply, result],
    [
      { itemId: "c", kind: "tool", text: "No such file", status: "failed", tool },
      { itemId: "m", kind: "agent_message", text: "Waiting", status: "completed" },
    ],
  ],
  [
    "a result whose call was read earlier names no tool",
    [result],
    [{ itemId: "c", kind: "tool", text: "No such file", status: "failed" }],
  ],
  [
    "the model's copy and an empty reply make none",
    [
      { ...reply, only: "model" },
      { ...reply, text: "" },
    ],
    [],
  ],
  [
    "a compaction of several rows is one notice",
    [{ kind: "compaction", id: "n" }, { kind: "compaction" }],
    [{ itemId: "n", kind: "notice", text: "Conversation compacted", status: "completed", source: "compaction" }],
  ],
])("items: %s", (_, parts, expected) => {
  expect(JSON.stringify(readRows(reader, [parts]).items)).toBe(JSON.stringify(expected));
});

test.each([
  ["add up", [tokens(1), tokens(2)], undefined, 3],
  ["count once for an id, as last logged", [tokens(1, "a"), tokens(2, "a"), tokens(4, "b")], undefined, 6],
  ["are not counted again", [tokens(1, "a"), tokens(4, "b")], "a", 4],
])("tokens %s", (_, parts, counted, expected) => {
  expect(readRows(reader, [parts], { counted }).usage.output).toBe(expected);
});

test.each([
  [[ending("failed"), ending("completed")], "completed"],
  [[ending("completed"), ending(undefined)], undefined],
  [[ending("interrupted"), ending("completed", true)], "interrupted"],
  [[ending("completed", true), ending("failed")], "failed"],
])("the outcome after %j is %p", (parts, expected) => {
  expect(readRows(reader, [parts]).outcome).toBe(expected);
});

test("history is stored and makes no items, and a briefing is not stored", () => {
  const reading = readRows(reader, [[{ kind: "briefing" }], [call]], { history: [[reply]] });
  expect(reading).toMatchObject({ items: [{ itemId: "c" }], native: [[reply], [call]], historyRows: 1 });
});

test.each([
  ["all by default", {}, ["reasoning", "compaction", "call", "result"]],
  ["no reasoning", { keepsReasoning: false }, ["compaction", "call", "result"]],
  ["no compaction", { keepsCompaction: false }, ["reasoning", "call", "result"]],
])("a resume has %s, and never a result without its call", (_, keeps, expected) => {
  const rows = [[{ kind: "reasoning" }], [{ kind: "compaction" }], [{ ...result, id: "lost" }], [call], [result]];
  const turn = { rows, keepsCompaction: true, keepsReasoning: true, ...keeps };
  expect(rowsToResume(reader, [turn]).map(([{ kind }]) => kind)).toEqual(expected);
});
