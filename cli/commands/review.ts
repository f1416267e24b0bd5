import { namePaths } from "../../core/base/errors";
import { revertJson } from "../../core/history/json";
import type { Report } from "../../core/history/report";
import { repairAndOpen } from "../../core/record/open-session";
import { applyDecisions, hunksNamed, hunksToDecide, markReviewed, noteProgress } from "../../core/review/decide";
import { openReview, type Review, reviewJson } from "../../core/review/review";
import { nameTurns } from "../../core/store/find-turn";
import { reviewStateOf } from "../../core/store/reviews";
import type { Workspace } from "../../core/store/workspace";
import { command, exclusive, openConfigured, UsageError } from "../framework/command";
import { Declined } from "../framework/declined";
import { hunkPrompts, hunkTitle } from "../render/hunk";
import { showHunk } from "../render/patch";
import { showDecisions, showReviewProgress } from "../render/review";
import { hasScreen } from "../shared/picker";
import type { Lines, Ui } from "../terminal/ui";

type Decided = Report & { turn: number };

function showDecided(ui: Ui, report: Decided, dryRun?: boolean): void {
  ui.result(revertJson(report, dryRun), () => showDecisions(report, ui.colors, dryRun));
  if (!dryRun)
    ui.hint(
      `The agent is told with its next prompt. This is turn ${report.turn}, and \`mendcode undo\` takes it back.`,
    );
}

function nothingToReview({ turns }: Review): string {
  if (turns.length === 0) return "There is no new turn to review.";
  return `The files hold no change of ${nameTurns(turns.map(({ number }) => number))} to review.`;
}

function* hunkList(review: Review, { colors, width }: Ui): Lines {
  if (review.hunks.length === 0) yield nothingToReview(review);
  for (const [at, hunk] of review.hunks.entries()) {
    if (at > 0) yield "";
    yield [
      hunkTitle(hunk, colors),
      ...hunkPrompts(hunk, review, colors, width),
      ...showHunk(hunk.path, hunk.lines, colors),
    ];
  }
}

/** A range may leave out earlier turns, so reviewing one marks none as reviewed. */
async function reviewOnScreen(workspace: Workspace, ui: Ui, review: Review, isRange: boolean): Promise<void> {
  const [{ ReviewScreen }, { ReviewWalk }] = await Promise.all([
    import("../screen/review-screen"),
    import("../screen/review-walk"),
  ]);
  const before = reviewStateOf(review.journal);
  const walk = new ReviewWalk(review, isRange ? [...review.hunks] : hunksToDecide(review));
  const finish = () => ({
    report: walk.toTell.length > 0 ? applyDecisions(workspace, review, walk.toTell, {}) : undefined,
  });
  let finished: { report?: Decided } | undefined;
  {
    using screen = new ReviewScreen(workspace.host, walk, ui.colors);
    finished = await screen.run(finish);
  }
  if (!finished) throw new Declined("Cancelled. Nothing was changed.");
  const { length: left } = walk.undecided;
  const decisions = [...walk.decisions.values()];
  noteProgress(workspace, review, { before, decisions, isComplete: left === 0 && !isRange });
  if (finished.report) showDecided(ui, finished.report);
  ui.print(showReviewProgress(review, left));
}

export default command({
  usage: "[RANGE] [--list]\n[RANGE] --drop ID[,ID…] [-m COMMENT] [--dry-run]\n--done",
  details:
    "Shows the net change of the turns since your last review, without your own edits. On a terminal you go through\n" +
    "it hunk by hunk. What you drop, edit or comment on becomes a turn, and the agent is told with its next prompt.",
  maxArgs: 1,
  highlights: true,
  options: {
    list: { help: "Only list the hunks, as off a terminal" },
    drop: { value: "IDS", repeats: true, help: "Take these hunks out of the files" },
    message: { short: "m", value: "COMMENT", help: "Tell the agent why they were dropped" },
    done: { help: "Mark all turns so far as reviewed" },
    "dry-run": { help: "With --drop, show the diff and change nothing" },
  },
  examples: ["mendcode review", 'mendcode review --drop 3fa9c1d -m "No new dependencies"', "mendcode review --done"],
  async run({ host, ui, args: [range], flags }) {
    exclusive(flags, "list", "drop", "done");
    const { session, drop, message: comment, "dry-run": dryRun } = flags;
    if (!drop && (comment !== undefined || dryRun)) throw new UsageError("-m and --dry-run go with --drop.");
    if (flags.done && range !== undefined) throw new UsageError("--done takes no range.");
    const workspace = await openConfigured(host);
    if (flags.done) {
      const marked = markReviewed(workspace, session);
      ui.result(marked, () => [
        marked.reviewedTo > 0 ? `Reviewed up to turn ${marked.reviewedTo}.` : "There is no turn yet.",
      ]);
      return;
    }
    const review = openReview(repairAndOpen(workspace, session), range);
    if (drop) {
      const ids = drop.flatMap((list) => list.split(/[\s,]+/)).filter(Boolean);
      if (ids.length === 0) throw new UsageError("Name the hunks to drop.");
      const decisions = hunksNamed(review, ids).map((hunk) => ({ hunk, verdict: "drop" as const, comment }));
      showDecided(ui, applyDecisions(workspace, review, decisions, { dryRun }), dryRun);
    } else if (review.hunks.length > 0 && !flags.list && ui.width && (await hasScreen(ui, host.env))) {
      await reviewOnScreen(workspace, ui, review, range !== undefined);
    } else {
      ui.result(reviewJson(review), () => hunkList(review, ui));
      if (review.hunks.length > 0)
        ui.hint("`mendcode review --drop ID -m WHY` drops a hunk, and `mendcode review --done` keeps the rest.");
    }
    if (review.doubted.length > 0 && !ui.isJson)
      ui.remark(
        `warning: changes to ${namePaths(review.doubted)} are not listed, since it is not known who made them. \`mendcode diff\` shows them.`,
      );
  },
});
