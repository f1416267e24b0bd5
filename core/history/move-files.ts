/** The one way in which history changes files: undo, redo, revert, fork and recover all go through here. */
import { type FilePatch, patchOf } from "../../git/patch";
import { quotePath } from "../../git/quote-path";
import { type OnConflict, type Plan, planRestore } from "../../git/restore/plan";
import { WorktreeReader } from "../../git/restore/worktree-reader";
import { isContent, type Skipped, touchesContent } from "../../git/snapshot/compare";
import { snapshotPolicy } from "../config/load";
import { nameUpToFive, UserError } from "../errors";
import type { TurnRecord } from "../model/state";
import type { Checkout } from "../record/checkout";
import type { Journal } from "../store/journal";
import { restoreFiles } from "../store/restore";
import { shortId, type Workspace } from "../workspace";
import { nameTurns } from "./find-turn";
import type { Movement } from "./turn-changes";

export interface MoveOptions {
  /** By default, what `undo.conflicts` says. */
  onConflict?: OnConflict;
  keepUnknown?: boolean;
  dryRun?: boolean;
}

export interface FileReport {
  files: { restored: string[]; removed: string[]; skipped: Skipped[] };
  patches: FilePatch[];
  notes: string[];
  /** The safety copy of what was overwritten. */
  copy?: string;
}

/** A refusal that the user can overrule. Nothing has changed. */
export class Refusal extends UserError {
  constructor(
    message: string,
    hint: string,
    readonly paths: readonly string[],
    /** The options that would go ahead and keep the other work. Undefined if only force would. */
    readonly gentler: MoveOptions | undefined,
  ) {
    super("conflict", message, hint);
  }
}

export interface Move {
  movement: Movement;
  /** In words, such as `undo of turn 3`. */
  reason: string;
  /** What left the files in the state that the move expects. By default, its turns. */
  since?: string;
  turns?: readonly TurnRecord[];
  journal?: Journal;
  /** May refuse the plan, in a dry run too. */
  check?(plan: Plan): void;
  /** Runs once the plan stands, before any file is written. */
  prepare?(plan: Plan): void;
  /** Stages the events that make the move take effect. */
  record?(copy: string | undefined): void;
}

const FORCE_HINT = "--force overwrites, after saving a copy for `mendcode recover`";

function namePaths(paths: readonly string[]): string {
  return nameUpToFive(paths.map(quotePath));
}

function planOrRefuse({ repository, config }: Workspace, move: Move, options: MoveOptions): Plan {
  const { movement, turns = [], since = nameTurns(turns.map(({ number }) => number).sort((a, b) => a - b)) } = move;
  const { onConflict = config.undo.conflicts } = options;
  const planFor = (mode: OnConflict) => planRestore(repository, snapshotPolicy(config), movement.changes, mode);
  const plan = planFor(onConflict);
  const touched = new Set([...plan.writes.map(({ path }) => path), ...plan.conflicts]);
  const unknown = movement.unknown.filter((path) => touched.has(path));
  if (unknown.length > 0 && onConflict !== "force") {
    const why = "the turn was cut off, or another session was at work too";
    const message = `It is not known who changed ${namePaths(unknown)}: ${why}. Nothing was changed.`;
    throw new Refusal(message, `--keep-unknown leaves those changes and takes the rest; ${FORCE_HINT}.`, unknown, {
      keepUnknown: true,
    });
  }
  if (plan.conflicts.length === 0) return plan;
  const canMerge = onConflict === "refuse" && planFor("merge").conflicts.length === 0;
  const here = repository.refs.head().branch;
  const there = turns.find(({ projectAfter }) => projectAfter.branch !== here);
  const branchName = (branch: string | undefined) => (branch ? `branch ${branch}` : "a detached HEAD");
  const branches = there
    ? ` Turn ${there.number} ran on ${branchName(there.projectAfter.branch)}, and you are on ${branchName(here)}.`
    : "";
  const subject = `${namePaths(plan.conflicts)} ${plan.conflicts.length === 1 ? "is" : "are"}`;
  const message = `${subject} no longer as ${since} left ${plan.conflicts.length === 1 ? "it" : "them"}.${branches}`;
  const merging = canMerge ? "--merge would succeed and keep your edits" : "--merge cannot combine these edits";
  throw new Refusal(
    `${message} Nothing was changed.`,
    `${merging}; ${FORCE_HINT}.`,
    plan.conflicts,
    canMerge ? { onConflict: "merge" } : undefined,
  );
}

function describe({ repository, problem }: Workspace, movement: Movement, plan: Plan): FileReport {
  const reader = new WorktreeReader(repository);
  const files = plan.writes.filter(touchesContent);
  const patches = files.map((write) =>
    patchOf(write, (entry, path) =>
      entry === write.from ? reader.content(path, entry) : repository.objects.read(entry.id, "blob"),
    ),
  );
  const written = new Set(files.map(({ path }) => path));
  const skipped = new Map(
    [...movement.skipped, ...plan.skipped].filter(({ path }) => !written.has(path)).map((skip) => [skip.path, skip]),
  );
  const pathsWhere = (present: boolean) => files.filter(({ to }) => isContent(to) === present).map(({ path }) => path);
  const notes = [...movement.notes, ...(problem ? [`The last valid config was used: ${problem.message}`] : [])];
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
    notes,
  };
}

/** Plans a move, refuses it or carries it out, and says what it did. The caller holds the lock. */
export function moveFiles(checkout: Checkout, move: Move, options: MoveOptions): FileReport {
  const { workspace } = checkout;
  const plan = planOrRefuse(workspace, move, options);
  move.check?.(plan);
  const report = describe(workspace, move.movement, plan);
  if (options.dryRun) return report;
  const { writes, settled } = plan;
  const id = shortId(workspace.host);
  const copy = writes.length > 0 ? id : undefined;
  move.prepare?.(plan);
  restoreFiles(workspace, { id, reason: move.reason, writes, journal: move.journal }, () => {
    checkout.filesChanged();
    move.record?.(copy);
  });
  // Other sessions at work in this checkout must not take these writes for their own.
  if (copy) checkout.observe({ restored: writes.map(({ path }) => path) });
  if (copy && settled.length > 0) {
    const what = options.onConflict === "force" ? "Overwrote later changes to" : "Kept later changes to";
    report.notes.push(`${what} ${namePaths(settled)}. \`mendcode recover ${copy}\` brings back what was there.`);
  }
  return { ...report, copy };
}
