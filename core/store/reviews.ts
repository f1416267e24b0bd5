import * as is from "../../git/base/schema";
import type { Journal } from "./journal";
import { LocalState } from "./local";

const ReviewState = is.looseObject({
  /** The turns up to this one have been reviewed. */
  reviewedTo: is.number(),
  /** The ids of later turns' hunks that were kept in a review which was left halfway. */
  kept: is.optional(is.array(is.string())),
});
export type ReviewState = is.Infer<typeof ReviewState>;

/** By session id. Each reviewer has their own, so it is local. */
export const sessionReview = new LocalState("reviews", ReviewState);

/** A fork that has had no review of its own is as far as its parent is, in the turns that they share. */
export function reviewStateOf({ repository, id, state: { parent } }: Journal): ReviewState {
  const own = sessionReview.read(repository, id);
  if (own || !parent) return own ?? { reviewedTo: 0 };
  return { reviewedTo: Math.min(parent.atTurn, sessionReview.read(repository, parent.session)?.reviewedTo ?? 0) };
}
