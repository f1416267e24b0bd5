/** The files of a merge: planned against the target's worktree, and recorded as a turn with two parents. */

import { compareText, isWithin } from "../../git/base/paths";
import { quotePath } from "../../git/base/quote-path";
import { patchesOf } from "../../git/diff/patch";
import { readFrom } from "../../git/diff/renames";
import type { MergeConflict } from "../../git/merge/snapshots";
import type { Plan } from "../../git/restore/plan";
import { type Change, isContent, type Skipped, touchesContent } from "../../git/snapshot/compare";
import { afterWrites } from "../../git/snapshot/edit";
import { SnapshotView } from "../../git/snapshot/view";
import { namePaths, UserError, unlessDamaged } from "../base/errors";
import { isWorthTelling, protectedChangesJson } from "../changes/protected";
import { type ChangeSet, joinChangeSets } from "../changes/turn-changes";
import { moveAsTurn, type TurnRequest } from "../history/move-as-turn";
import { type FileReport, moveFiles } from "../history/move-files";
import { Refusal } from "../history/refusal";
import { branchesLeftWithWork, noteOnPlace } from "../history/work-elsewhere";
import type { Digest } from "../model/digest";
import { nameSession } from "../model/session-name";
import { titleOf } from "../model/state";
import type { RunningTurns } from "../record/running-turns";
import { nameTurns } from "../store/find-turn";
import { mismatchOf } from "../store/held-turns";
import type { Journal } from "../store/journal";
import { livesHere } from "../store/shown";
import { type MergeWork, mergeWork, type Parties, workToMerge } from "./merge-work";
import { planSwitch, shownBeside } from "./switch";

export interface FileMerge extends Parties {
  digest?: Digest;
  markers?: boolean;
  dryRun?: boolean;
}

const CONFLICT_NOTES: Record<MergeConflict["kind"], string> = {
  content: "has conflict markers",
  binary: "differs on both sides and cannot take markers, so it was left as it is",
  deleted: "was deleted on one side and changed on the other, so it was kept",
  renamed: "was given another name on each side, so both were kept",
  uncaptured: "is not captured here, so it was left as it is",
  occupied: "is a file on one side and a folder on the other, or lies in one, so it was not brought",
};

function currentFiles(runningTurns: RunningTurns): SnapshotView {
  const snapshot = runningTurns.snapshot();
  if (snapshot) return new SnapshotView(runningTurns.workspace.repository.objects, snapshot);
  throw new UserError(
    "invalid_input",
    "Files cannot be merged, because no snapshot can be taken.",
    runningTurns.failure ?? "Remove `snapshot: false` from the config, or use --context-only.",
  );
}

/** What the turns did, or may have done, that will not be in `ours` even with the merge's `changes`. */
function notesOnLackingWork(
  { target: { repository }, turns }: Parties,
  ours: SnapshotView,
  changes: readonly Change[],
  skipped: readonly Skipped[],
): string[] {
  const hasCommitted = turns.some(({ spans }) => spans.some(({ git }) => git?.made));
  const places = hasCommitted
    ? unlessDamaged(() => branchesLeftWithWork(repository, turns, [afterWrites(repository.objects, ours, changes)]))
    : undefined;
  const notes = (places ?? []).map(noteOnPlace);
  const paths = skipped.filter(({ reason }) => reason === "background").map(({ path }) => path);
  if (paths.length > 0)
    notes.push(
      `${namePaths(paths)} changed while a command of the fork ran in the background. That change is not here.`,
    );
  return notes;
}

/** A fork in a worktree has copies of the ignored files, and its work may depend on what it did to one, such as `.env`. */
function notesOnProtectedFiles({ source, target, turns }: Parties, skipped: readonly Skipped[]): string[] {
  if (livesHere(target.repository, source.id)) return [];
  const paths = (protectedChangesJson(source.repository, turns) ?? [])
    .filter((change) => isWorthTelling(change) && !skipped.some(({ path }) => isWithin(change.path, path)))
    .map(({ path }) => path);
  return paths.length > 0 ? [`The fork also changed ${namePaths(paths)}. A merge brings no ignored file.`] : [];
}

/** Merges the fork's files into the snapshot `ours`, and refuses a conflict unless markers are wanted. */
function planFiles(ours: SnapshotView, merge: FileMerge, work: MergeWork) {
  const { changes, conflicts, skipped } = mergeWork(merge, work, ours);
  if (conflicts.length > 0 && !merge.markers) {
    throw new UserError(
      "conflict",
      `The fork and its target have both changed ${namePaths(conflicts.map(({ path }) => path))}. Nothing was changed.`,
      "--markers merges anyway and marks the conflicts for you to resolve; --context-only brings just the conversation.",
    );
  }
  const notes = conflicts.map(({ path, kind }) => `${quotePath(path)} ${CONFLICT_NOTES[kind]}.`);
  notes.push(...notesOnProtectedFiles(merge, skipped));
  const lacking = notesOnLackingWork(merge, ours, changes, skipped);
  const leftBehind = lacking.length > 0 ? [""] : [];
  return {
    conflicts,
    changeSet: { ...joinChangeSets([]), changes, skipped, leftBehind, notes: [...notes, ...lacking] },
  };
}

/** A refused move points to flags that `merge` does not have. */
function withHint<T>(hint: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw error instanceof Refusal ? new UserError("conflict", error.message, hint) : error;
  }
}

/** The report of a merge whose target is not on disk yet, because the switch to it is still to come. */
function reportOf({ workspace }: RunningTurns, { changes, skipped, leftBehind, notes }: ChangeSet): FileReport {
  const files = changes.filter(touchesContent).sort((a, b) => compareText(a.path, b.path));
  const patches = [...patchesOf(files, readFrom(workspace.repository.objects))];
  const pathsWhere = (present: boolean) => files.filter(({ to }) => isContent(to) === present).map(({ path }) => path);
  return {
    files: { restored: pathsWhere(true), removed: pathsWhere(false), skipped },
    patches,
    notes,
    isComplete: leftBehind.length === 0,
  };
}

const IN_THE_WAY = "Move what is in the way, then merge again.";

/**
 * Goes back to the target, once a trial has shown that the merge will follow. The switch is a restore of its own:
 * a crash after it leaves the target current and the fork unmerged. Returns what the merge will then do.
 */
function switchToTarget(runningTurns: RunningTurns, current: Journal, merge: FileMerge, work: MergeWork) {
  const { source, target, dryRun } = merge;
  const switching = planSwitch(runningTurns, target, { merging: source });
  const trial = { onConflict: "merge", dryRun: true } as const;
  let ours = currentFiles(runningTurns);
  const check = ({ writes }: Plan) => {
    ours = afterWrites(target.repository.objects, ours, writes);
  };
  const record = current === source ? "To merge your edits too, record them with `mendcode run -- true`. " : "";
  const hint = `A merge begins with a switch. ${record}\`mendcode switch ${target.id}\` has more choices.`;
  withHint(hint, () => moveFiles(runningTurns, { ...switching, check }, trial));
  const { conflicts, changeSet } = planFiles(ours, merge, work);
  const both = { ...switching, changeSet: joinChangeSets([switching.changeSet, changeSet]) };
  withHint(IN_THE_WAY, () => moveFiles(runningTurns, both, trial));
  if (!dryRun) moveFiles(runningTurns, switching, { onConflict: "merge" });
  return { ...reportOf(runningTurns, changeSet), conflicts };
}

export function mergeFiles(runningTurns: RunningTurns, merge: FileMerge): FileReport & { conflicts: MergeConflict[] } {
  const { source, target, turns, digest, dryRun } = merge;
  const work = workToMerge(merge);
  // After a fork in place, the worktree shows another session of the family.
  const shown = shownBeside(runningTurns, target);
  const preview = shown && shown !== target ? switchToTarget(runningTurns, shown, merge, work) : undefined;
  if (preview && dryRun)
    return {
      ...preview,
      notes: [...preview.notes, `The worktree would first switch to session ${nameSession(target.state)}.`],
    };
  const { conflicts, changeSet } = planFiles(currentFiles(runningTurns), merge, work);
  const prompt = `Merge ${nameTurns(turns.map(({ number }) => number))} of ${source.id}: ${titleOf(source.state)}`;
  // What the fork had itself merged comes along.
  const ids = turns.flatMap(({ turnId, merged }) => [...(merged?.turns ?? []), turnId]);
  // A prompt to the target's agent makes it the shown session, with the fork's work still in the files.
  const kept = mismatchOf(target.repository, target.state)?.extra.filter((turnId) => ids.includes(turnId));
  const merged = { session: source.id, turns: ids, kept: kept?.length ? kept : undefined };
  const request: TurnRequest = {
    kind: "merge",
    prompt,
    changeSet,
    reason: `merge of ${source.id}`,
    since: "the last snapshot",
    journal: target,
    merge: { commit: work.commit, merged, digest },
  };
  const report = withHint(IN_THE_WAY, () => moveAsTurn(runningTurns, request, { onConflict: "refuse", dryRun }));
  if (preview) report.notes.push(`Session ${nameSession(target.state)} is now the current one here.`);
  return { ...report, conflicts };
}
