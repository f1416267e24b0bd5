import * as is from "../../git/base/schema";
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

/** A fork that has had no review of its own is as far as its parent is, in the turns that they share. */
export function reviewStateOf(journal: Journal): ReviewState {
  const { repository, id, state } = journal;
  const { parent } = state;
  const own = sessionReview.read(repository, id);
  if (own?.decided && journal.turn(own.decided.turn)?.undone) return { reviewedTo: own.decided.after };
  if (own || !parent) return own ?? { reviewedTo: 0 };
  return { reviewedTo: Math.min(parent.atTurn, sessionReview.read(repository, parent.session)?.reviewedTo ?? 0) };
}
