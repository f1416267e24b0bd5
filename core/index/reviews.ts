/** How many turns of each session are still to be reviewed, without opening a journal or a file per session. */
import type { Database } from "bun:sqlite";
import type { Repository } from "../../git/repository/repository";
import { stampOf } from "../base/stamp";
import type { SessionState, TurnRecord } from "../model/state";
import { needsReview, type ReviewState, resolveReviewState, sessionReview } from "../store/reviews";

export const REVIEWS_SCHEMA = "CREATE TABLE reviews (id INTEGER PRIMARY KEY, stamp TEXT, states TEXT)";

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

/** Every session's review, from one row for as long as their folder is unchanged. */
export function allReviews(repository: Repository, database: Database): StoredReviews {
  const stamp = stampOf([repository.local.path(sessionReview.folder)]);
  const row = database.query<{ stamp: string; states: string }, []>("SELECT stamp, states FROM reviews").get();
  const isCurrent = row !== null && row.stamp === stamp;
  const states: [string, ReviewState | undefined][] = isCurrent
    ? JSON.parse(row.states)
    : sessionReview.keys(repository).map((id) => [id, sessionReview.read(repository, id)]);
  if (!isCurrent && stamp !== undefined && states.length > 0)
    database.query("REPLACE INTO reviews VALUES (1, ?, ?)").run(stamp, JSON.stringify(states));
  const bySession = new Map(states);
  return (session) => bySession.get(session) ?? undefined;
}
