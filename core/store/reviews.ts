import * as is from "../../git/base/schema";
import type { SessionState, TurnRecord } from "../model/state";
import type { Journal } from "./journal";
import { LocalState } from "./local";

const ReviewState = is.looseObject({
  /** The turns up to this one have been reviewed. */
  reviewedTo: is.number(),
  /** The ids of later turns' hunks that were kept in a review which was left halfway. */
  kept: is.optional(is.array(is.string())),
  /** The turn that holds the last drops, and how far the reviews had come before. Undoing it opens its review again. */
  decided: is.optional(is.object({ turn: is.number(), after: is.number() })),
});
export type ReviewState = is.Infer<typeof ReviewState>;

/** By session id. Each reviewer has their own, so it is local. */
export const sessionReview = new LocalState("reviews", ReviewState);

/** A revert is the user's own decision, and so needs no review. */
export function needsReview({ kind, undone }: TurnRecord): boolean {
  return kind !== "revert" && !undone;
}

/** A fork that has had no review of its own is as far as its parent is, in the turns that they share. */
export function resolveReviewState(
  { id, parent }: SessionState,
  stored: (session: string) => ReviewState | undefined,
  isUndone: (turn: number) => boolean,
): ReviewState {
  const own = stored(id);
  if (own?.decided && isUndone(own.decided.turn)) return { reviewedTo: own.decided.after };
  if (own || !parent) return own ?? { reviewedTo: 0 };
  return { reviewedTo: Math.min(parent.atTurn, stored(parent.session)?.reviewedTo ?? 0) };
}

export function reviewStateOf(journal: Journal): ReviewState {
  const stored = (session: string) => sessionReview.read(journal.repository, session);
  return resolveReviewState(journal.state, stored, (turn) => journal.turn(turn)?.undone === true);
}
