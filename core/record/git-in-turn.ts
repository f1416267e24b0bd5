/** Follows what git does during a turn, so that the content which it brings is not taken for the turn's own. */

import { type GitActivity, gitActivity, stashUpdates, type TreeUpdate } from "../../git/history/position";
import { entryInTree } from "../../git/merge/git-share";
import { containsChange } from "../../git/merge/replay-change";
import { readCommit } from "../../git/objects/commit";
import { compareTrees } from "../../git/objects/compare-trees";
import { TreeReader } from "../../git/objects/tree";
import type { Repository } from "../../git/repository/repository";
import type { Change } from "../../git/snapshot/compare";
import { unlessDamaged } from "../base/errors";
import type { Mark } from "../model/authorship";
import type { GitProgress, RunningTurn } from "../model/state";
import { positionOf, stashesOf } from "../store/moment";
import type { Workspace } from "../store/workspace";

/** How many of the newest stashes a turn may pop without their content counting as its own. */
const FOLLOWED_STASHES = 10;

export function gitAtStart(workspace: Workspace): GitProgress {
  return { ...positionOf(workspace), stashes: unlessEmpty(stashesOf(workspace).slice(0, FOLLOWED_STASHES)) };
}

/** `git stash apply` leaves no trace but the files: each of the stash's paths has just gained its change. */
function wasApplied({ objects }: Repository, updates: readonly TreeUpdate[], changes: readonly Change[]): boolean {
  const trees = new TreeReader(objects);
  const changed = new Map(changes.map((change) => [change.path, change]));
  return updates.every(({ from, to }) =>
    compareTrees(trees, from, to).every((path) => {
      const change = changed.get(path);
      const stashed = (tree: string | undefined) => entryInTree(trees, tree, path, [change?.to]);
      return change !== undefined && containsChange(objects, change.to, { from: stashed(from), to: stashed(to) });
    }),
  );
}

function unlessEmpty<T>(list: T[]): T[] | undefined {
  return list.length > 0 ? list : undefined;
}

/** The stashes from before the turn that have just been popped or applied, each with what it does to the files. */
function stashesBrought(
  repository: Repository,
  older: readonly string[],
  present: readonly string[],
  changes: () => readonly Change[],
): { stash: string; updates: TreeUpdate[] }[] {
  return older.flatMap((stash) => {
    const isGone = !present.includes(stash);
    if (!isGone && (stash !== present[0] || changes().length === 0)) return [];
    const updates = unlessDamaged(() => stashUpdates(repository, stash)) ?? [];
    return isGone || unlessDamaged(() => wasApplied(repository, updates, changes())) ? [{ stash, updates }] : [];
  });
}

/** The stashes that have been made since the last step. The date rules out one that was too far down to be followed. */
function newStashes({ objects }: Repository, before: GitProgress, present: readonly string[], since: number): string[] {
  const known = new Set([...(before.stashes ?? []), ...(before.stashed ?? []).map(({ commit }) => commit)]);
  const firstKnown = present.findIndex((stash) => known.has(stash));
  return present
    .slice(0, firstKnown < 0 ? FOLLOWED_STASHES : firstKnown)
    .filter((stash) => (unlessDamaged(() => readCommit(objects, stash).at) ?? 0) >= Math.floor(since / 1000) * 1000);
}

export interface GitInStep {
  progress: GitProgress;
  /** Its updates end with those in `unstashing`. */
  activity: GitActivity;
  unstashing: TreeUpdate[];
  hasStashed: boolean;
}

/**
 * What git has done since `before`. Only a stash from before the turn brings anything: one that the turn makes and pops
 * again takes nothing away either. `markOfStash` says whose a stash is that has just been made.
 */
export function followGit(
  workspace: Workspace,
  before: GitProgress,
  { at, project }: Pick<RunningTurn, "at" | "project">,
  changes: () => readonly Change[],
  markOfStash: () => Mark | undefined,
): GitInStep {
  const { repository } = workspace;
  const position = positionOf(workspace, before);
  const activity = gitActivity(repository, before, position, { at, ownCommit: before.made?.at(-1) ?? project.commit });
  const present = stashesOf(workspace);
  const brought = stashesBrought(repository, before.stashes ?? [], present, changes);
  const unstashing = brought.flatMap(({ updates }) => updates);
  const fresh = newStashes(repository, before, present, at);
  const progress: GitProgress = {
    ...position,
    stashes: before.stashes?.filter((stash) => present.includes(stash)),
    popped: unlessEmpty([...new Set([...(before.popped ?? []), ...brought.map(({ stash }) => stash)])]),
    stashed: unlessEmpty([
      ...(before.stashed ?? []).filter(({ commit }) => present.includes(commit)),
      ...fresh.map((commit) => ({ commit, mark: markOfStash() })),
    ]),
    made: unlessEmpty([...(before.made ?? []), ...activity.commits]),
  };
  const updates = [...activity.updates, ...unstashing];
  return { progress, activity: { ...activity, updates }, unstashing, hasStashed: fresh.length > 0 };
}
