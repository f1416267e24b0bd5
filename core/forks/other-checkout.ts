/**
 * A fetch changes no file, so a session can go on in a checkout that lacks the uncommitted work of its earlier turns.
 * That is recorded like an edit between turns, but nobody has removed anything.
 */
import { readCommit } from "../../git/objects/commit";
import { TreeReader } from "../../git/objects/tree";
import { type Change, isContent, knownChanges } from "../../git/snapshot/compare";
import { SnapshotView } from "../../git/snapshot/view";
import type { TurnRecord } from "../model/state";
import { fetchedTurnIds } from "../store/fetched-turns";
import type { Journal } from "../store/journal";

/** Gives those of the changes from the commit `start` to the beginning of a turn that are no edits. */
export function lackedWork(journal: Journal): (start: string, turn: TurnRecord) => Change[] {
  const { repository, state } = journal;
  const { objects } = repository;
  const [fetched, trees] = [fetchedTurnIds(repository), new TreeReader(objects)];
  return (start, turn) => {
    const previous = journal.turn(turn.previous);
    const inherited = state.parent?.atTurn ?? 0;
    const opensFork = turn.number > inherited && turn.previous <= inherited;
    const [isFetched, followsFetched] = [turn, previous].map((it) => it !== undefined && fetched.has(it.turnId));
    const parts = opensFork && state.parent?.diverged;
    if (!parts && isFetched === followsFetched && !(isFetched && opensFork)) return [];
    const { changes } = knownChanges(SnapshotView.of(objects, start), SnapshotView.of(objects, turn.spans[0].base));
    if (parts) return changes;
    // Otherwise only the paths that were simply as git has them.
    const commit = [turn.project.commit, previous?.projectAfter.commit].find((id) => id && objects.has(id));
    const tree = commit && readCommit(objects, commit).tree;
    return changes.filter(({ path, to }) => {
      const committed = tree ? trees.find(tree, path) : undefined;
      return isContent(to) ? committed?.id === to.id : !committed;
    });
  };
}
