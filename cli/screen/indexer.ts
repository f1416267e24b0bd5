import { advanceIndex } from "../../core/index/turn-index";
import type { Repository } from "../../git/repository/repository";

const PART_MS = 200;

/** Builds the search index in parts, between which keys and signals are answered. */
export class Indexer {
  /** How many steps of work there were at the start, and how many were left before the latest part. */
  private work: { total: number; left: number } | undefined;

  /** Does one part. Returns the percentage done so far, or undefined once a search can go ahead. */
  advance(repository: Repository, sessions: readonly string[] | undefined): number | undefined {
    let left = 0;
    const isDone = advanceIndex(repository, { sessions, progress: (_, total) => (left = total) }, PART_MS);
    // If the index cannot be written, no part makes progress. Give up, and let the search build one for itself.
    const isStuck = left === this.work?.left;
    this.work = isDone || isStuck ? undefined : { total: Math.max(left, this.work?.total ?? 1), left };
    return this.work && Math.floor(100 - (100 * left) / this.work.total);
  }
}
