/**
 * Format 1 did not record why files had changed between two turns. A fetch changes no file, so a session can go on in
 * a clone that lacks the uncommitted work of its earlier turns. That looks like an edit, but nobody has removed
 * anything. For such turns, and only for them, this has to be guessed.
 */
import { readCommit } from "../../git/objects/commit";
import { TreeReader } from "../../git/objects/tree";
import { type Change, isContent } from "../../git/snapshot/compare";
import type { TurnRecord } from "../model/state";
import { fetchedTurnIds } from "../store/fetched-turns";
import type { Journal } from "../store/journal";

/** Of the `changes` before a turn, the paths that differ only because the turn ran in another clone. */
export function missingInFormat1(journal: Journal, turn: TurnRecord, changes: readonly Change[]): string[] {
  const { repository, state } = journal;
  const { objects } = repository;
  const previous = journal.turn(turn.previous);
  const inherited = state.parent?.atTurn ?? 0;
  const opensFork = turn.number > inherited && turn.previous <= inherited;
  if (opensFork && state.parent?.diverged) return changes.map(({ path }) => path);
  const fetched = fetchedTurnIds(repository);
  const isFetched = fetched.has(turn.turnId);
  const followsFetched = previous !== undefined && fetched.has(previous.turnId);
  if (isFetched === followsFetched && !(isFetched && opensFork)) return [];
  const commit = [turn.project.commit, previous?.projectAfter.commit].find((id) => id && objects.has(id));
  const tree = commit && readCommit(objects, commit).tree;
  const trees = new TreeReader(objects);
  const isAsCommitted = ({ path, to }: Change) => {
    const committed = tree ? trees.find(tree, path) : undefined;
    return isContent(to) ? committed?.id === to.id : !committed;
  };
  return changes.filter(isAsCommitted).map(({ path }) => path);
}
