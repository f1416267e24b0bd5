import type { Repository } from "../../git/repository/repository";
import { WorktreeReader } from "../../git/restore/worktree-reader";
import { type Change, touchesContent } from "../../git/snapshot/compare";
import { sameEntry } from "../../git/snapshot/view";
import { namePaths, UserError } from "../base/errors";
import { type ChangeSet, joinChangeSets, turnChangeSet } from "../changes/turn-changes";
import { type FileReport, type MoveOptions, moveFiles, type RestoreRequest } from "../history/move-files";
import { Refusal } from "../history/refusal";
import { nameSession } from "../model/session-name";
import type { TurnRecord } from "../model/state";
import { closeAbandonedTurns, requireIdle } from "../record/abandoned";
import { writeSession } from "../record/open-session";
import type { RunningTurns } from "../record/running-turns";
import { areRelated, familyRoot } from "../store/family";
import { noteFilesStayed, writeMismatch } from "../store/held-turns";
import type { Journal } from "../store/journal";
import { adoptSession, currentSessionId, sessionHome, worktreeState } from "../store/local";
import { homeElsewhere } from "../store/sessions";
import { livesHere, shownMember, showsLatest } from "../store/shown";
import type { Workspace } from "../store/workspace";
import { identityOf } from "../store/worktree-identity";
import { appliedTurns, heldTurns } from "./applied-turns";
import { withInseparableEdits } from "./inseparable-edits";
import { editsBefore } from "./work";

export interface Switch extends FileReport {
  session: string;
  previous?: string;
  /** False where the worktree shows no other session of the family. Only the current session then changes. */
  movesFiles: boolean;
}

export interface SwitchOptions extends MoveOptions {
  keepFiles?: boolean;
  /** This fork is about to be merged, which brings back the edits that it has recorded among its turns. */
  merging?: Journal;
}

/** Leaves out the files that are already as the changes would leave them, or that would end as they began. */
function withoutDetours(repository: Repository, changes: readonly Change[]): Change[] {
  const reader = new WorktreeReader(repository);
  const needless = new Set<string>();
  for (const [path, chain] of Map.groupBy(changes, ({ path }) => path)) {
    if (chain.length < 2 || !chain.some(touchesContent)) continue;
    const found = reader.entry(path);
    const isThere = found?.type !== "unsaveable" && sameEntry(found, chain.at(-1)?.to);
    const isLoop = chain.every(({ from }, position) => sameEntry(from, chain.at(position - 1)?.to));
    if (isThere || isLoop) needless.add(path);
  }
  return changes.filter(({ path }) => !needless.has(path));
}

function isOwn({ state }: Journal, { number }: TurnRecord): boolean {
  return number > (state.parent?.atTurn ?? 0);
}

/** Leaves out the turns that `others` has too, with the same part applied and the same late work. */
function turnsNotIn(turns: readonly TurnRecord[], others: readonly TurnRecord[]): TurnRecord[] {
  const versionOf = ({ turnId, part, spans }: TurnRecord) =>
    `${turnId} ${part} ${spans.filter(({ hasSnapshot }) => hasSnapshot).length}`;
  const known = new Set(others.map(versionOf));
  return turns.filter((turn) => !known.has(versionOf(turn)));
}

/**
 * Back through one session's turns to the last that both have, then forward through the other's.
 *
 *   1 ── 2 ── 3 ── 4      from: 4 and 3 are reversed
 *        └─── 3'          to: 3' is applied
 */
export function changesBetweenSessions(
  from: Journal,
  to: Journal,
  { keepUnknown, merging }: SwitchOptions,
): Pick<RestoreRequest, "changeSet" | "turns"> {
  const { repository } = from;
  const held = heldTurns(from);
  const wanted = appliedTurns(to);
  const play = (direction: "back" | "forward", turn: TurnRecord, among: readonly TurnRecord[]) =>
    turnChangeSet(repository, turn, { direction, keepUnknown, among });
  const left = turnsNotIn(held, wanted);
  const back = joinChangeSets(left.toReversed().map((turn) => play("back", turn, left)));
  // Edits made here never left the disk. Those made in a worktree that is gone, or in another clone, are brought.
  const isMovingIn = !livesHere(repository, to.id);
  const here = identityOf(repository.location);
  const known = new Set(to.state.branchPoint ? [to.state.branchPoint] : []);
  const editsFromElsewhere = (turn: TurnRecord): ChangeSet => {
    const isLive = to.turn(turn.number) === turn && !turn.undone;
    const edits = isMovingIn && isLive && isOwn(to, turn) ? editsBefore(to, turn, known) : [];
    return { ...joinChangeSets([]), changes: edits.filter(({ edit }) => !here || edit?.worktree !== here) };
  };
  const coming = turnsNotIn(wanted, held);
  const forward = joinChangeSets(coming.flatMap((turn) => [editsFromElsewhere(turn), play("forward", turn, coming)]));
  const changeSet = joinChangeSets([
    withInseparableEdits(from, left, back, from === merging ? "before merge" : "back"),
    withInseparableEdits(to, coming, forward, "forward"),
  ]);
  const changes = withoutDetours(repository, changeSet.changes);
  // Where both sessions' turns ran at once, a change that either may have made is played both ways, and so stays.
  const inDoubt = [...new Set(back.unknown).difference(new Set(changes.map(({ path }) => path)))];
  const staying = { skipped: inDoubt.map((path) => ({ path, reason: "unknown" })), leftBehind: inDoubt };
  return {
    turns: left.toReversed(),
    changeSet: joinChangeSets([
      { ...changeSet, changes },
      { ...joinChangeSets([]), ...staying },
    ]),
  };
}

/** The session of the target's family whose files are here, if there is one. */
export function shownBeside(runningTurns: RunningTurns, target: Journal): Journal | undefined {
  return runningTurns.open(shownMember(target.repository, target.state) ?? "");
}

/** The move that makes `target` this worktree's current session. */
export function planSwitch(
  runningTurns: RunningTurns,
  target: Journal,
  options: SwitchOptions,
): RestoreRequest & Pick<Switch, "previous" | "movesFiles"> {
  const { workspace } = runningTurns;
  const { repository } = workspace;
  const elsewhere = homeElsewhere(repository, target.id);
  if (elsewhere)
    throw new UserError(
      "invalid_input",
      `Session ${nameSession(target.state)} lives in another worktree: ${elsewhere}`,
      "Work on it there, or bring its work here with `mendcode merge`.",
    );
  closeAbandonedTurns(runningTurns);
  const shown = shownBeside(runningTurns, target);
  const movesFiles = shown !== undefined && shown !== target && !options.keepFiles;
  if (movesFiles) for (const journal of [shown, target]) requireIdle(runningTurns, journal);
  const willShowLatest = shown && (movesFiles || shown === target) && showsLatest(repository, shown.state);
  const { owner, log } = sessionHome.read(repository, target.id) ?? {};
  const adoption = { owner, log, family: familyRoot(target.state), isBehind: willShowLatest ? undefined : true };
  return {
    ...(movesFiles ? changesBetweenSessions(shown, target, options) : { changeSet: joinChangeSets([]) }),
    reason: `switch to ${target.id}`,
    since: "the session",
    commitState: worktreeState.name(repository.worktreeKey),
    record: () => {
      adoptSession(workspace, target.id, adoption);
      if (movesFiles) writeMismatch(workspace, target.state, undefined);
      else if (shown && shown !== target) noteFilesStayed(workspace, shown, target);
    },
    previous: currentSessionId(repository),
    movesFiles,
  };
}

function switchTo(runningTurns: RunningTurns, target: Journal, options: SwitchOptions): Switch {
  const { previous, movesFiles, ...move } = planSwitch(runningTurns, target, options);
  return { ...moveFiles(runningTurns, move, options), session: target.id, previous, movesFiles };
}

export function switchSession(workspace: Workspace, name: string, options: SwitchOptions): Switch {
  return writeSession(workspace, name, (target, runningTurns) => {
    const current = runningTurns.open(currentSessionId(workspace.repository) ?? "");
    try {
      return switchTo(runningTurns, target, options);
    } catch (error) {
      // An unrelated session has worked on the family's files since. Leaving that session is never refused.
      if (!(error instanceof Refusal) || !current || areRelated(current.state, target.state)) throw error;
      const shown = shownBeside(runningTurns, target) ?? target;
      const why = `${namePaths(error.paths)} changed since`;
      const note = `The files stay as they are, with the work of session ${nameSession(shown.state)}: ${why}.`;
      return { ...switchTo(runningTurns, target, { ...options, keepFiles: true }), notes: [note], isComplete: false };
    }
  });
}
