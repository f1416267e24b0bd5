/** The one way in which history changes files: undo, redo, revert, fork and recover all go through here. */

import { quotePath } from "../../git/base/quote-path";
import { type FilePatch, patchesOf } from "../../git/diff/patch";
import type { ReadEntry } from "../../git/diff/renames";
import type { OnConflict, Plan } from "../../git/restore/plan";
import { WorktreeReader } from "../../git/restore/worktree-reader";
import { isContent, type Skipped, touchesContent } from "../../git/snapshot/compare";
import { namePaths, unlessUserError } from "../base/errors";
import type { ProtectedResult } from "../changes/protected";
import type { ChangeSet } from "../changes/turn-changes";
import type { TurnRecord } from "../model/state";
import { observe } from "../record/observe";
import { protectFiles } from "../record/protect";
import type { RunningTurns } from "../record/running-turns";
import type { Journal } from "../store/journal";
import { restoreFiles } from "../store/restore";
import { shortId, type Workspace } from "../store/workspace";
import { planOrRefuse } from "./refusal";

export interface MoveOptions {
  /** By default, what `undo.conflicts` says. */
  onConflict?: OnConflict;
  keepUnknown?: boolean;
  dryRun?: boolean;
  /** Whether to overwrite protected files. With `ask`, an `IgnoredQuestion` is thrown if it matters. */
  ignored?: boolean | "ask";
}

export interface FileReport {
  files: { restored: string[]; removed: string[]; skipped: Skipped[] };
  /** Their hunks are read from the files as they were, so only a dry run has them. */
  patches: FilePatch[];
  /** The protected files among `files`. They have no patch. */
  protected?: ProtectedResult[];
  notes: string[];
  /** False if something of what was to be taken back or brought stays as it was. */
  isComplete: boolean;
  /** The safety copy of what was overwritten. */
  copy?: string;
}

export interface RestoreRequest {
  changeSet: ChangeSet;
  /** In words, such as `undo of turn 3`. */
  reason: string;
  /** What left the files in the state that the move expects. By default, its turns. */
  since?: string;
  /** A conflict in words, where no earlier state is to be named. */
  conflict?(paths: string): { message: string; hint: string };
  turns?: readonly TurnRecord[];
  journal?: Journal;
  /** With no journal: the name of the local state that `record` changes. */
  commitState?: string;
  /** May refuse the plan, in a dry run too. */
  check?(plan: Plan): void;
  /** Runs once the plan stands, before any file is written. */
  prepare?(plan: Plan): void;
  /** Stages the events that make the move take effect. */
  record?(copy: string | undefined, plan: Plan): void;
}

function describe({ repository, problem }: Workspace, changeSet: ChangeSet, plan: Plan): FileReport {
  const reader = new WorktreeReader(repository);
  const files = plan.writes.filter(touchesContent);
  const onDisk = new Set(files.map(({ from }) => from));
  const read: ReadEntry = (entry, path) => {
    // A dry run's hunks are read after the move has returned, and may be of content that only a safety copy holds.
    using _copies = repository.objects.borrowFrom(repository.local.objects);
    return onDisk.has(entry) ? reader.content(path, entry) : repository.objects.read(entry.id, "blob");
  };
  const { copied = [], captured = [] } = Object.groupBy(files, ({ isProtected }) =>
    isProtected ? "copied" : "captured",
  );
  const patches = [...patchesOf(captured, read)];
  const results = copied.map(
    ({ path, to }): ProtectedResult => ({ path, result: isContent(to) ? "restored" : "removed" }),
  );
  results.push(...(changeSet.protectedLeft ?? []));
  const written = new Set(files.map(({ path }) => path));
  const leftBehind = new Set(changeSet.leftBehind);
  const isListed = ({ path }: Skipped) => !written.has(path) || leftBehind.has(path);
  const skipped = new Map([...changeSet.skipped, ...plan.skipped].filter(isListed).map((skip) => [skip.path, skip]));
  const pathsWhere = (present: boolean) => files.filter(({ to }) => isContent(to) === present).map(({ path }) => path);
  const notes = [...changeSet.notes, ...(problem ? [`The last valid config was used: ${problem.message}`] : [])];
  if (files.length === 0 && plan.writes.length > 0)
    notes.push(`Only folders change: ${namePaths(plan.writes.map(({ path }) => path))}.`);
  if (changeSet.skipped.some(({ path, reason }) => reason === "background" && leftBehind.has(path)))
    notes.push("If what changed in the background is the turn's work, `mendcode undo --force` takes it back too.");
  for (const { path, reason } of skipped.values()) {
    if (reason !== "repository") continue;
    notes.push(
      path.endsWith("/.git")
        ? `The turn moved or removed ${quotePath(path)}, which no snapshot holds.`
        : `The repository in ${quotePath(path)} was left whole.`,
    );
  }
  return {
    files: { restored: pathsWhere(true), removed: pathsWhere(false), skipped: [...skipped.values()] },
    patches,
    protected: results.length > 0 ? results : undefined,
    notes,
    isComplete: changeSet.leftBehind.length === 0 && plan.skipped.length === 0,
  };
}

/** Plans a move, refuses it or carries it out, and says what it did. */
export function moveFiles(runningTurns: RunningTurns, move: RestoreRequest, options: MoveOptions): FileReport {
  const { workspace } = runningTurns;
  // Redo and recover write content that only a safety copy holds.
  using _copies = workspace.repository.objects.borrowFrom(workspace.repository.local.objects);
  using _protected = workspace.repository.objects.borrowFrom(workspace.repository.local.protectedObjects);
  const plan = planOrRefuse(workspace, move, options);
  move.check?.(plan);
  const report = describe(workspace, move.changeSet, plan);
  if (options.dryRun) return report;
  const { writes, resolved } = plan;
  const { reason, journal, commitState } = move;
  const id = shortId(workspace.host);
  const copy = writes.length > 0 ? id : undefined;
  move.prepare?.(plan);
  // Other sessions at work in this worktree must not take these writes for their own.
  const committed = () => {
    if (copy) observe(runningTurns, { restored: writes.map(({ path }) => path) });
  };
  restoreFiles(workspace, { id, reason, writes, journal, commitState, committed }, () => {
    runningTurns.filesChanged();
    move.record?.(copy, plan);
  });
  // For `status`. The move has taken effect, so a failure is left to the next scan.
  if (writes.some(({ isProtected }) => isProtected))
    unlessUserError(() => protectFiles(runningTurns, runningTurns.snapshot()));
  if (copy && resolved.length > 0) {
    const what = options.onConflict === "force" ? "Overwrote later changes to" : "Kept later changes to";
    report.notes.push(`${what} ${namePaths(resolved)}. \`mendcode recover ${copy}\` brings back what was there.`);
  }
  return { ...report, copy };
}
