import { isWithin } from "../../git/base/paths";
import { databaseOf } from "../../git/protect/changes";
import type { Plan } from "../../git/restore/plan";
import { namePaths, UserError } from "../base/errors";
import type { ChangeSet } from "../changes/turn-changes";
import { requireIdle } from "../record/abandoned";
import { writeSession } from "../record/open-session";
import { catchUpOnProtected } from "../record/protect";
import { findTurn } from "../store/find-turn";
import { requireShown } from "../store/shown";
import { readPrompt } from "../store/turn-commit";
import type { Workspace } from "../store/workspace";
import { moveAsTurn, type TurnRequest } from "./move-as-turn";
import type { MoveOptions } from "./move-files";
import { noteOnChanged } from "./protected-moves";
import { notesOnCommits, notesOnCommitted, type Report } from "./report";
import { changesTakingBack } from "./take-back";
import { notesOnUnstashedWork } from "./unstashed-work";

export interface RevertOptions extends MoveOptions {
  session?: string;
  turn: string;
  /** Relative to the worktree's root. A folder stands for all that is in it. */
  paths: readonly string[];
}

/** Whether a protected file lies at or below `paths`, or belongs to a database there. With no paths, all do. */
export function protectedAmong(paths: readonly string[]): (path: string) => boolean {
  return (path) => paths.length === 0 || paths.some((chosen) => isWithin(databaseOf(path), databaseOf(chosen)));
}

/** The part of a change set at or below `paths`. A path under which nothing changed is refused. */
export function limitedTo(changeSet: ChangeSet, paths: readonly string[], what: string): ChangeSet {
  if (paths.length === 0) return changeSet;
  const idle = paths.find(
    (folder) => ![...changeSet.changes, ...changeSet.skipped].some(({ path }) => isWithin(path, folder)),
  );
  if (idle !== undefined)
    throw new UserError(
      "not_found",
      `${what} did not change ${idle || "anything"}.`,
      "Check the path; it is relative to the current folder.",
    );
  const isChosen = ({ path }: { path: string }) => paths.some((folder) => isWithin(path, folder));
  return {
    ...changeSet,
    // Protected files are chosen earlier, since a database's journal goes with it.
    changes: changeSet.changes.filter((change) => change.isProtected || isChosen(change)),
    skipped: changeSet.skipped.filter(isChosen),
    leftBehind: changeSet.leftBehind.filter((path) => isChosen({ path })),
  };
}

/** Takes out one turn's changes and keeps the later ones. That is itself a turn, which can be undone. */
export async function revert(workspace: Workspace, options: RevertOptions): Promise<Report & { turn: number }> {
  const { repository } = workspace;
  const report = writeSession(workspace, options.session, (journal, runningTurns) => {
    requireIdle(runningTurns, journal);
    requireShown(repository, journal.state);
    const target = findTurn(journal, options.turn);
    const { number } = target;
    if (target.undone)
      throw new UserError(
        "nothing_to_undo",
        `Turn ${number} is already undone.`,
        "Run `mendcode timeline` to see the live turns.",
      );
    catchUpOnProtected(runningTurns);
    const isChosen = protectedAmong(options.paths);
    const again = `mendcode revert ${number} --ignored`;
    const wayOn = noteOnChanged({ again });
    const whole = changesTakingBack(workspace, { parts: [{ turn: target }], again, isChosen }, options);
    const changeSet = limitedTo(whole, options.paths, `Turn ${number}`);
    const turn = journal.state.nextNumber;
    let unstashed: string[] = [];
    const check = (plan: Plan) => {
      unstashed = notesOnUnstashedWork(repository, [target], plan, options.paths);
      if (plan.writes.length === 0) {
        const noneLeft = changeSet.protectedLeft?.length
          ? `Of its changes, only those to ${namePaths(changeSet.protectedLeft.map(({ path }) => path))} are left.`
          : "None of its changes is in the files now.";
        const why = target.spans[0].hasSnapshot ? noneLeft : "It has no snapshot.";
        throw new UserError(
          "nothing_to_undo",
          `Turn ${number} has nothing to revert. ${unstashed[0] ?? why}`,
          changeSet.notes.includes(wayOn) ? wayOn : `\`mendcode diff ${number}\` shows what it changed.`,
        );
      }
    };
    const scope = options.paths.length > 0 ? ` (${options.paths.join(", ")})` : "";
    const request: TurnRequest = {
      kind: "revert",
      prompt: `Revert turn ${number}${scope}: ${target.preview}`,
      reason: `revert of turn ${number}`,
      changeSet,
      turns: [target],
      journal,
      check,
    };
    const prompt = readPrompt(journal, target);
    const committed = notesOnCommitted(repository, [target]);
    // Later turns build on this one's lines, so merging around them is what a revert is for.
    const moved = moveAsTurn(runningTurns, request, { ...options, onConflict: options.onConflict ?? "merge" });
    if (unstashed.length > 0) moved.isComplete = false;
    moved.notes.push(...unstashed, ...committed);
    return { ...moved, session: journal.id, turns: [target], turn, prompt, canRedo: journal.state.redo.length > 0 };
  });
  report.notes.push(...(await notesOnCommits(repository, report.turns)));
  return report;
}
