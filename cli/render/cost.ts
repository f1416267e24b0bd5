import type { Cost } from "../../core/cost/price";

export function showDollars(dollars: number): string {
  return dollars > 0 && dollars < 0.005 ? "<$0.01" : `$${dollars.toFixed(2)}`;
}

/** For beside a session's tokens: `~$1.20`, `~$1.20 + unpriced` or `unpriced`. Empty if it has no tokens. */
export function showCost({ cost = null, unpricedTokens = 0 }: Partial<Cost>): string {
  const priced = cost === null ? [] : [showDollars(cost).replace(/^\$/, "~$")];
  return [...priced, ...(unpricedTokens > 0 ? ["unpriced"] : [])].join(" + ");
}
