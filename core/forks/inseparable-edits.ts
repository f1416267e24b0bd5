/** A switch moves turns and leaves the user's edits on disk. These are the edits that have to move with the turns. */
import { replayChange } from "../../git/merge/replay-change";
import type { ObjectStore } from "../../git/objects/store";
import { type Change, reversed, touchesContent } from "../../git/snapshot/compare";
import type { ChangeSet } from "../changes/turn-changes";
import type { TurnRecord } from "../model/state";
import { familyOf } from "../store/family";
import { allTurns } from "../store/find-turn";
import type { Journal } from "../store/journal";
import { identityOf } from "../store/worktree-identity";
import { appliedTurns } from "./applied-turns";
import { type Contribution, contributionsOf, editsBefore, inRounds, pathsPutBack, withoutKnownEdits } from "./work";

type Way = "forward" | "back" | "before merge";

function backwards(changes: readonly Change[]): Change[] {
  return changes.toReversed().map(reversed);
}

/** The files in which the user has edited the turns' own lines, so that `back` cannot take those out alone. */
function entangledPaths(objects: ObjectStore, all: readonly Contribution[], back: readonly Change[]): Set<string> {
  const recorded = new Map(all.map(({ path, to }) => [path, to]));
  const entangled = new Set<string>();
  for (const change of back.filter(touchesContent)) {
    const replayed = replayChange(objects, recorded.get(change.path), change);
    if (replayed) recorded.set(change.path, replayed.entry);
    else entangled.add(change.path);
  }
  return entangled;
}

/** Whether the turns ran in this worktree, and a merge has had some of them, even one that was undone since. */
function wereMergedHere(journal: Journal, turns: readonly TurnRecord[]): boolean {
  const here = identityOf(journal.repository.location);
  if (turns.some(({ spans }) => spans[0].worktree !== here)) return false;
  const ids = new Set(turns.map(({ turnId }) => turnId));
  return familyOf(journal.repository, journal).some((member) =>
    allTurns(member).some(({ merged }) => merged?.turns.some((turnId) => ids.has(turnId))),
  );
}

/** A merge takes the edits to a fork's own lines off the disk, and makes them part of its turn. The fork gets them back. */
function pathsMovedForMerge(
  journal: Journal,
  turns: readonly TurnRecord[],
  all: readonly Contribution[],
  { changes }: ChangeSet,
  way: Way,
): Set<string> {
  const { objects } = journal.repository;
  if (way === "before merge") return entangledPaths(objects, all, changes);
  if (way === "back") return new Set();
  const edited = new Set(all.filter(({ edit }) => edit).map(({ path }) => path));
  const entangled = entangledPaths(objects, all, backwards(changes.filter(({ path }) => edited.has(path))));
  return entangled.size > 0 && wereMergedHere(journal, turns) ? entangled : new Set();
}

/**
 * `alone` plays only the turns' own changes. In two kinds of file, the edits that cannot be separated from those go with
 * them: where stashed work has come back, and where a merge moves both. Other edits stay on disk.
 */
export function withInseparableEdits(
  journal: Journal,
  turns: readonly TurnRecord[],
  alone: ChangeSet,
  way: Way,
): ChangeSet {
  const { objects } = journal.repository;
  // The files can hold another session's turns too. The edits during those would not come back.
  const applied = new Set(appliedTurns(journal).map(({ turnId }) => turnId));
  const all = turns.flatMap((turn) => [
    ...editsBefore(journal, turn),
    ...contributionsOf(journal, turn, turns).changes,
  ]);
  const paths = pathsPutBack(all).union(pathsMovedForMerge(journal, turns, all, alone, way));
  const withEdits = withoutKnownEdits(
    objects,
    all.filter(({ path, edit }) => paths.has(path) && (!edit || applied.has(edit.turn.turnId))),
    () => true,
  );
  const forward = inRounds(objects, withEdits).flat();
  return {
    ...alone,
    changes: [
      ...(way === "forward" ? forward : backwards(forward)),
      ...alone.changes.filter(({ path }) => !paths.has(path)),
    ],
    skipped: alone.skipped.filter(({ path, reason }) => reason !== "git" || !paths.has(path)),
  };
}
