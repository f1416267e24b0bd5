import type { Totals } from "../../changes/diff";
import { type CheckoutJson, checkoutJson } from "../../checkout/json";
import type { AttemptResult } from "./run";

/** What `fanout` prints with `--json`. */
export interface FanoutJson {
  parent: string;
  sessions: (Omit<AttemptResult, "contender" | "fork"> & Totals & CheckoutJson & { port: number })[];
}

export function fanoutJson(parent: string, results: readonly AttemptResult[]): FanoutJson {
  const sessions = results.map(({ contender: { files, additions, deletions }, fork, ...result }) => ({
    ...result,
    ...checkoutJson(fork.plan, fork),
    port: fork.port,
    files,
    additions,
    deletions,
  }));
  return { parent, sessions };
}
