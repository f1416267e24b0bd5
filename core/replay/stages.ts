/** The files of each live turn: as they were recorded, or carried over to another base. */

import { childPath } from "../../git/base/paths";
import { type MergeConflict, mergeSnapshots } from "../../git/merge/snapshots";
import { readCommit } from "../../git/objects/commit";
import type { ObjectStore } from "../../git/objects/store";
import { editTree, FOLDER, readTree, SUBMODULE } from "../../git/objects/tree";
import { afterWrites } from "../../git/snapshot/edit";
import { emptyMeta, USUAL_MODES, writeMeta } from "../../git/snapshot/snapshot";
import { readMeta, SnapshotView, snapshotOf } from "../../git/snapshot/view";
import { appliedSnapshot } from "../changes/steps";
import type { TurnRecord } from "../model/state";

export interface Stage {
  turn: TurnRecord;
  /** Absent if the turn has no snapshot, or conflicts. */
  files?: SnapshotView;
  conflicts?: MergeConflict[];
  /** Paths that were edited by hand before the turn, and whose edits do not fit the new base. */
  droppedEdits?: string[];
}

export function hasFiles({ spans }: TurnRecord): boolean {
  return spans[0].hasSnapshot;
}

export function filesAfter(objects: ObjectStore, turn: TurnRecord): SnapshotView {
  return SnapshotView.of(objects, appliedSnapshot(objects, turn));
}

export function* recordedStages(objects: ObjectStore, turns: readonly TurnRecord[]): Generator<Stage> {
  for (const turn of turns) yield hasFiles(turn) ? { turn, files: filesAfter(objects, turn) } : { turn };
}

function* submodulesIn(objects: ObjectStore, tree: string, folder = ""): Generator<string> {
  for (const [name, { mode, id }] of readTree(objects, tree)) {
    if (mode === SUBMODULE) yield childPath(folder, name);
    else if (mode === FOLDER) yield* submodulesIn(objects, id, childPath(folder, name));
  }
}

/** A commit of the project does not hold its submodules' files, so they count as not captured. */
function projectView(objects: ObjectStore, commit: string): SnapshotView {
  const { tree } = readCommit(objects, commit);
  const submodules = [...submodulesIn(objects, tree)];
  const uncaptured = submodules.map((path) => ({ path, reason: "submodule" }));
  const files = editTree(
    objects,
    tree,
    submodules.map((path) => [path, undefined]),
  );
  return new SnapshotView(objects, { files, meta: writeMeta(objects, USUAL_MODES, { ...emptyMeta(), uncaptured }) });
}

/**
 * The snapshot with only the permissions that git knows. Otherwise a different umask would conflict with every commit.
 */
function plainView(objects: ObjectStore, commit: string): SnapshotView {
  const { files, meta } = snapshotOf(objects, commit);
  const { defaults: _, ...recorded } = readMeta(objects, meta);
  return new SnapshotView(objects, { files, meta: writeMeta(objects, USUAL_MODES, { ...recorded, permissions: [] }) });
}

/**
 * Merges each turn's change into the files of `onto`, and ends with the first that conflicts. Edits between turns come
 * along, since later turns build on them. They are often a pull or a rebase, so one that does not fit is only dropped.
 */
export function* stagesOnto(objects: ObjectStore, turns: readonly TurnRecord[], onto: string): Generator<Stage> {
  let files = projectView(objects, onto);
  const carry = (from: string, to: string): MergeConflict[] => {
    const base = plainView(objects, from);
    const theirs = plainView(objects, to);
    const { changes, conflicts } = mergeSnapshots(objects, base, files, theirs, { ours: "base", theirs: "turn" });
    const clean = changes.filter(({ path }) => !conflicts.some((conflict) => conflict.path === path));
    files = afterWrites(objects, files, clean);
    return conflicts;
  };
  let previous: string | undefined;
  for (const turn of turns) {
    if (!hasFiles(turn)) {
      // What changed across a gap is unknown.
      previous = undefined;
      yield { turn };
      continue;
    }
    const { base } = turn.spans[0];
    const dropped = previous && previous !== base ? carry(previous, base).map(({ path }) => path) : [];
    const droppedEdits = dropped.length > 0 ? dropped : undefined;
    previous = appliedSnapshot(objects, turn);
    const conflicts = carry(base, previous);
    if (conflicts.length > 0) return yield { turn, conflicts, droppedEdits };
    yield { turn, files, droppedEdits };
  }
}
