/**
 * A turn that edits a file and stashes it ends with no change to that file. If the user or another session then pops
 * the stash, the turn's lines are in the files, and taking the turn back leaves them there.
 */
import { isWithin } from "../../git/base/paths";
import { LineSet } from "../../git/diff/line-set";
import { stashUpdates } from "../../git/history/position";
import { entryInTree } from "../../git/merge/git-share";
import { compareTrees } from "../../git/objects/compare-trees";
import { TreeReader } from "../../git/objects/tree";
import type { Repository } from "../../git/repository/repository";
import type { Plan } from "../../git/restore/plan";
import { WorktreeReader } from "../../git/restore/worktree-reader";
import { type Change, isContent } from "../../git/snapshot/compare";
import { type SnapshotEntry, SnapshotView } from "../../git/snapshot/view";
import { namePaths, unlessDamaged } from "../base/errors";
import { attribute } from "../changes/attribution";
import { stashesLeftBy } from "../changes/stashes";
import { selectSteps } from "../changes/steps";
import type { TurnRecord } from "../model/state";

/** What the stashes hold that a turn made, or may have made. */
function stashedChanges(repository: Repository, turn: TurnRecord): Change[] {
  const trees = new TreeReader(repository.objects);
  return stashesLeftBy(turn)
    .filter(({ mark }) => mark !== "outside" && mark !== "foreign")
    .flatMap(({ commit }) => stashUpdates(repository, commit))
    .flatMap(({ from, to }) =>
      Array.from(compareTrees(trees, from, to), (path) => ({
        path,
        from: entryInTree(trees, from, path, []),
        to: entryInTree(trees, to, path, []),
      })),
    );
}

/** The paths that will still show some of the turn's stashed work once the plan is carried out. */
function pathsWithStashedWork(repository: Repository, turn: TurnRecord, { writes }: Plan): string[] {
  const { objects } = repository;
  const stashed = stashedChanges(repository, turn);
  if (stashed.length === 0 || !turn.spans[0].hasSnapshot) return [];
  const reader = new WorktreeReader(repository);
  const atStart = SnapshotView.of(objects, turn.spans[0].base);
  const planned = new Map(writes.map(({ path, to }) => [path, to]));
  const byOthers = Map.groupBy(
    selectSteps(objects, turn).flatMap((span) => attribute(objects, span).changes.filter(({ mark }) => mark)),
    ({ path }) => path,
  );
  const staying = stashed.filter(({ path, from, to }) => {
    const result = planned.has(path) ? planned.get(path) : reader.entry(path);
    if (result?.type === "unsaveable") return false;
    const notTheTurns = [from, atStart.entry(path), ...(byOthers.get(path) ?? []).map((change) => change.to)];
    if (notTheTurns.some((entry) => entry?.id === result?.id)) return false;
    if (result?.id === to?.id) return true;
    const linesOf = (entry: SnapshotEntry | undefined) =>
      LineSet.ofTelling(
        isContent(entry) ? (objects.find(entry.id)?.content ?? reader.content(path, entry)) : undefined,
      );
    const added = notTheTurns.reduce((lines, entry) => lines.difference(linesOf(entry)), linesOf(to));
    return added.intersection(linesOf(result)).size > 0;
  });
  return [...new Set(staying.map(({ path }) => path))];
}

/** With `folders`, only what lies at or below one of them is looked at. */
export function notesOnUnstashedWork(
  repository: Repository,
  turns: readonly TurnRecord[],
  plan: Plan,
  folders: readonly string[] = [],
): string[] {
  const isChosen = (path: string) => folders.length === 0 || folders.some((folder) => isWithin(path, folder));
  return turns.flatMap((turn) => {
    const paths = unlessDamaged(() => pathsWithStashedWork(repository, turn, plan))?.filter(isChosen) ?? [];
    if (paths.length === 0) return [];
    return [`Turn ${turn.number} stashed its changes to ${namePaths(paths)}. They have come back since, and stay.`];
  });
}
