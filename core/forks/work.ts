/**
 * The work in some of a fork's turns, as changes that can be brought to other files. It comes from the recorded facts
 * alone, so every clone gets the same. The commit graph could not say it: a fork's commits also lead to all that it
 * inherited, and its snapshots hold whatever else was in its worktree.
 *
 *   1 ── 2 ── 3           the parent; had it undone 2, git's merge base would be 1, and the merge would bring 2 back
 *        └─── 3' ── 4'    the fork
 */
import { forceChange, replayChange } from "../../git/merge/replay-change";
import { readCommit } from "../../git/objects/commit";
import type { ObjectStore } from "../../git/objects/store";
import { type Change, isContent, knownChanges, type Skipped, touchesContent } from "../../git/snapshot/compare";
import { type SnapshotEntry, SnapshotView, sameEntry } from "../../git/snapshot/view";
import { attribute } from "../changes/attribution";
import { popsOwnStashes } from "../changes/stashes";
import { appliedSnapshot, selectSteps } from "../changes/steps";
import type { TurnRecord } from "../model/state";
import { type Edits, editsLeadingTo } from "../store/edits";
import type { Journal } from "../store/journal";
import { hasSnapshot } from "../store/turn-commit";
import { missingInFormat1 } from "./format-1-edits";

/** One change in the fork, by a turn or by the user. */
export interface Contribution extends Change {
  /** Only for an edit of the user's: the worktree in which it was made, if known, and the turn that recorded it. */
  edit?: { worktree: string | undefined; turn: TurnRecord };
  isUnstashed?: boolean;
  /** It counts as an edit, although a command that the turn left running may have made it. */
  isBackground?: boolean;
}

function changesBetween(objects: ObjectStore, from: string, to: string): Change[] {
  return knownChanges(SnapshotView.of(objects, from), SnapshotView.of(objects, to)).changes;
}

/** The nearest commit at or before this one that has a snapshot of its own. */
export function lastSnapshotAt(objects: ObjectStore, commit: string): string | undefined {
  let id: string | undefined = commit;
  while (id && !hasSnapshot(objects, id)) id = readCommit(objects, id).parents[0];
  return id;
}

function contributionsOfEdits(journal: Journal, turn: TurnRecord, { from, to, note }: Edits): Contribution[] {
  const { objects } = journal.repository;
  if (note?.cause === "elsewhere") return [];
  const previous = journal.turn(turn.previous);
  // The session's line does not show a turn's late work, or that a part of it was undone.
  const recorded = previous?.spans[0].commit === from ? appliedSnapshot(objects, previous) : from;
  const start = lastSnapshotAt(objects, recorded);
  if (!start) return [];
  const changes = changesBetween(objects, start, to);
  const notEdits = new Set(note ? note.byGit : missingInFormat1(journal, turn, changes));
  // What a turn without a snapshot changed shows only here.
  const edit = start === recorded ? { worktree: note?.worktree, turn } : undefined;
  return changes.filter(({ path }) => !notEdits.has(path)).map((change) => ({ ...change, edit }));
}

/** The user's edits before a turn. The search back for them ends at the commits in `known`. */
export function editsBefore(journal: Journal, turn: TurnRecord, known?: ReadonlySet<string>): Contribution[] {
  const edits = editsLeadingTo(journal.repository.objects, turn.spans[0].base, known);
  return edits.flatMap((it) => contributionsOfEdits(journal, turn, it));
}

export interface TurnWork {
  /** The turn's own changes, and the user's while it ran. What came out of another's stash is the user's. */
  changes: Contribution[];
  /** What came with commits. It is left for git to bring. */
  byGit: Change[];
  skipped: Skipped[];
}

/** `among` are the turns that are moved with this one. */
export function contributionsOf(journal: Journal, turn: TurnRecord, among: readonly TurnRecord[]): TurnWork {
  const { objects } = journal.repository;
  const ownsUnstashed = popsOwnStashes(turn, among);
  const spans = selectSteps(objects, turn).map(({ span, steps }, position): TurnWork => {
    const { changes, unrecorded } = attribute(objects, { span, steps });
    const between = position > 0 && steps.length > 0 ? editsLeadingTo(objects, span.base) : [];
    const during = changes.flatMap(({ path, from, to, mark, isUnstashed }): Contribution[] => {
      if (isUnstashed && ownsUnstashed) return [{ path, from, to }];
      if (mark === "foreign" || (mark === "git" && !isUnstashed)) return [];
      const isBackground = mark === "background";
      const isUsers = isUnstashed || isBackground || mark === "outside";
      return [
        { path, from, to, isUnstashed, isBackground, edit: isUsers ? { worktree: span.worktree, turn } : undefined },
      ];
    });
    return {
      changes: [...between.flatMap((it) => contributionsOfEdits(journal, turn, it)), ...during],
      byGit: changes.filter(({ mark, isUnstashed }) => mark === "git" && !isUnstashed),
      skipped: unrecorded,
    };
  });
  return {
    changes: spans.flatMap(({ changes }) => changes),
    byGit: spans.flatMap(({ byGit }) => byGit),
    skipped: spans.flatMap(({ skipped }) => skipped),
  };
}

/** The paths whose work a turn put aside, and that came back from the stash or by the user's hand. */
export function pathsPutBack(contributions: readonly Contribution[]): Set<string> {
  const newest = new Map<string, Contribution>();
  const paths = new Set<string>();
  for (const change of contributions) {
    const before = newest.get(change.path);
    const isTakenBack =
      before && !before.edit && sameEntry(before.from, change.to) && sameEntry(before.to, change.from);
    if (change.isUnstashed || (change.edit && isTakenBack && isContent(change.to))) paths.add(change.path);
    newest.set(change.path, change);
  }
  return paths;
}

/**
 * The part of an edit that changes the lines of the earlier changes to its path, and so cannot be moved apart from them.
 * It leads from the file with only the edit's other hunks to the file with all of them.
 */
function inseparablePart(objects: ObjectStore, edit: Contribution, earlier: readonly Change[]): Contribution {
  const withEarlier = (start: SnapshotEntry | undefined) =>
    earlier.reduce((entry, change) => forceChange(objects, entry, change), start);
  // If someone else has written over those lines before, the edit's part in that cannot be told.
  return sameEntry(withEarlier(edit.from), edit.from) ? { ...edit, from: withEarlier(edit.to) } : edit;
}

/**
 * Leaves out the edits that `isKnown` says the other side has. A hunk in lines that a turn has changed already stays
 * in, since the two cannot be moved apart. So does any edit to a file in `changedEarlier`, which turns changed before
 * these contributions.
 */
export function withoutKnownEdits(
  objects: ObjectStore,
  contributions: readonly Contribution[],
  isKnown: (edit: NonNullable<Contribution["edit"]>) => boolean,
  changedEarlier: Iterable<string> = [],
): Contribution[] {
  const changedBefore = new Set(changedEarlier);
  const kept = new Map<string, Change[]>();
  return contributions.flatMap((contribution) => {
    const { path, edit } = contribution;
    const earlier = kept.get(path) ?? [];
    const isThere = edit && isKnown(edit) && !changedBefore.has(path);
    const part = isThere ? inseparablePart(objects, contribution, earlier) : contribution;
    if (sameEntry(part.from, part.to)) return [];
    kept.set(path, [...earlier, part]);
    return [part];
  });
}

/**
 * Joins each path's changes into as few as possible, which is nearly always one. A path needs a second where a change
 * builds on lines that are not among these changes. Round N of the result holds each path's Nth change.
 */
export function inRounds(objects: ObjectStore, changes: readonly Change[]): Change[][] {
  const rounds: Change[][] = [];
  for (const [path, chain] of Map.groupBy(changes, ({ path }) => path)) {
    const joined: Change[] = [];
    for (const { from, to } of chain) {
      const last = joined.at(-1);
      const replayed = last && replayChange(objects, last.to, { from, to });
      if (last && replayed) last.to = replayed.entry;
      else if (last && !touchesContent(last) && !touchesContent({ path, from, to })) last.to = to;
      else joined.push({ path, from, to });
    }
    for (const [round, change] of joined.filter(({ from, to }) => !sameEntry(from, to)).entries()) {
      rounds[round] ??= [];
      rounds[round].push(change);
    }
  }
  return rounds;
}
