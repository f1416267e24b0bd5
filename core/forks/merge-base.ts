/**
 * Where the fork's unmerged work starts and ends. The turn records say so, and the commit graph does not: a merge
 * brings only the fork's own turns, yet its second parent also leads to all that the fork inherited.
 *
 *   1 ── 2 ── 3           the parent; had it undone 2, git's merge base would be 1, and the merge would bring 2 back
 *        └─── 3' ── 4'    the fork
 */

import { readCommit } from "../../git/objects/commit";
import { type Change, knownChanges, touchesContent } from "../../git/snapshot/compare";
import { afterWrites } from "../../git/snapshot/edit";
import { SnapshotView, sameEntry } from "../../git/snapshot/view";
import { UserError } from "../base/errors";
import { isSetupChange } from "../changes/setup-changes";
import { appliedCommit } from "../changes/turn-changes";
import { lastCommitOf, liveTurns, type TurnRecord } from "../model/state";
import type { Journal } from "../store/journal";
import { hasSnapshot } from "../store/turn-commit";
import { lackedWork } from "./other-checkout";

export interface Parties {
  source: Journal;
  target: Journal;
  /** The source's turns that the target has not got, oldest first. */
  turns: TurnRecord[];
  /** Set if this worktree showed the fork until now: the paths that the switch to the target wrote. */
  switched?: ReadonlySet<string>;
}

/** The commit that the fork's turns from `first` on, and its edits before them, build on. */
function startOf(source: Journal, target: Journal, first: TurnRecord): string {
  const previous = source.turn(first.previous);
  const inherited = source.state.parent?.atTurn ?? 0;
  if (previous && previous.number > inherited) {
    // The target may have got `previous` before a supplement was added to it, so start from the target's copy.
    for (const turn of liveTurns(target)) {
      if (turn.turnId === previous.turnId) return lastCommitOf(turn);
      if (turn.merged?.turns.at(-1) !== previous.turnId) continue;
      return readCommit(source.repository.objects, turn.spans[0].commit).parents[1] ?? lastCommitOf(previous);
    }
    return lastCommitOf(previous);
  }
  // A diverged fork went on in another clone, which may never have had the files of the earlier turns. Their absence is
  // not an edit, so the fork's work starts where its first turn began.
  if (source.state.parent?.diverged) return first.spans[0].base;
  const undone = [...liveTurns(source, inherited)].findLast(({ number }) => number > first.previous);
  if (undone) return undone.spans[0].base;
  const { branchPoint = first.spans[0].base } = source.state;
  return previous?.spans[0].commit === branchPoint ? lastCommitOf(previous) : branchPoint;
}

/**
 * The user's edits stay on disk through a fork in place and a switch, so both sessions record them. Left out of
 * the base, they would collide with whatever a turn then did to the same lines.
 */
function sharedEdits({ source, target, turns, switched }: Parties, start: string, ours: SnapshotView): Change[] {
  const view = (commit: string) => SnapshotView.of(source.repository.objects, commit);
  const edits = turns.flatMap(({ spans: [span] }, position) => {
    const previous = turns[position - 1];
    if (!span.hasSnapshot || previous?.spans[0].hasSnapshot === false) return [];
    return knownChanges(view(previous ? lastCommitOf(previous) : start), view(span.base)).changes.filter(
      touchesContent,
    );
  });
  if (edits.length === 0) return [];
  const common = new Set(Array.from(liveTurns(source), ({ turnId }) => turnId));
  const seen = [ours];
  for (const { turnId, merged, spans } of liveTurns(target)) {
    if (common.has(turnId) || merged?.turns.some((id) => common.has(id))) break;
    seen.push(view(spans[0].base));
  }
  const base = view(start);
  // What the switch left alone is the fork's own file, perhaps edited further.
  const wasCarried = (path: string) => switched?.has(path) === false && !sameEntry(ours.entry(path), base.entry(path));
  const shared = edits.filter(({ path, to }) => wasCarried(path) || seen.some((it) => sameEntry(it.entry(path), to)));
  const latest = new Map(shared.map(({ path, to }) => [path, { path, from: base.entry(path), to }]));
  return [...latest.values()];
}

/**
 * A fork that went on in another clone can lack the uncommitted work of earlier turns, and the merge must not take that
 * for a deletion. So that work is put back into `theirs`. Where a turn has since written such a path, `base` instead
 * gets what that turn found there.
 */
function withoutMissingWork({ source, turns }: Parties, start: string, base: SnapshotView, theirs: SnapshotView) {
  const lacked = lackedWork(source);
  const changes = turns.flatMap((turn, position) => {
    const previous = turns[position - 1];
    return lacked(previous ? lastCommitOf(previous) : start, turn);
  });
  const toBase: Change[] = [];
  const toTheirs: Change[] = [];
  for (const { path, from, to } of new Map(changes.map((change) => [change.path, change])).values()) {
    if (sameEntry(theirs.entry(path), to)) toTheirs.push({ path, from: to, to: from });
    else toBase.push({ path, from: base.entry(path), to });
  }
  const written = (view: SnapshotView, writes: Change[]) =>
    writes.length > 0 ? afterWrites(source.repository.objects, view, writes) : view;
  return { base: written(base, toBase), theirs: written(theirs, toTheirs) };
}

/** The snapshots between which the fork's `turns` lie, and the commit that becomes the merge's second parent. */
export function mergeSides(
  parties: Parties,
  ours: SnapshotView,
): { base: SnapshotView; theirs: SnapshotView; commit: string } {
  const { source, target, turns } = parties;
  const { objects } = source.repository;
  const first = turns[0];
  const last = turns.at(-1);
  if (!first || !last) throw new Error("there is no turn to merge");
  const lacksSnapshot = (id: string) => !hasSnapshot(objects, id);
  const recorded = startOf(source, target, first);
  // After turns without a snapshot, as imported ones are, the fork's first snapshot is the baseline.
  const start = lacksSnapshot(recorded) && first.spans[0].hasSnapshot ? first.spans[0].base : recorded;
  const commit = lastCommitOf(last);
  if ([start, commit].some(lacksSnapshot)) {
    throw new UserError(
      "invalid_input",
      `Fork ${source.id} has no snapshot where its work begins or ends.`,
      "Merge its conversation with --context-only.",
    );
  }
  const base = SnapshotView.of(objects, start);
  const theirs = SnapshotView.of(objects, appliedCommit(objects, last));
  // The hooks that `init` installed belong to the worktree that it ran in, and are not merged from the fork's worktree.
  // After a switch, the fork's worktree is this one.
  const setUp = parties.switched ? [] : knownChanges(base, theirs).changes.filter((it) => isSetupChange(objects, it));
  const shared = sharedEdits(parties, start, ours).filter(({ path }) => !setUp.some((it) => it.path === path));
  const edits = [...shared, ...setUp];
  return {
    ...withoutMissingWork(parties, start, edits.length > 0 ? afterWrites(objects, base, edits) : base, theirs),
    commit,
  };
}
