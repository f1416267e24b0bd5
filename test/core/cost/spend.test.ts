import { expect, test } from "bun:test";
import { findAdapter } from "../../../core/agents/registry";
import { readRows } from "../../../core/agents/shared/reader/conversation";
import { requestsIn, spendsOf } from "../../../core/cost/spend";

const tokens = (input) => ({ input, output: 0, cacheRead: 0, cacheWrite: 0 });
const request = (model, input) => ({ model, usage: tokens(input), isOneRequest: true });

// A span of 100 tokens on the model `main`. A sum of requests is marked with a plus.
test.each([
  ["no rows", [], [], ["main 100+"]],
  ["a change of model", [request("a", 30), request("b", 70)], [], ["a 30", "b 70"]],
  ["a row without a model", [request(undefined, 100)], [], ["main 100"]],
  ["rows that lack some tokens", [request("a", 30)], [], ["a 30", "main 70+"]],
  ["history before the turn", [request("old", 10), request("a", 100)], [], ["a 100"]],
  ["a sub-agent", [request("a", 60)], [{ model: "small", usage: tokens(40) }], ["a 60", "small 40+"]],
  ["a sub-agent that names no model", [], [{ usage: tokens(40) }], ["main 60+", "undefined 40+"]],
])("%s", (_, requests, subAgents, expected) => {
  const spends = spendsOf({ model: "main", usage: tokens(100), subAgents }, requests);
  const shown = spends.map(({ model, usage, isOneRequest }) => `${model} ${usage.input}${isOneRequest ? "" : "+"}`);
  expect(shown.sort()).toEqual(expected);
});

/** The requests in the rows that history keeps of these. */
function stored(agent, values) {
  const { reader } = findAdapter(agent);
  const { native } = readRows(reader, values.map(reader.parse));
  return requestsIn(reader, JSON.parse(JSON.stringify(native)));
}

const opencode = (cost) => ({
  info: { id: "r", role: "assistant", modelID: "m", tokens: { input: 5 }, cost },
  parts: [],
});
const REPLIES = {
  pi: (total) => ({
    type: "message",
    id: "r",
    message: { role: "assistant", content: [], model: "m", usage: { input: 5, cost: { total } } },
  }),
  opencode,
  kilo: opencode,
  cline: (cost) => ({
    id: "r",
    role: "assistant",
    content: "Hi",
    modelInfo: { id: "m" },
    metrics: { inputTokens: 5, cost },
  }),
};

test.each(Object.keys(REPLIES))("%s's own price is stored, and only an amount above 0 is one", (agent) => {
  expect(stored(agent, [REPLIES[agent](0.25)])).toEqual([{ ...request("m", 5), reported: 0.25 }]);
  for (const cost of [0, -1, "1", null, undefined])
    expect(stored(agent, [REPLIES[agent](cost)])).toEqual([request("m", 5)]);
});

test("the rows of one Claude Code reply are one request, with its hour's cache", () => {
  const usage = { cache_creation_input_tokens: 9, cache_creation: { ephemeral_1h_input_tokens: 4 } };
  const row = (uuid) => ({ type: "assistant", uuid, message: { id: "one", model: "m", content: "Hi", usage } });
  expect(stored("claude", [row("a"), row("b")])).toMatchObject([{ usage: { cacheWrite: 9 }, cacheWriteHour: 4 }]);
});
