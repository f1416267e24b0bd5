/**
 * Vendors' list prices, from the table that is compiled into genai-prices. The library has no network code of its own.
 * It is large, so import this file only when there is something to price.
 */
import { calcPrice, type ModelPrice } from "@pydantic/genai-prices";
import { tokensIn } from "../model/transcript";
import type { Spend } from "./spend";

/** A model that runs on the user's machine does not cost what its maker charges for it. */
const LOCAL_PROVIDER = /^(?:ollama|lmstudio|local)\//;

/** The names to look a model up by, each with the provider whose table is meant. The most exact comes first. */
function lookups(name: string): [model: string, providerId?: string][] {
  if (LOCAL_PROVIDER.test(name)) return [];
  const bare = name.slice(name.lastIndexOf("/") + 1);
  if (/^(?:[a-z-]+\.)?anthropic\./.test(bare)) return [[bare, "aws"]];
  // A tag names a variant, such as `:free` or `:8b`, to which the plain model's price does not apply.
  if (bare.includes(":")) return [[name.replace(/^openrouter\//, ""), "openrouter"]];
  // `litellm` stands for the provider that the name starts with.
  return [[name, "litellm"], [name, "openrouter"], [bare]];
}

/** The prices that held at the time `at`. Undefined for a model that the table lacks. */
export function listPricesOf(model: string, at: number): ModelPrice | undefined {
  // Claude Code adds the context's size as `[1m]`, and Vertex AI a version as `@20250929`.
  const name = model.toLowerCase().replace(/\[\w+\]$|@\w+$/, "");
  for (const [id, providerId] of lookups(name)) {
    const prices = calcPrice({}, id, { providerId, timestamp: new Date(at) })?.model_price;
    // The table has entries without prices, and only some of those models are free.
    if (prices && (prices.input_mtok !== undefined || name.endsWith(":free"))) return prices;
  }
  return undefined;
}

/** Dollars for a million tokens, in a request that read `size` tokens. */
function rateOf(price: ModelPrice[string], size: number): number | undefined {
  if (typeof price !== "object") return price;
  return price.tiers.findLast(({ start }) => size > start)?.price ?? price.base;
}

/**
 * In dollars. A long request's higher price goes by that request's size, so a sum of requests gets the base price. The
 * library's own arithmetic would take the sum for one very long request.
 */
export function listCostOf({ usage, isOneRequest, cacheWriteHour = 0 }: Spend, prices: ModelPrice): number {
  const size = isOneRequest ? tokensIn(usage) : 0;
  const input = rateOf(prices.input_mtok, size) ?? 0;
  const output = rateOf(prices.output_mtok, size) ?? 0;
  const read = rateOf(prices.cache_read_mtok, size) ?? input;
  const write = rateOf(prices.cache_write_mtok, size) ?? input;
  const writeForHour = rateOf(prices.cache_write_1h_mtok, size) ?? write;
  const forHour = Math.min(cacheWriteHour, usage.cacheWrite);
  const cached = usage.cacheRead * read + (usage.cacheWrite - forHour) * write + forHour * writeForHour;
  return (usage.input * input + usage.output * output + cached) / 1e6;
}
