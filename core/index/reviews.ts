/** How many turns of each session are still to be reviewed, without opening a journal. */
import type { SessionState, TurnRecord } from "../model/state";
import { needsReview, type ReviewState, resolveReviewState } from "../store/reviews";

/** Turn numbers, with both ends included. */
type Run = [first: number, last: number];

export interface ReviewFacts {
  reviewable: Run[];
  undone: number[];
}

/** `turns` are in order. */
export function reviewFactsOf(turns: readonly TurnRecord[]): ReviewFacts {
  const reviewable: Run[] = [];
  for (const { number } of turns.filter(needsReview)) {
    const run = reviewable.at(-1);
    if (run?.[1] === number - 1) run[1] = number;
    else reviewable.push([number, number]);
  }
  return { reviewable, undone: turns.filter(({ undone }) => undone).map(({ number }) => number) };
}

export type StoredReviews = (session: string) => ReviewState | undefined;

export function countUnreviewed(state: SessionState, facts: ReviewFacts, stored: StoredReviews): number {
  const { reviewedTo } = resolveReviewState(state, stored, (turn) => facts.undone.includes(turn));
  return facts.reviewable.reduce((sum, [first, last]) => sum + Math.max(0, last - Math.max(first - 1, reviewedTo)), 0);
}
