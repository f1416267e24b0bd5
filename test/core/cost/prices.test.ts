import { describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { calcPrice } from "@pydantic/genai-prices";
import { showCost } from "../../../cli/render/cost";
import { parseSettings } from "../../../core/config/parse";
import { listCostOf, listPricesOf } from "../../../core/cost/list-prices";
import { costOf, pricing } from "../../../core/cost/price";

const AT = Date.UTC(2026, 5, 1);
const tokens = (input, output = 0, cacheRead = 0, cacheWrite = 0) => ({ input, output, cacheRead, cacheWrite });

function listed(model, usage, { at = AT, ...more } = {}) {
  const prices = listPricesOf(model, at);
  return prices && listCostOf({ model, usage, isOneRequest: true, ...more }, prices);
}

describe("list prices", () => {
  test.each([
    ["claude-sonnet-4-5", 3],
    ["claude-sonnet-4-5-20250929", 3],
    ["Claude-Sonnet-4.5", 3],
    ["claude-opus-5[1m]", 5],
    ["claude-sonnet-4-5@20250929", 3],
    ["anthropic/claude-sonnet-4-5", 3],
    ["my-proxy/claude-sonnet-4-5", 3],
    ["openrouter/anthropic/claude-sonnet-4.5", 3],
    ["global.anthropic.claude-sonnet-4-5-20250929-v1:0", 3],
    ["models/gemini-2.5-pro", 1.25],
    ["gpt-5.2-codex", 1.75],
    ["qwen/qwen3-coder:free", 0],
    ["deepseek-r1:8b", undefined],
    ["ollama/deepseek-r1", undefined],
    ["claude-opus-99", undefined],
    ["mock-1", undefined],
    ["", undefined],
  ])("a million input tokens of %j cost %p", (model, dollars) => {
    expect(listed(model, tokens(1e6), { isOneRequest: false })).toBe(dollars);
  });

  test.each([
    ["each kind of token has its price", tokens(1000, 1000, 1000, 1000), {}, 0.003 + 0.015 + 0.0003 + 0.00375],
    ["an hour's cache costs more", tokens(0, 0, 0, 3000), { cacheWriteHour: 1000 }, 0.0075 + 0.006],
    ["a request at the limit has the base price", tokens(200_000), {}, 0.6],
    ["the cache counts towards a long request", tokens(1000, 0, 200_000), {}, 0.006 + 0.12],
    ["a sum of requests is no long request", tokens(1e6), { isOneRequest: false }, 3],
  ])("%s", (_, usage, more, dollars) => {
    expect(listed("claude-sonnet-4-5", usage, more)).toBeCloseTo(dollars, 9);
  });

  test("the price is that of the turn's date", () => {
    const at = (month) => listed("claude-opus-4-6", tokens(500_000), { at: Date.UTC(2026, month, 1) });
    expect([at(2), at(3)]).toEqual([5, 2.5]);
  });

  test.each(["claude-sonnet-4-5", "gpt-5.5", "gemini-2.5-pro", "kimi-k2"])(
    "%s costs what the library says",
    (model) => {
      for (const usage of [tokens(700, 50, 9000, 300), tokens(7000, 500, 300_000, 3000)]) {
        const theirs = {
          input_tokens: usage.input + usage.cacheRead + usage.cacheWrite,
          output_tokens: usage.output,
          cache_read_tokens: usage.cacheRead,
          cache_write_tokens: usage.cacheWrite,
        };
        expect(listed(model, usage)).toBeCloseTo(calcPrice(theirs, model, { timestamp: new Date(AT) }).total_price, 9);
      }
    },
  );

  test("the library has no way to reach the network", () => {
    const source = readFileSync(Bun.resolveSync("@pydantic/genai-prices", import.meta.dir), "utf8");
    expect(source.includes("calcPrice")).toBe(true);
    expect(source.match(/\b(?:fetch|import|require)\s*\(|^import\b|XMLHttpRequest|new WebSocket/gm)).toBeNull();
  });
});

describe("which price holds", () => {
  const price = pricing({
    Mine: { input: 1, output: 2 },
    "work/mine": { input: 7, output: 7, cacheRead: 0.5 },
    free: { input: 0, output: 0 },
  });

  test.each([
    ["the agent's before the user's", { model: "mine", reported: 9, listed: 5 }, 9],
    ["the user's before the list's", { model: "mine", listed: 5 }, 1 + 2 + 1],
    ["the user's 0", { model: "free", listed: 5 }, 0],
    ["the user's, whatever the provider and date", { model: "other/mine-2026-01-02" }, 4],
    ["the user's for a variant", { model: "mine[1m]", listed: 5 }, 4],
    ["the user's for that provider", { model: "work/mine" }, 7 + 7 + 0.5],
    ["the list's", { model: "mine-mini", listed: 5 }, 5],
    ["none for an unknown model", { model: "constructor" }, undefined],
    ["none without a model", {}, undefined],
  ])("%s", (_, charge, dollars) => {
    expect(price({ usage: tokens(1e6, 1e6, 1e6), ...charge }).dollars).toBe(dollars);
  });
});

test.each([
  [[], null, 0, ""],
  [[undefined], null, 10, "unpriced"],
  [[0], 0, 0, "~$0.00"],
  [[0.001], 0.001, 0, "<$0.01"],
  [[0.1, 0.2], 0.3, 0, "~$0.30"],
  [[1.5, undefined], 1.5, 10, "~$1.50 + unpriced"],
])("charges of %j add up to %p", (amounts, cost, unpricedTokens, shown) => {
  const sum = costOf(amounts.map((dollars) => ({ usage: tokens(10), dollars })));
  expect([sum, showCost(sum)]).toEqual([{ cost, unpricedTokens }, shown]);
});

describe("prices in the config", () => {
  const parse = (entry) => parseSettings("config", Buffer.from(`prices:\n  a/b-4.5: ${entry}\n`), false).prices;

  test("may have three decimals", () => {
    expect(parse("{input: 1.250, output: 0, cacheRead: 0.125}")).toEqual({
      "a/b-4.5": { input: 1.25, output: 0, cacheRead: 0.125 },
    });
  });

  test.each([
    ["{input: -1, output: 1}", "config:2: prices.a/b-4.5.input must be the dollars"],
    ["{input: $3, output: 1}", "prices.a/b-4.5.input must be the dollars"],
    ["{input: .inf, output: 1}", "prices.a/b-4.5.input must be the dollars"],
    ["{input: 1}", "prices.a/b-4.5.output must be the dollars"],
    ["3", "must be a section with the keys input and output"],
  ])("%s is refused", (entry, message) => {
    expect(() => parse(entry)).toThrow(message);
  });

  test("a misspelt key gets a suggestion", () => {
    expect(() => parse("{input: 1, output: 1, cache_read: 1}")).toThrow(
      expect.objectContaining({ hint: "Did you mean cacheRead?" }),
    );
  });
});
