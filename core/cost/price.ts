/** A charge's price is what the agent reported, or else the user's own price, or else the vendor's list price. */
import type { Config, Price } from "../config/schema";
import { totalTokens, type Usage } from "../model/transcript";
import type { Charge } from "./bill";

export interface Cost {
  /** An estimate in dollars, for the tokens that have a price. Null if none has. */
  cost: number | null;
  /** The tokens that `cost` leaves out. */
  unpricedTokens: number;
}

export interface PricedCharge extends Pick<Charge, "model" | "usage"> {
  /** Undefined if it is unpriced. */
  dollars: number | undefined;
}

/** The name as recorded, then without a variant such as `[1m]`, without its provider, and without its date too. */
function namesOf(model: string): string[] {
  const recorded = model.toLowerCase();
  const name = recorded.replace(/\[\w+\]$/, "");
  const undated = (dated: string) => dated.replace(/[-@]20\d\d-?\d\d-?\d\d$/, "");
  const bare = name.slice(name.lastIndexOf("/") + 1);
  return [recorded, name, undated(name), name.slice(name.indexOf("/") + 1), bare, undated(bare)];
}

function costAt(usage: Usage, { input, output, cacheRead = input, cacheWrite = input }: Price): number {
  const cached = usage.cacheRead * cacheRead + usage.cacheWrite * cacheWrite;
  return (usage.input * input + usage.output * output + cached) / 1e6;
}

/** Returns the function that prices a charge. */
export function pricing(prices: Config["prices"]): (charge: Charge) => PricedCharge {
  const byName = new Map(Object.entries(prices).map(([name, price]) => [name.toLowerCase(), price]));
  return ({ model, usage, reported, listed }) => {
    const names = model === undefined || byName.size === 0 ? [] : namesOf(model);
    const own = names.map((name) => byName.get(name)).find(Boolean);
    return { model, usage, dollars: reported ?? (own ? costAt(usage, own) : listed) };
  };
}

export function costOf(charges: readonly PricedCharge[]): Cost {
  const unpriced = charges.filter(({ dollars }) => dollars === undefined);
  const sum = charges.reduce((total, { dollars = 0 }) => total + dollars, 0);
  return {
    // Rounded, so that adding up leaves no digits such as 0.30000000000000004.
    cost: unpriced.length === charges.length ? null : Number(sum.toFixed(9)),
    unpricedTokens: unpriced.reduce((total, { usage }) => total + totalTokens(usage), 0),
  };
}
