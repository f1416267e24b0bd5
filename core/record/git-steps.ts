/** The steps that hold what git brought between two snapshots: first what came with commits, then what a stash held. */
import type { TreeUpdate } from "../../git/history/position";
import { type GitShare, gitShareOf, unchangedAfter } from "../../git/merge/git-share";
import { replayChange } from "../../git/merge/replay-change";
import type { ObjectStore } from "../../git/objects/store";
import type { Repository } from "../../git/repository/repository";
import { type Change, compareSnapshots } from "../../git/snapshot/compare";
import { afterWrites } from "../../git/snapshot/edit";
import type { Snapshot } from "../../git/snapshot/snapshot";
import { SnapshotView } from "../../git/snapshot/view";
import type { MarkedPath } from "../model/authorship";
import type { StepNote } from "../store/steps";
import type { GitInStep } from "./git-in-turn";

export interface GitStep extends Pick<StepNote, "marks" | "unstashed"> {
  files: SnapshotView;
}

export interface GitSteps {
  /** The work that was cleared away before git wrote, and the files without it. That change is not git's. */
  cleared?: { changes: Change[]; files: SnapshotView };
  steps: GitStep[];
  /** The paths in which git's part cannot be told from the rest. */
  tangled: string[];
}

/**
 * A call runs `git stash && git pull`, and the pull changes an edited line. Taken as one change, that would make the
 * colleague's line the turn's. But `git checkout -f` destroys work and writes in one go, and undo has to put that work
 * back, so there only what was written since the turn began is split off.
 */
function clearedFirst(
  objects: ObjectStore,
  { activity, hasStashed }: GitInStep,
  { cleared }: GitShare,
  changes: readonly Change[],
  base: string,
): Change[] {
  if (cleared.length === 0 || hasStashed || activity.hasMerged) return cleared;
  const atStart = SnapshotView.of(objects, base);
  const after = new Map(changes.map(({ path, to }) => [path, to]));
  return cleared.filter(({ path, to }) =>
    replayChange(objects, atStart.entry(path), { from: to, to: after.get(path) }),
  );
}

/** `changes` lead from `previous` to the files on disk. The turn began in the commit `base`. */
export function gitSteps(
  repository: Repository,
  git: GitInStep,
  base: string,
  previous: Snapshot,
  changes: readonly Change[],
): GitSteps {
  const { objects } = repository;
  const { activity, unstashing } = git;
  const before = new SnapshotView(objects, previous);
  const written = [...changes, ...unchangedAfter(objects, activity, previous, changes)];
  const shareOf = (updates: TreeUpdate[]) => gitShareOf(repository, written, { ...activity, updates });
  const whole = shareOf(activity.updates);
  const cleared = clearedFirst(objects, git, whole, changes, base);
  const clearedPaths = new Set(cleared.map(({ path }) => path));
  const withoutCleared = afterWrites(objects, before, cleared);
  const tangled = new Set(whole.tangled);
  const ofCommits = unstashing.length > 0 ? shareOf(activity.updates.filter((it) => !unstashing.includes(it))) : whole;
  const steps: GitStep[] = [];
  for (const share of new Set([ofCommits, whole])) {
    const files = afterWrites(objects, before, [
      ...share.changes.filter(({ path }) => !tangled.has(path) && !clearedPaths.has(path)),
      // With the work out of the way, the file is git's version.
      ...changes.filter(({ path }) => clearedPaths.has(path)),
    ]);
    const paths = compareSnapshots(steps.at(-1)?.files ?? withoutCleared, files).map(({ path }) => path);
    const marks = paths.map((path): MarkedPath => ({ path, mark: "git" }));
    if (paths.length > 0) steps.push({ files, marks, unstashed: share === ofCommits ? undefined : paths });
  }
  return {
    cleared: cleared.length > 0 ? { changes: cleared, files: withoutCleared } : undefined,
    steps,
    tangled: whole.tangled,
  };
}
