/** `undo --ignored` after an undo that left protected files as they were. It changes those, and not the session. */
import type { Repository } from "../../git/repository/repository";
import { sameEntry } from "../../git/snapshot/view";
import { UserError } from "../base/errors";
import { joinChangeSets } from "../changes/turn-changes";
import type { UndoGroup } from "../model/state";
import type { RunningTurns } from "../record/running-turns";
import { findTurn, nameTurns } from "../store/find-turn";
import type { Journal } from "../store/journal";
import type { ProtectedStep } from "../store/protected-changes";
import { readRestores } from "../store/restore-log";
import { readPrompt } from "../store/turn-commit";
import { type MoveOptions, moveFiles } from "./move-files";
import { planProtectedMove, playedBack, withProtected } from "./protected-moves";
import type { Report } from "./report";
import { protectedStepsOfParts, type TurnPart } from "./take-back";

function partsOf(journal: Journal, { part, turns }: UndoGroup): TurnPart[] {
  const named = [
    ...(part ? [{ number: part.turn, fromCall: part.call }] : []),
    ...turns.map((number) => ({ number, fromCall: undefined })),
  ];
  return named.flatMap(({ number, fromCall }) => {
    const turn = journal.turn(number);
    return turn ? { turn, fromCall } : [];
  });
}

/** Whether a restore has taken a protected file back since these turns, so that what differs now is a later change. */
function wasTakenBack(repository: Repository, steps: readonly ProtectedStep[], path: string): boolean {
  const since = steps.at(-1)?.at ?? 0;
  const asLeft = steps.flatMap(({ changes }) => changes).findLast((change) => change.path === path)?.to;
  for (const restore of readRestores(repository)) {
    const { at, writes } = restore.plan();
    if (at < since) break;
    const written = writes.find((write) => write.path === path);
    if (written) return !sameEntry(written.to, asLeft);
  }
  return false;
}

/**
 * A turn that is named has to be undone already. With none named, it is about the last undo, if that left a file for
 * `--ignored` to take. Undefined if the command means an ordinary undo.
 */
export function undoneParts(
  { workspace }: RunningTurns,
  journal: Journal,
  name: string | undefined,
): TurnPart[] | undefined {
  const { redo } = journal.state;
  if (name !== undefined) {
    const target = findTurn(journal, name);
    if (!target.undone) return undefined;
    const later = redo.toReversed().flatMap((group) => (group.keepFiles ? [] : partsOf(journal, group)));
    return [{ turn: target }, ...later.filter(({ turn }) => turn.number > target.number)];
  }
  const last = redo.at(-1);
  const parts = last && !last.keepFiles ? partsOf(journal, last) : [];
  const steps = protectedStepsOfParts(workspace, parts);
  const waiting = planProtectedMove(workspace, [], playedBack(steps), {}).left.filter(
    ({ why }) => why === "changed" || why === "occupied" || why === "blocked",
  );
  return waiting.some(({ path, isUntouched }) => isUntouched || !wasTakenBack(workspace.repository, steps, path))
    ? parts
    : undefined;
}

export function undoProtected(
  runningTurns: RunningTurns,
  journal: Journal,
  parts: readonly TurnPart[],
  options: MoveOptions,
): Report {
  const { workspace } = runningTurns;
  const turns = parts.map(({ turn }) => turn);
  const named = nameTurns(turns.map(({ number }) => number));
  const request = {
    ...playedBack(protectedStepsOfParts(workspace, parts)),
    again: `mendcode undo ${turns[0]?.number} --ignored`,
  };
  const changeSet = withProtected(workspace, joinChangeSets([]), request, options);
  if (changeSet.changes.length === 0) {
    throw new UserError(
      "nothing_to_undo",
      `Turn ${turns[0]?.number} is already undone, and no protected file of it can be taken back.`,
      changeSet.notes[0] ?? "Run `mendcode timeline` to see the live turns.",
    );
  }
  return {
    ...moveFiles(runningTurns, { changeSet, reason: `undo of ${named}`, turns }, options),
    session: journal.id,
    turns,
    prompt: readPrompt(journal, turns[0]),
    canRedo: journal.state.redo.length > 0,
    wasUndone: true,
  };
}
