/** Whether a move may go ahead, and if not, what the user is told. */
import { quotePath } from "../../git/quote-path";
import { type OnConflict, type Plan, planRestore } from "../../git/restore/plan";
import { snapshotPolicy } from "../config/load";
import { nameUpToFive, UserError } from "../errors";
import type { Workspace } from "../workspace";
import { nameTurns } from "./find-turn";
import type { Move, MoveOptions } from "./move-files";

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

const FORCE_HINT = "--force overwrites, after saving a copy for `mendcode recover`";

export function namePaths(paths: readonly string[]): string {
  return nameUpToFive(paths.map(quotePath));
}

function conflictInWords(paths: readonly string[], { turns = [], since }: Move): string {
  const [is, has, it] = paths.length === 1 ? ["is", "has", "it"] : ["are", "have", "them"];
  const named = nameTurns(turns.map(({ number }) => number).sort((a, b) => a - b));
  return since || turns.length === 1
    ? `${namePaths(paths)} ${is} no longer as ${since ?? named} left ${it}.`
    : `${namePaths(paths)} ${has} other changes, made between or after ${named}.`;
}

/** Under force, `settled` also names the changes of unknown authorship that the plan takes. */
export function planOrRefuse({ repository, config }: Workspace, move: Move, options: MoveOptions): Plan {
  const { movement, turns = [] } = move;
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
  if (plan.conflicts.length === 0) return { ...plan, settled: [...new Set([...plan.settled, ...unknown])].sort() };
  const canMerge = onConflict === "refuse" && planFor("merge").conflicts.length === 0;
  const here = repository.refs.head().branch;
  const there = turns.find(({ projectAfter }) => projectAfter.branch !== here);
  const branchName = (branch: string | undefined) => (branch ? `branch ${branch}` : "a detached HEAD");
  const branches = there
    ? ` Turn ${there.number} ran on ${branchName(there.projectAfter.branch)}, and you are on ${branchName(here)}.`
    : "";
  const message = `${conflictInWords(plan.conflicts, move)}${branches}`;
  const merging = canMerge ? "--merge would succeed and keep your edits" : "--merge cannot combine these edits";
  throw new Refusal(
    `${message} Nothing was changed.`,
    `${merging}; ${FORCE_HINT}.`,
    plan.conflicts,
    canMerge ? { onConflict: "merge" } : undefined,
  );
}
