import { type FilePatch, patchesOf } from "../../git/diff/patch";
import { readFrom } from "../../git/diff/renames";
import type { ObjectStore } from "../../git/objects/store";
import { type Change, compareSnapshots, touchesContent } from "../../git/snapshot/compare";
import { SnapshotView } from "../../git/snapshot/view";
import { UserError } from "../base/errors";
import { lastCommitOf, type TurnRecord } from "../model/state";

/** A path that one side did not capture is left out: it was neither added nor deleted. */
export function changesBetween(objects: ObjectStore, from: string, to: string): Change[] {
  const before = SnapshotView.of(objects, from);
  const after = SnapshotView.of(objects, to);
  return compareSnapshots(before, after).filter(
    (change) =>
      touchesContent(change) &&
      (change.from || !before.blindSpot(change.path)) &&
      (change.to || !after.blindSpot(change.path)),
  );
}

export function patchesBetween(objects: ObjectStore, from: string, to: string): FilePatch[] {
  return [...patchesOf(changesBetween(objects, from, to), readFrom(objects))];
}

export function changedPaths(objects: ObjectStore, { spans }: TurnRecord): string[] {
  const changes = spans.flatMap(({ base, commit, hasSnapshot }) =>
    hasSnapshot ? changesBetween(objects, base, commit) : [],
  );
  return [...new Set(changes.map(({ path }) => path))];
}

/** What happened to the files during a turn, and during any late work on it. */
export function patchesOfTurn(objects: ObjectStore, { spans }: TurnRecord): FilePatch[] {
  return spans.flatMap(({ base, commit, hasSnapshot }) => (hasSnapshot ? patchesBetween(objects, base, commit) : []));
}

/** From the files after one turn to those after another. */
export function patchesBetweenTurns(objects: ObjectStore, from: TurnRecord, to: TurnRecord): FilePatch[] {
  const unrecorded = [from, to].find(({ spans }) => !spans[0].hasSnapshot);
  if (unrecorded)
    throw new UserError(
      "invalid_input",
      `Turn ${unrecorded.number} has no snapshot to compare.`,
      "Name turns that have one.",
    );
  return patchesBetween(objects, lastCommitOf(from), lastCommitOf(to));
}

export interface Totals {
  files: number;
  additions: number;
  deletions: number;
}

/** A renamed file counts once. */
export function totalsOf(
  patches: readonly Pick<FilePatch, "path" | "renamedTo" | "additions" | "deletions">[],
): Totals {
  return {
    files: new Set(patches.map(({ path, renamedTo }) => renamedTo ?? path)).size,
    additions: patches.reduce((sum, { additions }) => sum + additions, 0),
    deletions: patches.reduce((sum, { deletions }) => sum + deletions, 0),
  };
}
