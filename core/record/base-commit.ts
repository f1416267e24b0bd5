import { type GitPosition, gitActivity } from "../../git/history/position";
import { gitShareOf } from "../../git/merge/git-share";
import { compareSnapshots } from "../../git/snapshot/compare";
import { emptySnapshot, type Snapshot, sameSnapshot } from "../../git/snapshot/snapshot";
import { SnapshotView, sameEntry, snapshotOf } from "../../git/snapshot/view";
import { unlessDamaged } from "../base/errors";
import { writeEdits } from "../store/edits";
import type { Journal } from "../store/journal";
import { positionOf } from "../store/moment";
import { showsLatest } from "../store/shown";
import { writeSessionCommit } from "../store/turn-commit";
import type { LockedWorkspace } from "../store/workspace";
import { ensureIdentity } from "../store/worktree-identity";

/** The paths that git alone has changed since the session's newest turn ended. `positionAfter` goes with `after`. */
export function changedByGit(
  journal: Journal,
  worktree: string,
  before: Snapshot,
  after: Snapshot,
  positionAfter: (earlier: GitPosition) => GitPosition,
): string[] {
  const { repository, state } = journal;
  const newest = journal.turn(state.nextNumber - 1);
  if (!newest) return [];
  const ended = newest.spans.findLast((span) => span.worktree === worktree)?.git ?? newest.projectAfter;
  const activity = gitActivity(repository, ended, positionAfter(ended), {
    at: newest.endedAt,
    ownCommit: ended.commit,
  });
  if (activity.updates.length === 0) return [];
  const view = new SnapshotView(repository.objects, after);
  const changes = compareSnapshots(new SnapshotView(repository.objects, before), view);
  const { changes: byGit } = gitShareOf(repository, changes, activity);
  return byGit.filter(({ path, to }) => sameEntry(to, view.entry(path))).map(({ path }) => path);
}

/** The commit in which a turn of the session begins: `tip` itself, or on top of it whatever has changed since. */
export function baseCommit(
  workspace: LockedWorkspace,
  journal: Journal,
  tip: string | undefined,
  snapshot: Snapshot | undefined,
): string {
  const { repository, host } = workspace;
  const { objects } = repository;
  if (!tip) {
    return writeSessionCommit(objects, {
      parent: undefined,
      at: host.now(),
      subject: "Start of session",
      trailers: { Kind: "start", Snapshot: snapshot ? undefined : "none" },
      snapshot: snapshot ?? emptySnapshot(objects),
    });
  }
  const recorded = snapshotOf(objects, tip);
  if (!snapshot || sameSnapshot(recorded, snapshot)) return tip;
  const worktree = ensureIdentity(workspace);
  const isUsers = showsLatest(repository, journal.state);
  const now = (earlier: GitPosition) => positionOf(workspace, earlier);
  return writeEdits(objects, tip, host.now(), snapshot, {
    cause: isUsers ? "user" : "elsewhere",
    worktree,
    byGit: (isUsers && unlessDamaged(() => changedByGit(journal, worktree, recorded, snapshot, now))) || [],
  });
}
