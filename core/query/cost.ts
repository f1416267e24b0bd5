/** A session's cost, as `session stats`, `tree` and `compare` show it beside its tokens. */
import type { Repository } from "../../git/repository/repository";
import { loadConfig } from "../config/load";
import { chargesOf } from "../cost/bill";
import { type Cost, costOf, pricing } from "../cost/price";
import { billsOf } from "../index/bills";
import { totalTokens } from "../model/transcript";
import type { Journal } from "../store/journal";

/** Of the turns after that number, undone ones included. By default those are the session's own. */
export type SessionCost = (journal: Journal, after?: number) => Cost;

/** Returns the function that gives the cost of any of these sessions. */
export async function sessionCosts(repository: Repository, journals: readonly Journal[]): Promise<SessionCost> {
  const { config } = await loadConfig(repository);
  const price = pricing(config.prices);
  const { bills, unreadable } = await billsOf(repository, new Map(journals.map(({ id, stored = "" }) => [id, stored])));
  return ({ id, state }, after = state.parent?.atTurn ?? 0) => {
    // The cost of a part would pass for that of the whole.
    if (unreadable.has(id)) return { cost: null, unpricedTokens: totalTokens(state.usage) };
    const counted = (bills.get(id) ?? []).filter(({ number }) => number > after);
    return costOf(counted.flatMap(chargesOf).map(price));
  };
}
