/**
 * Decides which turn a changed file belongs to. When several turns run in one worktree, each gets a step at every
 * snapshot that any of them takes. So between two snapshots the running tool calls of each turn stay the same, and it
 * is enough to compare what those calls claim to write.
 */

export interface Claim {
  /** Paths that a running tool said it would write. */
  paths: ReadonlySet<string>;
  /** Something that may write anywhere was running, or might have been. */
  anywhere: boolean;
}

export const NO_CLAIM: Claim = { paths: new Set(), anywhere: false };

/**
 * `foreign`: another session's. `unknown`: this turn's or someone else's.
 * `outside`: changed while nothing of this turn could write it, so by the user or a background process.
 */
export const MARKS = ["foreign", "unknown", "outside"] as const;
export type Mark = (typeof MARKS)[number];

export function joinClaims(claims: readonly Claim[]): Claim {
  return {
    paths: new Set(claims.flatMap(({ paths }) => [...paths])),
    anywhere: claims.some(({ anywhere }) => anywhere),
  };
}

/** Undefined if the change is surely the turn's own. A named path outweighs a claim on everything. */
export function markOf(path: string, own: Claim, others: Claim): Mark | undefined {
  if (own.paths.has(path)) return others.paths.has(path) ? "unknown" : undefined;
  if (others.paths.has(path)) return "foreign";
  if (own.anywhere) return others.anywhere ? "unknown" : undefined;
  return others.anywhere ? "foreign" : "outside";
}
