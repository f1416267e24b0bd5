/** What a turn itself did to the files, as opposed to all that happened while it ran. */
import { parentPath } from "../../git/base/paths";
import { replayChange } from "../../git/merge/replay-change";
import type { ObjectStore } from "../../git/objects/store";
import type { Repository } from "../../git/repository/repository";
import { type Change, reversed, type Skipped, touchesContent } from "../../git/snapshot/compare";
import { sameEntry } from "../../git/snapshot/view";
import { namePaths } from "../base/errors";
import { ranUnrecorded, type TurnRecord } from "../model/state";
import { type AttributedChange, type Attribution, attribute } from "./attribution";
import type { ProtectedResult } from "./protected";
import { popsOwnStashes } from "./stashes";
import { type CallRange, selectSteps } from "./steps";

/** In `leftBehind`: something stays, and it is not known where. */
export const ANY_PATH = "";

/** Changes in the order in which they are to be played, and what is left out of them. */
export interface ChangeSet {
  changes: Change[];
  /** Paths among `changes` that may be someone else's work. */
  unknown: string[];
  skipped: Skipped[];
  /** Paths in which something of a turn stays when it is taken back. */
  leftBehind: string[];
  notes: string[];
  /** Paths among `changes` that are a conflict, although they are as their change expects. */
  conflicts?: string[];
  /** The protected files among `skipped`. */
  protectedLeft?: ProtectedResult[];
}

export function joinChangeSets(changeSets: readonly ChangeSet[]): ChangeSet {
  return {
    changes: changeSets.flatMap(({ changes }) => changes),
    unknown: [...new Set(changeSets.flatMap(({ unknown }) => unknown))],
    skipped: changeSets.flatMap(({ skipped }) => skipped),
    leftBehind: changeSets.flatMap(({ leftBehind }) => leftBehind),
    notes: changeSets.flatMap(({ notes }) => notes),
  };
}

export interface Selection extends CallRange {
  direction: "back" | "forward";
  /** Leave changes of unknown authorship out, where they would otherwise be listed in `unknown`. */
  keepUnknown?: boolean;
  /** Also take what changed while a command of the turn ran in the background. */
  takesBackground?: boolean;
  /** The turns that are moved with this one. What it took out of their stashes is taken too. */
  among?: readonly TurnRecord[];
  /** The uncaptured paths that the caller deals with as protected files, and whether each has a copy. */
  followed?: ReadonlyMap<string, boolean>;
  /** The blobs that come back as protected files. A file that the turn moved here with such content can go. */
  comesBack?: ReadonlySet<string>;
}

/** Why a change is left out. Undefined if it is taken. */
function reasonToLeave({ mark, isMovedIn, to }: AttributedChange, selection: Selection): string | undefined {
  const isTaken =
    !mark || (mark === "unknown" && !selection.keepUnknown) || (mark === "background" && selection.takesBackground);
  if (!isTaken) return mark;
  return isMovedIn && selection.direction === "back" && !selection.comesBack?.has(to?.id ?? "") ? "moved" : undefined;
}

const SURELY_OTHERS = new Set(["foreign", "outside", "git"]);

/** The skipped paths in which the change may have been the turn's. */
export function ownPathsIn(skipped: readonly Skipped[]): string[] {
  return skipped.filter(({ reason }) => !SURELY_OTHERS.has(reason)).map(({ path }) => path);
}

/** Joins each run of one path's changes that follow straight on, and drops a run that ends as it began. */
export function joined(changes: readonly Change[]): Change[] {
  const runs: Change[] = [];
  for (const change of changes) {
    const last = runs.at(-1);
    if (last && sameEntry(last.to, change.from)) last.to = change.to;
    else runs.push({ ...change });
  }
  return runs.filter(({ from, to }) => !sameEntry(from, to));
}

/**
 * One path's changes, of which only some are the turn's, as a single change: from its last state without the turn's
 * lines, to its last state. Where lines collide, the turn's changes stay as they are, and will be a conflict.
 */
function netOfOwn(objects: ObjectStore, all: readonly Change[], own: readonly Change[]): readonly Change[] {
  const last = all.at(-1);
  if (!last || own.length === all.length || !all.every(touchesContent)) return own;
  const runs = joined(own);
  let without = last.to;
  let isPartlyGone = false;
  for (const change of runs.toReversed()) {
    const replayed = replayChange(objects, without, reversed(change));
    if (!replayed) return runs;
    isPartlyGone ||= sameEntry(without, replayed.entry);
    without = replayed.entry;
  }
  if (!sameEntry(without, last.to)) return [{ path: last.path, from: without, to: last.to }];
  // Either the turn's changes cancel out, or they have left the file, as with a branch. Undo has to notice the latter.
  return isPartlyGone ? runs : [];
}

function attributeTurn(objects: ObjectStore, turn: TurnRecord, range?: CallRange): Attribution {
  const spans = selectSteps(objects, turn, range).map((span) => attribute(objects, span));
  return {
    changes: spans.flatMap(({ changes }) => changes),
    unrecorded: spans.flatMap(({ unrecorded }) => unrecorded),
    vanished: spans.flatMap(({ vanished }) => vanished),
  };
}

/** The changes that are surely the turn's, between states that snapshots hold, and the paths that are in doubt. */
export function ownChanges(objects: ObjectStore, turn: TurnRecord): { changes: Change[]; unknown: string[] } {
  const { changes } = attributeTurn(objects, turn);
  const unknown = changes.filter((change) => change.mark === "unknown" && touchesContent(change));
  return { changes: changes.filter(({ mark }) => !mark), unknown: unknown.map(({ path }) => path) };
}

export function turnChangeSet({ objects }: Repository, turn: TurnRecord, selection: Selection): ChangeSet {
  const { changes, unrecorded, vanished } = attributeTurn(objects, turn, selection);
  const changeSet = { ...joinChangeSets([]), skipped: unrecorded.filter(({ path }) => !selection.followed?.has(path)) };
  const takesUnstashed = popsOwnStashes(turn, selection.among);
  const markedFolders = new Set(changes.filter(({ mark }) => mark).map(({ path }) => parentPath(path)));
  for (const [path, all] of Map.groupBy(changes, ({ path }) => path)) {
    const own: Change[] = [];
    for (const change of all) {
      const reason = change.isUnstashed && takesUnstashed ? undefined : reasonToLeave(change, selection);
      if (!reason) own.push({ path, from: change.from, to: change.to });
      // Do not list a folder that changed only because a file in it did. The file is listed.
      if (!touchesContent(change) && markedFolders.has(path)) continue;
      if (reason) changeSet.skipped.push({ path, reason });
      else if (change.mark === "unknown") changeSet.unknown.push(path);
    }
    for (const change of netOfOwn(objects, all, own)) changeSet.changes.push(change);
  }
  const { hasSnapshot } = turn.spans[0];
  if (!hasSnapshot)
    changeSet.notes.push(`Turn ${turn.number} has no snapshot, so its changes to files were left as they are.`);
  if (selection.direction === "forward") return changeSet;

  const lost = vanished.filter((path) => !selection.followed?.get(path));
  if (lost.length > 0)
    changeSet.notes.push(`Turn ${turn.number} moved or removed ${namePaths(lost)}, which no snapshot holds.`);
  const left = ownPathsIn(changeSet.skipped);
  if (ranUnrecorded(turn)) {
    changeSet.notes.push(
      `Turn ${turn.number} left a command running in the background. What that changed after the turn stays, and it may still be running. Check \`git status\`.`,
    );
    left.push(ANY_PATH);
  }
  return {
    ...changeSet,
    changes: changeSet.changes.reverse().map(reversed),
    leftBehind: hasSnapshot ? left : [ANY_PATH],
  };
}
