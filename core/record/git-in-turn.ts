/** Follows what git does during a turn, so that the content which it brings is not taken for the turn's own. */

import { type GitActivity, gitActivity, stashUpdates, type TreeUpdate } from "../../git/history/position";
import { entryInTree } from "../../git/merge/git-share";
import { containsChange } from "../../git/merge/replay-change";
import { compareTrees } from "../../git/objects/compare-trees";
import { TreeReader } from "../../git/objects/tree";
import type { Repository } from "../../git/repository/repository";
import type { Change } from "../../git/snapshot/compare";
import { unlessDamaged } from "../base/errors";
import type { GitProgress, RunningTurn } from "../model/state";
import { positionOf, stashesOf } from "../store/moment";
import type { Workspace } from "../store/workspace";

/** How many of the newest stashes a turn may pop without their content counting as its own. */
const FOLLOWED_STASHES = 10;

export function gitAtStart(workspace: Workspace): GitProgress {
  const stashes = stashesOf(workspace).slice(0, FOLLOWED_STASHES);
  return { ...positionOf(workspace), stashes: stashes.length > 0 ? stashes : undefined };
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

/**
 * What git has done since `before`. Only a stash from before the turn counts: one that the turn makes and pops again
 * takes nothing away and brings nothing.
 */
export function followGit(
  workspace: Workspace,
  before: GitProgress,
  { at, project }: Pick<RunningTurn, "at" | "project">,
  changes: () => readonly Change[],
): { progress: GitProgress; activity: GitActivity } {
  const { repository } = workspace;
  const position = positionOf(workspace, before);
  const activity = gitActivity(repository, before, position, { at, ownCommit: before.made?.at(-1) ?? project.commit });
  const present = before.stashes ? stashesOf(workspace) : [];
  const stashes = before.stashes?.filter((stash) => present.includes(stash));
  for (const stash of before.stashes ?? []) {
    const isGone = !present.includes(stash);
    if (!isGone && (stash !== present[0] || changes().length === 0)) continue;
    const updates = unlessDamaged(() => stashUpdates(repository, stash)) ?? [];
    if (isGone || unlessDamaged(() => wasApplied(repository, updates, changes()))) activity.updates.push(...updates);
  }
  const made = [...(before.made ?? []), ...activity.commits];
  return { activity, progress: { ...position, stashes, made: made.length > 0 ? made : undefined } };
}
