import type { Repository } from "../../git/repository/repository";
import { WorktreeReader } from "../../git/restore/worktree-reader";
import { type Change, knownChanges, touchesContent } from "../../git/snapshot/compare";
import { SnapshotView, sameEntry } from "../../git/snapshot/view";
import { UserError } from "../base/errors";
import { appliedCommit, type ChangeSet, joinChangeSets, turnChangeSet } from "../changes/turn-changes";
import { type FileReport, type MoveOptions, moveFiles, type RestoreRequest } from "../history/move-files";
import { liveTurns, type TurnRecord } from "../model/state";
import { closeAbandonedTurns, requireIdle } from "../record/abandoned";
import { writeSession } from "../record/open-session";
import type { RunningTurns } from "../record/running-turns";
import { areRelated } from "../store/family";
import type { Journal } from "../store/journal";
import { adoptSession, currentSessionId, sessionHome, worktreeState } from "../store/local";
import { homeElsewhere } from "../store/sessions";
import type { Workspace } from "../store/workspace";
import { lackedWork } from "./other-checkout";

export interface Switch extends FileReport {
  session: string;
  previous?: string;
  /** False between unrelated sessions, where only the current session changes. */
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

/** Takes each file straight from `recorded` to where the change set ends, past any edits on the way. */
function straightFrom(recorded: SnapshotView, changeSet: ChangeSet): ChangeSet {
  const ends = new Map(changeSet.changes.map((change) => [change.path, change]));
  const changes = Array.from(ends.values(), ({ path, to }) => ({ path, from: recorded.entry(path), to }));
  return { ...changeSet, changes: changes.filter(({ from, to }) => !sameEntry(from, to)) };
}

/** What the user changed between `previous` and `turn`, or since the fork was made if there is no `previous`. */
function editsBefore(journal: Journal, turn: TurnRecord, previous: TurnRecord | undefined): ChangeSet {
  const { repository, state } = journal;
  const { objects } = repository;
  const start = previous ? appliedCommit(objects, previous) : state.branchPoint;
  if (!start || [turn, previous].some((it) => it?.spans[0].hasSnapshot === false)) return joinChangeSets([]);
  const { changes } = knownChanges(SnapshotView.of(objects, start), SnapshotView.of(objects, turn.spans[0].base));
  const lacked = new Set(changes.length > 0 ? lackedWork(journal)(start, turn).map(({ path }) => path) : []);
  return { ...joinChangeSets([]), changes: changes.filter(({ path }) => !lacked.has(path)) };
}

/**
 * Back through one session's turns to the last that both have, then forward through the other's.
 *
 *   1 ── 2 ── 3 ── 4      from: 4 and 3 are reversed
 *        └─── 3'          to: 3' is applied
 */
function changesBetweenSessions(
  repository: Repository,
  from: Journal,
  to: Journal,
  { keepUnknown, merging }: SwitchOptions,
): Pick<RestoreRequest, "changeSet" | "turns"> {
  const { objects } = repository;
  const leaving = [...liveTurns(from)].reverse();
  const entering = [...liveTurns(to)].reverse();
  const changes = ({ spans }: TurnRecord) => spans.filter(({ hasSnapshot }) => hasSnapshot).length;
  const isSame = (a: TurnRecord, b: TurnRecord | undefined) =>
    a.turnId === b?.turnId && a.part === b.part && changes(a) === changes(b);
  const differsAt = leaving.findIndex((turn, position) => !isSame(turn, entering[position]));
  const common = differsAt < 0 ? leaving.length : differsAt;
  const play = (direction: "back" | "forward", turns: TurnRecord[]) =>
    joinChangeSets(turns.map((turn) => turnChangeSet(repository, turn, { direction, keepUnknown })));
  const turns = leaving.slice(common).reverse();
  const isOwn = ({ state }: Journal, { number }: TurnRecord) => number > (state.parent?.atTurn ?? 0);
  // Edits made here never left the disk. Those made in a worktree that is gone have to be brought.
  const isMovingIn = sessionHome.read(repository, to.id)?.worktree !== repository.worktreeKey;
  const merged = from === merging ? turns.filter((turn) => isOwn(from, turn)) : [];
  const recorded = merged[0] && SnapshotView.of(objects, appliedCommit(objects, merged[0]));
  const changeSet = joinChangeSets([
    ...(recorded ? [straightFrom(recorded, play("back", merged))] : []),
    play("back", turns.slice(merged.length)),
    ...entering
      .slice(common)
      .flatMap((turn) => [
        ...(isMovingIn && isOwn(to, turn) ? [editsBefore(to, turn, to.turn(turn.previous))] : []),
        play("forward", [turn]),
      ]),
  ]);
  return { turns, changeSet: { ...changeSet, changes: withoutDetours(repository, changeSet.changes) } };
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
      `Session ${target.id} lives in another worktree: ${elsewhere}`,
      "Work on it there, or bring its work here with `mendcode merge`.",
    );
  closeAbandonedTurns(runningTurns);
  const current = runningTurns.open(currentSessionId(repository) ?? "");
  const movesFiles =
    current !== undefined && current !== target && !options.keepFiles && areRelated(current.state, target.state);
  if (movesFiles) for (const journal of [current, target]) requireIdle(runningTurns, journal);
  const { owner, log } = sessionHome.read(repository, target.id) ?? {};
  return {
    ...(movesFiles ? changesBetweenSessions(repository, current, target, options) : { changeSet: joinChangeSets([]) }),
    reason: `switch to ${target.id}`,
    since: "the session",
    commitRef: worktreeState.ref(repository.worktreeKey),
    record: () => adoptSession(workspace, target.id, { owner, log }),
    previous: current?.id,
    movesFiles,
  };
}

export function switchSession(workspace: Workspace, name: string, options: SwitchOptions): Switch {
  return writeSession(workspace, name, (target, runningTurns) => {
    const { previous, movesFiles, ...move } = planSwitch(runningTurns, target, options);
    return { ...moveFiles(runningTurns, move, options), session: target.id, previous, movesFiles };
  });
}
