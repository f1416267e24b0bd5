import type { Report } from "../../core/history/report";
import type { Review } from "../../core/review/review";
import { nameTurns } from "../../core/store/find-turn";
import { count } from "../terminal/text";
import { type Colors, inert, type Lines } from "../terminal/ui";
import { headline, showFiles } from "./report";

export function showDecisions(report: Report, colors: Colors, dryRun?: boolean): Lines {
  const what = inert(report.prompt.split("\n", 1)[0]?.replace(/^Review: /, "") ?? "");
  return [
    `${headline(report, dryRun, "record", "recorded")} the review: ${what}`,
    ...showFiles(report, colors, dryRun, "update"),
  ];
}

/** `left` is how many hunks have no decision. */
export function showReviewProgress({ turns }: Review, left: number, dryRun?: boolean): string {
  const named = nameTurns(turns.map(({ number }) => number));
  if (left === 0) return dryRun ? `Would mark ${named} as reviewed.` : `Reviewed ${named}.`;
  const present = left > 1 ? "are" : "is";
  return `${count(left, "hunk")} of ${named} ${dryRun ? "would be" : present} left to review.`;
}
