import { hunksToDecide } from "../../../core/review/decide";
import { openReview } from "../../../core/review/review";
import { type Diff, linesAsSource } from "../diff-shelf";
import type { Params } from "../params";
import type { Site } from "../site";

export interface ReviewView {
  turns: number[];
  /** Each has the file of `diff` that is at its position. */
  hunks: { id: string; turns: { number: number; preview: string }[] }[];
  diff: Diff;
  /** How many hunks were kept earlier, and are not listed again. */
  kept: number;
  doubted: string[];
}

export async function reviewView(site: Site, params: Params): Promise<ReviewView> {
  const { workspace, journal } = await site.sessionIn(params);
  const review = openReview(journal);
  const hunks = hunksToDecide(review);
  const sources = hunks.map(({ path, lines, what }) => linesAsSource(path, lines, what ? [what] : []));
  const previewOf = (number: number) => ({ number, preview: journal.turn(number)?.preview ?? "" });
  return {
    turns: review.turns.map(({ number }) => number),
    hunks: hunks.map(({ id, turns }) => ({ id, turns: turns.map(previewOf) })),
    diff: site.shelf.put(
      workspace,
      hunks.map(({ path, lines }) => [path, lines]),
      sources,
    ),
    kept: review.hunks.length - hunks.length,
    doubted: review.doubted,
  };
}
