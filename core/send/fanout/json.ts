import type { Totals } from "../../changes/diff";
import type { AttemptResult } from "./run";

/** What `fanout` prints with `--json`. */
export interface FanoutJson {
  parent: string;
  sessions: (Omit<AttemptResult, "contender"> & Totals)[];
}

export function fanoutJson(parent: string, results: readonly AttemptResult[]): FanoutJson {
  const sessions = results.map(({ contender: { files, additions, deletions }, ...result }) => ({
    ...result,
    files,
    additions,
    deletions,
  }));
  return { parent, sessions };
}
