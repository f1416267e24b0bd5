/** Carries out a review's decisions as one turn, whose prompt is what the agent is then told. */
import { lineage, parentPath } from "../../git/base/paths";
import { quotePath } from "../../git/base/quote-path";
import type { Change } from "../../git/snapshot/compare";
import { SnapshotView } from "../../git/snapshot/view";
import { namePaths, UserError } from "../base/errors";
import { joinChangeSets } from "../changes/turn-changes";
import { moveAsTurn } from "../history/move-as-turn";
import type { MoveOptions } from "../history/move-files";
import type { Report } from "../history/report";
import { liveTurnsAfter } from "../history/undo";
import { requireIdle } from "../record/abandoned";
import { writeSession } from "../record/open-session";
import { nameTurns } from "../store/find-turn";
import { type ReviewState, reviewStateOf, sessionReview } from "../store/reviews";
import { requireShown } from "../store/shown";
import type { Workspace } from "../store/workspace";
import type { Review } from "./review";
import type { Hunk } from "./reviewed-file";

/** Of each hunk, the agent is shown this many lines. */
const QUOTED_LINES = 16;
const QUOTED_LINE_LENGTH = 200;

export interface Decision {
  hunk: Hunk;
  verdict: "keep" | "drop" | "edit";
  /** For `edit`: what takes the hunk's place. */
  text?: Buffer;
  comment?: string;
  /** The agent is not shown the hunk's lines, so the conversation does not hold them either. */
  isUnquoted?: boolean;
}

export function hunksNamed({ hunks }: Review, ids: readonly string[]): Hunk[] {
  return [...new Set(ids)].map((id) => {
    const hunk = hunks.find((it) => it.id === id);
    if (hunk) return hunk;
    const hint = "Run `mendcode review --list`. A hunk gets a new id when its lines change.";
    throw new UserError("not_found", `There is no hunk "${id}" to review. Nothing was changed.`, hint);
  });
}

function inWords({ hunk, verdict, text, comment, isUnquoted }: Decision): string {
  const which = `the change of ${nameTurns(hunk.turns)} to ${quotePath(hunk.path)}${hunk.what ? ` (${hunk.what})` : ""}`;
  const did = { keep: `I kept ${which}.`, drop: `I dropped ${which}.`, edit: `I edited ${which}.` }[verdict];
  const excerpt = (lines: readonly string[]) => [
    ...lines.slice(0, QUOTED_LINES).map((line) => `    ${line.slice(0, QUOTED_LINE_LENGTH).toWellFormed()}`),
    ...(lines.length > QUOTED_LINES ? ["    …"] : []),
  ];
  return [
    comment ? `${did} ${verdict === "keep" ? "Comment" : "Why"}: ${comment}` : did,
    ...excerpt(isUnquoted ? [] : hunk.lines.filter((line, at) => at === 0 || /^[-+]/.test(line))),
    ...(text ? ["It now reads:", ...excerpt(text.toString().trimEnd().split("\n"))] : []),
  ].join("\n");
}

export function promptOf(decisions: readonly Decision[]): string {
  const { drop = [], edit = [], keep = [] } = Object.groupBy(decisions, ({ verdict }) => verdict);
  const counted = (verb: string, { length }: Decision[]) =>
    length > 0 ? `${verb} ${length} hunk${length > 1 ? "s" : ""}` : [];
  const did = [counted("drop", drop), counted("edit", edit), counted("comment on", keep)].flat().join(", ");
  const paths = namePaths([...new Set(decisions.map(({ hunk }) => hunk.path))]);
  const advice = drop.length + edit.length > 0 ? "Read those files again, and do not bring back what I took out." : [];
  return [`Review: ${did} of ${paths}`, advice, decisions.map(inWords)].flat().join("\n\n");
}

/** The folders that the turns made for files which now go. One that still holds something stays. */
function emptiedFolders({ journal, turns: [oldest] }: Review, changes: readonly Change[]): Change[] {
  const folders = new Set(changes.flatMap(({ path, to }) => (to ? [] : [...lineage(parentPath(path))])));
  if (!oldest || folders.size === 0) return [];
  const before = SnapshotView.of(journal.repository.objects, oldest.spans[0].base);
  return [...folders].flatMap((path) =>
    before.entry(path) ? [] : { path, from: { type: "folder", id: "", mode: 0 } },
  );
}

/** `decisions` are those to tell of: a hunk that is kept without a comment is none. */
export function applyDecisions(
  workspace: Workspace,
  review: Review,
  decisions: readonly Decision[],
  options: MoveOptions,
): Report & { turn: number } {
  const changed = decisions.filter(({ verdict }) => verdict !== "keep");
  const changes = [...Map.groupBy(changed, ({ hunk }) => hunk.path)].flatMap(
    ([path, own]) => review.files.get(path)?.revised(new Map(own.map(({ hunk, text }) => [hunk, text]))) ?? [],
  );
  const numbers = new Set(decisions.flatMap(({ hunk }) => hunk.turns));
  const turns = review.turns.filter(({ number }) => numbers.has(number));
  const prompt = promptOf(decisions);
  return writeSession(workspace, review.journal.id, (journal, runningTurns, { repository }) => {
    requireIdle(runningTurns, journal);
    requireShown(repository, journal.state);
    for (const { from, to } of changes)
      for (const version of [from, to])
        if (version) repository.objects.write("blob", review.versions.contentOf(version));
    const turn = journal.state.nextNumber;
    const changeSet = { ...joinChangeSets([]), changes: [...changes, ...emptiedFolders(review, changes)] };
    const conflict = (paths: string) => ({
      message: `The dropped or edited lines of ${paths} have changed since they were shown.`,
      hint: "Keep those hunks for now, and review them again.",
    });
    const request = { kind: "revert", prompt, reason: "review", conflict, changeSet, journal } as const;
    // The files may have changed while the user was reading.
    const moved = moveAsTurn(runningTurns, request, { ...options, onConflict: options.onConflict ?? "merge" });
    return { ...moved, session: journal.id, turns, turn, prompt, canRedo: journal.state.redo.length > 0 };
  });
}

/** The decisions that change a file, or that the agent is to hear of. */
export function worthTelling(decisions: readonly Decision[]): Decision[] {
  return decisions.filter(({ verdict, comment }) => verdict !== "keep" || comment);
}

/** Without those that were kept in a review which was left halfway. */
export function hunksToDecide({ journal, hunks }: Review): Hunk[] {
  const kept = new Set(reviewStateOf(journal).kept);
  return hunks.filter(({ id }) => !kept.has(id));
}

/** Notes how far a review has come. `before` is its state from before the decisions were applied. */
export function noteProgress(
  workspace: Workspace,
  { journal, turns }: Review,
  { before, decisions, isComplete }: { before: ReviewState; decisions: readonly Decision[]; isComplete: boolean },
): void {
  const kept = decisions.flatMap(({ hunk, verdict }) => (verdict === "keep" ? [hunk.id] : []));
  const reviewedTo = turns.at(-1)?.number ?? before.reviewedTo;
  markReviewed(
    workspace,
    journal.id,
    isComplete ? { reviewedTo } : { ...before, kept: [...(before.kept ?? []), ...kept] },
  );
}

/** Without `reviewedTo`, all the live turns count as reviewed. */
export function markReviewed(
  workspace: Workspace,
  session: string | undefined,
  state: Partial<ReviewState> = {},
): { session: string; reviewedTo: number } {
  return writeSession(workspace, session, (journal, _, writer) => {
    const { reviewedTo: after, decided: earlier } = reviewStateOf(journal);
    const reviewedTo = Math.max(state.reviewedTo ?? journal.state.last, after);
    const turn = liveTurnsAfter(journal, Math.max(after, earlier?.turn ?? 0)).find(({ kind }) => kind === "revert");
    const decided = turn ? { turn: turn.number, after } : earlier;
    sessionReview.write(writer, journal.id, { reviewedTo, kept: state.kept, decided });
    return { session: journal.id, reviewedTo };
  });
}
