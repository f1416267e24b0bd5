/**
 * A fetch changes no file, so a session can go on in a clone that lacks the uncommitted work of its earlier turns.
 * That is recorded like an edit between turns, but nobody has removed anything.
 */
import { readCommit } from "../../git/objects/commit";
import { TreeReader } from "../../git/objects/tree";
import { type Change, isContent, knownChanges } from "../../git/snapshot/compare";
import { SnapshotView } from "../../git/snapshot/view";
import type { TurnRecord } from "../model/state";
import { fetchedTurnIds } from "../store/fetched-turns";
import type { Journal } from "../store/journal";

/**
 * Returns a function that compares the commit `start` with the files at a turn's beginning. It lists the differences
 * that arose only because the turn ran in another clone, which never had those files. The user did not make them.
 */
export function lackedWork(journal: Journal): (start: string, turn: TurnRecord) => Change[] {
  const { repository, state } = journal;
  const { objects } = repository;
  const fetched = fetchedTurnIds(repository);
  const trees = new TreeReader(objects);
  return (start, turn) => {
    const previous = journal.turn(turn.previous);
    const inherited = state.parent?.atTurn ?? 0;
    const opensFork = turn.number > inherited && turn.previous <= inherited;
    const isFetched = fetched.has(turn.turnId);
    const followsFetched = previous !== undefined && fetched.has(previous.turnId);
    const diverges = opensFork && state.parent?.diverged;
    if (!diverges && isFetched === followsFetched && !(isFetched && opensFork)) return [];
    const { changes } = knownChanges(SnapshotView.of(objects, start), SnapshotView.of(objects, turn.spans[0].base));
    if (diverges) return changes;
    // Otherwise only the paths that were simply as git has them.
    const commit = [turn.project.commit, previous?.projectAfter.commit].find((id) => id && objects.has(id));
    const tree = commit && readCommit(objects, commit).tree;
    return changes.filter(({ path, to }) => {
      const committed = tree ? trees.find(tree, path) : undefined;
      return isContent(to) ? committed?.id === to.id : !committed;
    });
  };
}
