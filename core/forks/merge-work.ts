/** What a merge brings from the fork, and what comes of that in the target's files. */

import { baseName } from "../../git/base/paths";
import { folderKind, isLitter } from "../../git/base/tool-files";
import { containsChange } from "../../git/merge/replay-change";
import { type MergeConflict, mergeSnapshots, type SnapshotMerge } from "../../git/merge/snapshots";
import { readCommit } from "../../git/objects/commit";
import { type Change, type Skipped, touchesContent } from "../../git/snapshot/compare";
import { afterWrites } from "../../git/snapshot/edit";
import { SnapshotView } from "../../git/snapshot/view";
import { UserError } from "../base/errors";
import { isSetupChange } from "../changes/setup-changes";
import { ownChanges } from "../changes/turn-changes";
import { nameSession } from "../model/session-name";
import { lastCommitOf, liveTurns, type TurnRecord } from "../model/state";
import { allTurns } from "../store/find-turn";
import type { Journal } from "../store/journal";
import { livesHere } from "../store/shown";
import { hasSnapshot } from "../store/turn-commit";
import { identityOf } from "../store/worktree-identity";
import { keptTurns, withKept } from "./applied-turns";
import { type Contribution, contributionsOf, editsBefore, inRounds, lastSnapshotAt, withoutKnownEdits } from "./work";

export interface Parties {
  source: Journal;
  target: Journal;
  /** The source's turns that the target has not got, oldest first. */
  turns: TurnRecord[];
}

export interface MergeWork {
  /** The fork's files where its work begins. */
  start: string;
  /** Its files where the work ends: the merge's second parent. */
  commit: string;
  rounds: Change[][];
  /** What commits brought into the fork during these turns. */
  byGit: Change[];
  /** What changed in the background and is still in the fork. If it was made here, the target is taken to have it. */
  inBackground: Change[];
  skipped: Skipped[];
}

/** What the turn before the merged ones has gained since the target got it, as from a sub-agent that went on working. */
function lateWork({ source, target }: Parties, previous: TurnRecord): Change[] {
  const { objects } = source.repository;
  const had = liveTurns(target).flatMap((turn) => {
    if (turn.turnId === previous.turnId) return [lastCommitOf(turn)];
    const isItsMerge = turn.merged?.turns.at(-1) === previous.turnId;
    return isItsMerge ? readCommit(objects, turn.spans[0].commit).parents.slice(1) : [];
  });
  const [known] = had;
  const position = previous.spans.findIndex(({ commit }) => commit === known);
  const [first, ...later] = position < 0 ? [] : previous.spans.slice(position + 1);
  return first ? ownChanges(objects, { ...previous, part: undefined, spans: [first, ...later] }).changes : [];
}

/**
 * Hand edits stay on disk through a fork in place and a switch. So the target has an edit already if it was made in
 * the worktree of its newest turn, or in one where it has had a turn since.
 */
function editKnownTo({ source, target }: Parties): (edit: NonNullable<Contribution["edit"]>) => boolean {
  const { repository } = target;
  const newest = target.state.nextNumber - 1;
  const ownTurn = newest > (target.state.parent?.atTurn ?? 0) ? target.turn(newest) : undefined;
  // Going by the record makes every clone decide alike. A target without a turn of its own has no such record.
  const home = ownTurn?.spans[0].worktree ?? identityOf(repository.location);
  const isSourceHere = livesHere(repository, source.id);
  const ranAt = new Map<string | undefined, number>();
  for (const { spans, at } of liveTurns(target)) if (!ranAt.has(spans[0].worktree)) ranAt.set(spans[0].worktree, at);
  // Format 1 did not record the worktree, so there the fork's home has to stand for it.
  return ({ worktree, turn }) =>
    worktree === undefined ? isSourceHere : worktree === home || (ranAt.get(worktree) ?? 0) > turn.at;
}

/** The commits that the target has in its own line. Edits up to there are not the fork's. */
function commitsKnownTo({ source, target, turns }: Parties): Set<string> {
  const { branchPoint, parent } = source.state;
  const inheritsWork = turns.some(({ number }) => number <= (parent?.atTurn ?? 0));
  // The target has records of revived turns, but an edit to their lines left its files when they did.
  const later = new Set(turns.slice(1).map(({ turnId }) => turnId));
  const bases = allTurns(target)
    .filter(({ turnId }) => !later.has(turnId))
    .map(({ spans }) => spans[0].base);
  return new Set(
    [...bases, target.state.branchPoint, inheritsWork ? undefined : branchPoint].flatMap((id) => id ?? []),
  );
}

/** Whether the target undid the turn with `--keep-files`, and so has its changes already. */
function isKeptBy(target: Journal, { number, turnId, part }: TurnRecord): boolean {
  const had = target.turn(number);
  return had?.turnId === turnId && had.part === part && target.state.keptTurns?.includes(turnId) === true;
}

/** What a build or a test run leaves behind. Nobody expects a merge to bring it. */
function isByProduct({ path, reason }: Skipped): boolean {
  const name = baseName(path);
  const isInCache = path.split("/").some((folder) => folderKind(folder) === "cache");
  return reason === "ignored" && (isInCache || folderKind(name) === "output" || isLitter(name));
}

export function workToMerge(parties: Parties): MergeWork {
  const { source, target, turns } = parties;
  const { objects } = source.repository;
  const first = turns[0];
  const last = turns.at(-1);
  if (!first || !last) throw new Error("there is no turn to merge");
  const commit = lastCommitOf(last);
  const start = lastSnapshotAt(objects, first.spans[0].base);
  if (!start || !hasSnapshot(objects, commit)) {
    throw new UserError(
      "invalid_input",
      `Fork ${nameSession(source.state)} has no snapshot where its work begins or ends.`,
      "Merge its conversation with --context-only.",
    );
  }
  const targetHas = new Set([...liveTurns(target)].map(({ turnId }) => turnId)).union(new Set(target.state.keptTurns));
  const previous = source.turn(first.previous);
  const isNew = ({ turnId, at }: TurnRecord) => !targetHas.has(turnId) && at >= (previous?.at ?? 0) && at <= last.at;
  const known = commitsKnownTo(parties);
  const mergedEarlier = [...liveTurns(source, first.previous)].filter(({ turnId }) => !targetHas.has(turnId));
  const coming = withKept(
    turns.filter((turn) => !isKeptBy(target, turn)),
    keptTurns(source).filter(isNew),
  );
  const ofFork = [...mergedEarlier, ...coming];
  const parts = coming.map((turn) => {
    const work = contributionsOf(source, turn, ofFork);
    return { ...work, changes: [...(turns.includes(turn) ? editsBefore(source, turn, known) : []), ...work.changes] };
  });
  const contributions = withoutKnownEdits(
    objects,
    [...(previous ? lateWork(parties, previous) : []), ...parts.flatMap(({ changes }) => changes)],
    editKnownTo(parties),
    mergedEarlier.flatMap((turn) => ownChanges(objects, turn).changes.map(({ path }) => path)),
  );
  // Hooks belong to the worktree that they were put in.
  const isWork = (change: Change) => livesHere(target.repository, source.id) || !isSetupChange(objects, change);
  const rounds = inRounds(objects, contributions).map((round) => round.filter(isWork));
  const byGit = inRounds(
    objects,
    parts.flatMap((part) => part.byGit.filter(touchesContent)),
  ).flat();
  const atEnd = SnapshotView.of(objects, commit);
  const inBackground = parts
    .flatMap(({ changes }) => changes.filter((it) => it.isBackground && touchesContent(it)))
    .filter((change) => containsChange(objects, atEnd.entry(change.path), change));
  const skipped = parts.flatMap((part) => part.skipped).filter((path) => !isByProduct(path));
  return { start, commit, rounds, byGit, inBackground, skipped };
}

/** Merges the work into the snapshot `ours`, with markers where lines collide. */
export function mergeWork({ source, target }: Parties, work: MergeWork, ours: SnapshotView): SnapshotMerge {
  const { objects } = target.repository;
  const labels = { ours: `session ${target.id}`, theirs: `fork ${source.id}` };
  const conflicts = new Map<string, MergeConflict>();
  const results = new Map<string, Change>();
  let start = SnapshotView.of(objects, work.start);
  let merged = ours;
  for (const round of work.rounds) {
    // The rest of the base is the fork's files, against which a file that the target has renamed is recognised.
    const base = afterWrites(
      objects,
      start,
      round.map(({ path, from }) => ({ path, from: start.entry(path), to: from })),
    );
    const theirs = afterWrites(objects, base, round);
    const result = mergeSnapshots(objects, base, merged, theirs, labels);
    for (const conflict of result.conflicts) conflicts.set(conflict.path, conflict);
    for (const change of result.changes)
      results.set(change.path, { ...(results.get(change.path) ?? change), to: change.to });
    merged = afterWrites(objects, merged, result.changes);
    start = theirs;
  }
  const lacking = (changes: readonly Change[], reason: string): Skipped[] => {
    const absent = changes.filter((change) => !containsChange(objects, merged.entry(change.path), change));
    return Array.from(new Set(absent.map(({ path }) => path)), (path) => ({ path, reason }));
  };
  return {
    changes: [...results.values()],
    conflicts: [...conflicts.values()],
    skipped: [...work.skipped, ...lacking(work.byGit, "git"), ...lacking(work.inBackground, "background")],
  };
}
