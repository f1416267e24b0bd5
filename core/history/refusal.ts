import { type OnConflict, type Plan, planRestore } from "../../git/restore/plan";
import { namePaths, UserError } from "../base/errors";
import { snapshotPolicy } from "../config/load";
import { nameTurns } from "../store/find-turn";
import type { LockedWorkspace } from "../store/workspace";
import type { MoveOptions, RestoreRequest } from "./move-files";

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

export const FORCE_HINT = "--force overwrites, after saving a copy for `mendcode recover`";

function conflictInWords(paths: readonly string[], { turns = [], since }: RestoreRequest): string {
  const [is, has, it] = paths.length === 1 ? ["is", "has", "it"] : ["are", "have", "them"];
  const named = nameTurns(turns.map(({ number }) => number).sort((a, b) => a - b));
  return since || turns.length === 1
    ? `${namePaths(paths)} ${is} no longer as ${since ?? named} left ${it}.`
    : `${namePaths(paths)} ${has} other changes, made between or after ${named}.`;
}

/** Under force, `resolved` also names the changes of unknown authorship that the plan takes. */
export function planOrRefuse(
  { repository, config, lock }: LockedWorkspace,
  move: RestoreRequest,
  options: MoveOptions,
): Plan {
  const { changeSet, turns = [] } = move;
  const { onConflict = config.undo.conflicts } = options;
  const planFor = (mode: OnConflict) => {
    const plan = planRestore(repository, lock, snapshotPolicy(config), changeSet.changes, mode);
    plan[mode === "force" ? "resolved" : "conflicts"].push(...(changeSet.conflicts ?? []));
    return plan;
  };
  const plan = planFor(onConflict);
  const touched = new Set([...plan.writes.map(({ path }) => path), ...plan.conflicts]);
  const unknown = changeSet.unknown.filter((path) => touched.has(path));
  if (unknown.length > 0 && onConflict !== "force") {
    const why = "the turn was cut off, a command ran while a question was open, or another session was at work too";
    const message = `It is not known who changed ${namePaths(unknown)}: ${why}. Nothing was changed.`;
    throw new Refusal(message, `--keep-unknown leaves those changes and takes the rest; ${FORCE_HINT}.`, unknown, {
      keepUnknown: true,
    });
  }
  if (plan.conflicts.length === 0) return { ...plan, resolved: [...new Set([...plan.resolved, ...unknown])].sort() };
  const told = move.conflict?.(namePaths(plan.conflicts));
  if (told) throw new Refusal(`${told.message} Nothing was changed.`, told.hint, plan.conflicts, undefined);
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
