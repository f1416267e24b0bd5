import { compareText } from "../../git/base/paths";
import { type FilePatch, patchesOf } from "../../git/diff/patch";
import { readFrom } from "../../git/diff/renames";
import type { ObjectStore } from "../../git/objects/store";
import { type Change, compareSnapshots, touchesContent } from "../../git/snapshot/compare";
import { SnapshotView, sameEntry } from "../../git/snapshot/view";
import { UserError } from "../base/errors";
import type { TurnRecord } from "../model/state";

/** A path that one side did not capture is left out: it was neither added nor deleted. */
export function capturedChanges(before: SnapshotView, after: SnapshotView): Change[] {
  return compareSnapshots(before, after).filter(
    (change) =>
      touchesContent(change) &&
      (change.from || !before.blindSpot(change.path)) &&
      (change.to || !after.blindSpot(change.path)),
  );
}

export function changesBetween(objects: ObjectStore, from: string, to: string): Change[] {
  return capturedChanges(SnapshotView.of(objects, from), SnapshotView.of(objects, to));
}

/** A list for the turn, and one for each stretch of late work on it. */
export function changesBySpan(objects: ObjectStore, { spans }: TurnRecord): Change[][] {
  return spans
    .filter(({ hasSnapshot }) => hasSnapshot)
    .map(({ base, commit }) => changesBetween(objects, base, commit));
}

export interface NetChanges {
  changes: Change[];
  /** The paths among them that something else changed too, between two of the given changes. */
  interrupted: string[];
}

/** Joins each path's changes, which are oldest first, into one from its first state to its last. */
export function netChanges(all: readonly Change[]): NetChanges {
  const net = new Map<string, Change>();
  const interrupted = new Set<string>();
  for (const { path, from, to } of all) {
    const earlier = net.get(path);
    if (earlier && !sameEntry(earlier.to, from)) interrupted.add(path);
    net.set(path, { path, from: earlier ? earlier.from : from, to });
  }
  const changes = [...net.values()]
    .filter((change) => touchesContent(change) && !sameEntry(change.from, change.to))
    .sort((a, b) => compareText(a.path, b.path));
  return { changes, interrupted: changes.map(({ path }) => path).filter((path) => interrupted.has(path)) };
}

export function patchesBetween(objects: ObjectStore, from: string, to: string): FilePatch[] {
  return [...patchesOf(changesBetween(objects, from, to), readFrom(objects))];
}

export function changedPaths(objects: ObjectStore, turn: TurnRecord): string[] {
  return [
    ...new Set(
      changesBySpan(objects, turn)
        .flat()
        .map(({ path }) => path),
    ),
  ];
}

/** What happened to the files during a turn, and during any late work on it. */
export function patchesOfTurn(objects: ObjectStore, { spans }: TurnRecord): FilePatch[] {
  return spans.flatMap(({ base, commit, hasSnapshot }) => (hasSnapshot ? patchesBetween(objects, base, commit) : []));
}

export function requireSnapshot({ number, spans }: TurnRecord): void {
  if (!spans[0].hasSnapshot)
    throw new UserError("invalid_input", `Turn ${number} has no snapshot to compare.`, "Name turns that have one.");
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
