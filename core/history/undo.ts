import { stoppedCommand, worktreeWith } from "../../git/history/checkouts";
import type { Repository } from "../../git/repository/repository";
import type { Plan } from "../../git/restore/plan";
import { namePaths, UserError, unlessDamaged } from "../base/errors";
import { shellWords } from "../base/shell-words";
import { callsOf, tangledAt } from "../changes/steps";
import { agentsThatRemember } from "../context/memory";
import { liveTurns, type TurnRecord, type UndoGroup } from "../model/state";
import { requireIdle } from "../record/abandoned";
import { writeSession } from "../record/open-session";
import { catchUpOnProtected } from "../record/protect";
import { findTurn, nameTurns } from "../store/find-turn";
import type { Journal } from "../store/journal";
import { noteShown, requireShown } from "../store/shown";
import { readPrompt } from "../store/turn-commit";
import type { Workspace } from "../store/workspace";
import { notesOnLinkedWork } from "./linked-work";
import { type MoveOptions, moveFiles } from "./move-files";
import { notesOnCommits, notesOnCommitted, type Report } from "./report";
import { changesTakingBack } from "./take-back";
import { undoneParts, undoProtected } from "./undo-protected";
import { notesOnUnstashedWork } from "./unstashed-work";
import {
  branchesLeftWithWork,
  namePlace,
  noteOnPlace,
  placesOfMissingWork,
  type WorkElsewhere,
} from "./work-elsewhere";

export interface UndoOptions extends MoveOptions {
  session?: string;
  turn?: string;
  /** Keep the turn, and take its files back to before this tool call. */
  part?: number;
  keepFiles?: boolean;
}

/** The live turns after `number`, newest first. */
export function liveTurnsAfter(journal: Journal, number: number): TurnRecord[] {
  const turns: TurnRecord[] = [];
  for (const turn of liveTurns(journal)) {
    if (turn.number <= number) break;
    turns.push(turn);
  }
  return turns;
}

/** Undefined for call 1: going back to before the first call is undoing the whole turn. */
function checkedPart({ repository }: Journal, turn: TurnRecord, part: number | undefined): number | undefined {
  if (part === undefined || part === 1) return undefined;
  const { number } = turn;
  const { calls, hasSteps } = callsOf(repository.objects, turn);
  if (part > calls.length) {
    throw new UserError(
      "invalid_input",
      `Turn ${number} has ${calls.length} tool call${calls.length === 1 ? "" : "s"}, so there is no call ${part}.`,
      `\`mendcode show ${number}\` numbers them.`,
    );
  }
  if (!hasSteps)
    throw new UserError(
      "invalid_input",
      `Turn ${number} has no snapshots between its tool calls.`,
      "Undo the whole turn instead.",
    );
  if (turn.part !== undefined && part >= turn.part) {
    throw new UserError(
      "nothing_to_undo",
      `Turn ${number} is already back to before call ${turn.part}.`,
      "Name an earlier call, or run `mendcode redo`.",
    );
  }
  const tangled = tangledAt(repository.objects, turn, part);
  if (tangled.length === 0) return part;
  let separable = part - 1;
  while (separable > 1 && tangledAt(repository.objects, turn, separable).length > 0) separable--;
  throw new UserError(
    "conflict",
    `Calls of turn ${number} ran at the same time, so their changes to ${namePaths(tangled)} cannot be separated at call ${part}. Nothing was changed.`,
    `\`mendcode undo ${number}${separable > 1 ? ` --part ${separable}` : ""}\` goes back to before they began.`,
  );
}

/** How to get work that git keeps elsewhere into these files. */
function wayToWork(repository: Repository, { kind, name }: WorkElsewhere): string {
  if (kind === "stash") return `Run \`${shellWords(["git", "stash", "pop", name])}\` first.`;
  const worktree = kind === "branch" ? worktreeWith(repository, name) : undefined;
  const release = worktree ? `${shellWords(["git", "-C", worktree, "switch", "--detach"])} && ` : "";
  const command = `\`${release}${shellWords(["git", "switch", ...(kind === "commit" ? ["--detach"] : []), name])}\``;
  const stopped = stoppedCommand(repository);
  const step = stopped ? `Finish or abort the ${stopped}, then run ${command}.` : `Run ${command} first.`;
  return worktree ? `Another worktree has that branch. ${step}` : step;
}

function workIsElsewhere(repository: Repository, turns: readonly TurnRecord[], place: WorkElsewhere): UserError {
  return new UserError(
    "conflict",
    `The work of ${nameTurns(turns.map(({ number }) => number))} is ${namePlace(place)}, and not in these files. Nothing was changed.`,
    `${wayToWork(repository, place)} --keep-files takes back just the conversation.`,
  );
}

/** The paths from which the user had taken a turn's lines already, amid edits of their own. */
function untouchedBy({ mergedAlready, resolved, writes }: Plan): string[] | undefined {
  const untouched = new Set([...mergedAlready, ...resolved]).difference(new Set(writes.map(({ path }) => path)));
  return untouched.size > 0 ? [...untouched] : undefined;
}

/** Takes back a turn and all after it, as one group. */
export async function undo(workspace: Workspace, options: UndoOptions): Promise<Report> {
  const { repository, host } = workspace;
  const { keepFiles = false } = options;
  const report = writeSession(workspace, options.session, (journal, runningTurns): Report => {
    requireIdle(runningTurns, journal);
    if (!keepFiles) requireShown(repository, journal.state);
    catchUpOnProtected(runningTurns);
    const undone = options.ignored === true && !options.part && undoneParts(runningTurns, journal, options.turn);
    if (undone) return undoProtected(runningTurns, journal, undone, options);
    if (journal.state.last === 0 && options.turn === undefined) {
      throw new UserError(
        "nothing_to_undo",
        "There is no turn left to undo.",
        "Run `mendcode timeline` to see the session.",
      );
    }
    const target = findTurn(journal, options.turn);
    if (target.undone)
      throw new UserError(
        "nothing_to_undo",
        `Turn ${target.number} is already undone.`,
        "Run `mendcode timeline` to see the live turns.",
      );
    const part = checkedPart(journal, target, options.part);
    const later = liveTurnsAfter(journal, target.number);
    const whole = (part ? later : [...later, target]).toReversed();
    const turns = [...later, target].toReversed();
    const prompt = readPrompt(journal, target);
    const parts = turns.map((turn) => ({ turn, fromCall: turn === target ? part : undefined }));
    const again = `mendcode undo ${part ? "" : `${target.number} `}--ignored`;
    const changeSet = changesTakingBack(workspace, { parts: keepFiles ? [] : parts, among: whole, again }, options);
    const record = (copy: string | undefined, plan: Plan) => {
      const tip = journal.state.tip ?? target.spans[0].commit;
      const group: UndoGroup = {
        turns: whole.map(({ number }) => number),
        keepFiles,
        tip,
        copy,
        untouched: untouchedBy(plan),
      };
      if (part) group.part = { turn: target.number, call: part, before: target.part };
      if (!keepFiles) noteShown(runningTurns.workspace, journal.state);
      journal.append({ type: "undone", at: host.now(), group, tip: whole[0]?.spans[0].base ?? tip });
    };
    const committed = keepFiles ? [] : notesOnCommitted(repository, turns);
    const reason = `undo of ${nameTurns(turns.map(({ number }) => number))}`;
    let wasAbsent = false;
    let elsewhere: WorkElsewhere[] = [];
    let unstashed: string[] = [];
    const check = (plan: Plan) => {
      unstashed = keepFiles ? [] : notesOnUnstashedWork(repository, whole, plan);
      const captured = changeSet.changes.filter(({ isProtected }) => !isProtected);
      elsewhere = unlessDamaged(() => placesOfMissingWork(repository, turns, captured, plan)) ?? [];
      if (elsewhere[0] && plan.writes.length === 0) throw workIsElsewhere(repository, turns, elsewhere[0]);
      wasAbsent = plan.needless.length > 0 && plan.writes.length === 0;
    };
    const moved = moveFiles(runningTurns, { changeSet, reason, turns, journal, check, record }, options);
    if (wasAbsent && unstashed.length === 0) moved.notes.push("None of the changes was in the files any more.");
    moved.notes.push(...committed);
    if (!keepFiles) {
      const left = unlessDamaged(() => branchesLeftWithWork(repository, turns)) ?? [];
      const staying = new Set([
        ...[...elsewhere, ...left].map(noteOnPlace),
        ...unstashed,
        ...notesOnLinkedWork(repository, turns),
      ]);
      if (staying.size > 0) moved.isComplete = false;
      moved.notes.push(...staying);
    }
    return {
      ...moved,
      session: journal.id,
      turns,
      prompt,
      part,
      canRedo: journal.state.redo.length > 0,
      rememberedBy: options.dryRun ? undefined : agentsThatRemember(journal),
    };
  });
  if (keepFiles) report.notes.push("The files were left as they are.");
  else if (!report.wasUndone) report.notes.push(...(await notesOnCommits(repository, report.turns)));
  return report;
}
