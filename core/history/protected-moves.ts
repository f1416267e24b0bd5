/** Adds the protected files to the changes that undo, redo, revert and recover make. */
import { compareText } from "../../git/base/paths";
import { databaseOf, type ProtectedEntry } from "../../git/protect/changes";
import { WorktreeReader } from "../../git/restore/worktree-reader";
import { type Change, isContent } from "../../git/snapshot/compare";
import { namePaths, UserError } from "../base/errors";
import { type MarkedProtectedChange, markedChanges, type WhyLeft } from "../changes/protected";
import type { ChangeSet } from "../changes/turn-changes";
import { isCredentialFile } from "../secrets/credential-files";
import type { ProtectedStep } from "../store/protected-changes";
import type { Workspace } from "../store/workspace";
import type { MoveOptions } from "./move-files";
import { type ProtectedPlan, planProtected, type Surroundings } from "./protected-rules";

const GIVE_WAY: readonly WhyLeft[] = ["changed", "deleted"];

/** Nothing has changed. The command is to ask, and to run again with `ignored` set to the answer. */
export class IgnoredQuestion extends UserError {
  constructor(readonly paths: readonly string[]) {
    super("conflict", `The protected ${namePaths(paths)} would stay as they are.`, "--ignored takes them too.");
  }
}

export interface ProtectedRequest {
  /** In the order in which they are to be played. */
  steps: MarkedProtectedChange[][];
  /** The changes were found late, so the copies may be older than the turn. */
  isLate?: boolean;
  isRedo?: boolean;
  /** How to have the changed files taken too, as a sentence. */
  wayOn: string;
}

export function playedBack(steps: readonly ProtectedStep[]): Pick<ProtectedRequest, "steps" | "isLate"> {
  const back = steps.map((step) => markedChanges(step).map((it) => ({ ...it, from: it.to, to: it.from })));
  return { steps: back.reverse(), isLate: steps.some(({ isLate }) => isLate) };
}

function surroundingsOf({ repository, config }: Workspace, others: readonly Change[]): Surroundings {
  const reader = new WorktreeReader(repository);
  const planned = new Map<string, ProtectedEntry | undefined>(others.map(({ path, to }) => [path, to]));
  const restored = new Set(planned.keys());
  const read = (path: string): ProtectedEntry | undefined => {
    const stat = reader.statIfReadable(path);
    const uncopied = { type: "file" as const, id: "", mode: (stat?.mode ?? 0) & 0o7777, size: stat?.size };
    if (stat?.isFile() && stat.size > config.protect.fileSize) return { ...uncopied, gap: "too_large" };
    const entry = reader.entry(path);
    return entry?.type === "unsaveable" ? { ...uncopied, gap: "unreadable" } : entry;
  };
  return {
    entryAt: (path) => planned.getOrInsertComputed(path, read),
    isRestored: (path) => restored.has(path),
    hasCopy: (id) => repository.local.protectedObjects.has(id),
  };
}

/** `others` are the changes to captured files. */
export function planProtectedMove(
  workspace: Workspace,
  others: readonly Change[],
  { steps, isRedo }: Pick<ProtectedRequest, "steps" | "isRedo">,
  { ignored, keepUnknown }: MoveOptions,
): ProtectedPlan {
  return planProtected(steps, surroundingsOf(workspace, others), { overwrites: ignored === true, isRedo, keepUnknown });
}

/** A program that has a database open goes on writing to the file that was replaced. */
function notesOnOpenDatabases({ repository }: Workspace, changes: readonly Change[]): string[] {
  const reader = new WorktreeReader(repository);
  const files = changes.filter(({ to }) => isContent(to)).map(({ path }) => databaseOf(path));
  const open = [...new Set(files)].filter((path) => reader.statIfReadable(`${path}-shm`));
  return open.length > 0 ? [`Restart any program that has ${namePaths(open)} open.`] : [];
}

export function withProtected(
  workspace: Workspace,
  changeSet: ChangeSet,
  request: ProtectedRequest,
  options: MoveOptions,
): ChangeSet {
  if (request.steps.length === 0) return changeSet;
  const { changes, unknown, conflicts, left } = planProtectedMove(workspace, changeSet.changes, request, options);
  left.sort((a, b) => compareText(a.path, b.path));
  const changed = left.filter(({ why }) => GIVE_WAY.includes(why)).map(({ path }) => path);
  if (changed.length > 0 && options.ignored === "ask") throw new IgnoredQuestion(changed);
  const occupied = left.filter(({ why }) => why === "occupied").map(({ path }) => path);
  const isInDoubt = request.isLate && changes.length > 0;
  const lateNote = "The repository was locked during the turn, so a protected file's copy may lack its last changes.";
  return {
    changes: [...changeSet.changes, ...changes],
    unknown: [...changeSet.unknown, ...unknown],
    conflicts,
    skipped: [
      ...changeSet.skipped,
      ...left.map(({ path }) => ({ path, reason: isCredentialFile(path) ? "credentials" : "ignored" })),
    ],
    protectedLeft: left.map(({ path, why }) => ({ path, result: why })),
    leftBehind: [...changeSet.leftBehind, ...left.map(({ path }) => path), ...(isInDoubt ? [""] : [])],
    notes: [
      ...changeSet.notes,
      ...(changed.length > 0 ? [request.wayOn] : []),
      ...(occupied.length > 0 ? [`With --ignored --force, ${namePaths(occupied)} would give way to the copy.`] : []),
      ...(isInDoubt ? [lateNote] : []),
      ...notesOnOpenDatabases(workspace, changes),
    ],
  };
}
