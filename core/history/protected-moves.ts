/** Adds the protected files to the changes that undo, redo, revert and recover make. */
import { compareText } from "../../git/base/paths";
import { databaseOf, type ProtectedEntry } from "../../git/protect/changes";
import { WorktreeReader } from "../../git/restore/worktree-reader";
import type { Change } from "../../git/snapshot/compare";
import { namePaths, UserError } from "../base/errors";
import { type MarkedProtectedChange, markedChanges, type WhyLeft } from "../changes/protected";
import { ANY_PATH, type ChangeSet } from "../changes/turn-changes";
import { isCredentialFile } from "../secrets/credential-files";
import type { ProtectedStep } from "../store/protected-changes";
import type { Workspace } from "../store/workspace";
import type { MoveOptions } from "./move-files";
import { type ProtectedPlan, planProtected, type Surroundings } from "./protected-rules";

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
  /** The command that plays these steps once more, and overwrites. */
  again: string;
}

export function noteOnChanged({ again, isRedo }: Pick<ProtectedRequest, "again" | "isRedo">): string {
  return isRedo
    ? `To redo the changes to protected files too, undo again and run \`${again}\`.`
    : `\`${again}\` takes back the changed protected files too.`;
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

/** The databases among `changes` that a program seems to have open: SQLite removes the `-shm` when the last one closes. */
function openDatabases({ repository }: Workspace, changes: readonly Change[]): string[] {
  const reader = new WorktreeReader(repository);
  const databases = new Set(changes.map(({ path }) => databaseOf(path)));
  return [...databases].filter((path) => reader.statIfReadable(`${path}-shm`));
}

/** Such a program would write its own state over the copy when it closes. */
function requireClosed(workspace: Workspace, changes: readonly Change[]): void {
  const open = openDatabases(
    workspace,
    changes.filter(({ from }) => from),
  );
  if (open.length === 0) return;
  throw new UserError(
    "conflict",
    `A program seems to have ${namePaths(open)} open, and would write over the copy. Nothing was changed.`,
    "Stop it, and run this again. If none is running, add --force.",
  );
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
  const leftAs = (...reasons: WhyLeft[]) => left.filter(({ why }) => reasons.includes(why)).map(({ path }) => path);
  const [changed, occupied, blocked] = [leftAs("changed", "deleted"), leftAs("occupied"), leftAs("blocked")];
  if (changed.length > 0 && options.ignored === "ask") throw new IgnoredQuestion(changed);
  if (options.onConflict !== "force") requireClosed(workspace, changes);
  const open = openDatabases(workspace, changes);
  const isInDoubt = request.isLate && changes.length > 0;
  const { again } = request;
  const notes = [
    changed.length > 0 && noteOnChanged(request),
    occupied.length > 0 && `\`${again} --force\` puts the copy in place of ${namePaths(occupied)}.`,
    blocked.length > 0 &&
      `There is a copy of ${namePaths(blocked)}. Move aside what is in its way, and run \`${again}\`.`,
    isInDoubt && "The repository was locked during the turn, so a protected file's copy may lack its last changes.",
    open.length > 0 && `Restart any program that has ${namePaths(open)} open, and check that the data is back.`,
  ];
  return {
    changes: [...changeSet.changes, ...changes],
    unknown: [...changeSet.unknown, ...unknown],
    conflicts,
    skipped: [
      ...changeSet.skipped,
      ...left.map(({ path }) => ({ path, reason: isCredentialFile(path) ? "credentials" : "ignored" })),
    ],
    protectedLeft: left.map(({ path, why }) => ({ path, result: why })),
    leftBehind: [...changeSet.leftBehind, ...left.map(({ path }) => path), ...(isInDoubt ? [ANY_PATH] : [])],
    notes: [...changeSet.notes, ...notes.filter((note) => typeof note === "string")],
  };
}
