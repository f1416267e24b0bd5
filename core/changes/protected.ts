/** What turns did to protected files. It is known only on the machine where they ran. */
import { compareText } from "../../git/base/paths";
import { databaseOf, type ProtectedChange, type ProtectedEntry } from "../../git/protect/changes";
import type { Gap } from "../../git/protect/inventory";
import { isLog } from "../../git/protect/rules";
import type { Repository } from "../../git/repository/repository";
import type { Mark } from "../model/authorship";
import type { TurnRecord } from "../model/state";
import { type ProtectedStep, protectedStepsOf } from "../store/protected-changes";
import { type CallRange, callsOf, lateCallsOf, marksAfterReports } from "./steps";

/** Never with content, nor anything from which content could be guessed. */
export interface ProtectedChangeJson {
  /** It ends in a slash for a deleted folder of which something has no copy. */
  path: string;
  status: "added" | "modified" | "emptied" | "deleted";
  /** Why there is no copy of what was there before. */
  unprotected?: Gap;
}

/**
 * Why a restore leaves a protected file as it is. `changed`, `deleted` and `occupied` give way to `--ignored`. `blocked`
 * does not, since what is in the way could not be saved.
 */
export type WhyLeft = Gap | "added" | "changed" | "deleted" | "occupied" | "blocked" | "expired" | "unknown";

/** What a restore did with a protected file. */
export interface ProtectedResult {
  path: string;
  result: "restored" | "removed" | WhyLeft;
}

export interface MarkedProtectedChange extends ProtectedChange {
  mark?: Mark;
}

export function isOthers(mark: Mark | undefined): boolean {
  return mark === "outside" || mark === "foreign";
}

export function markedChanges({ changes, marks }: ProtectedStep): MarkedProtectedChange[] {
  const markOf = new Map(marks.map(({ path, mark }) => [path, mark]));
  return changes.map((change) => ({ ...change, mark: markOf.get(change.path) }));
}

/** Whether the user would miss it. A database's journal comes and goes. */
export function isWorthTelling({ path, unprotected }: ProtectedChangeJson): boolean {
  return databaseOf(path) === path && !isLog(path) && unprotected !== "rebuildable" && unprotected !== "excluded";
}

export function unlessFolder(entry: ProtectedEntry | undefined): ProtectedEntry | undefined {
  return entry?.type === "folder" ? undefined : entry;
}

function statusOf(
  from: ProtectedEntry | undefined,
  to: ProtectedEntry | undefined,
): ProtectedChangeJson["status"] | undefined {
  if (!from) return to && "added";
  if (!to) return "deleted";
  if (from.id !== "" && from.id === to.id && from.mode === to.mode) return undefined;
  return to.size === 0 && from.size !== 0 ? "emptied" : "modified";
}

/** Each file's change over all these steps, without what surely was someone else's. */
export function summaryOfSteps(steps: readonly ProtectedStep[]): ProtectedChangeJson[] {
  const changes = steps.flatMap(markedChanges).filter(({ isSame, mark }) => !isSame && !isOthers(mark));
  const summary = Array.from(
    Map.groupBy(changes, ({ path }) => path),
    ([path, all]): ProtectedChangeJson[] => {
      const [first, last] = [all[0]?.from, all.at(-1)?.to];
      if (first?.type === "folder" && first.gap && !last)
        return [{ path: `${path}/`, status: "deleted", unprotected: first.gap }];
      const from = unlessFolder(first);
      const status = statusOf(from, unlessFolder(last));
      return status ? [{ path, status, unprotected: from?.gap }] : [];
    },
  );
  return summary.flat().sort((a, b) => compareText(a.path, b.path));
}

/** `turns` are oldest first. Undefined if they changed no protected file, so that the JSON has no such field. */
export function protectedChangesJson(
  repository: Repository,
  turns: Iterable<Pick<TurnRecord, "turnId">>,
): ProtectedChangeJson[] | undefined {
  const summary = summaryOfSteps([...turns].flatMap((turn) => protectedStepsOf(repository, turn)));
  return summary.length > 0 ? summary : undefined;
}

/** A turn's steps in this worktree. One in which several calls ran counts for the last of them. */
export function protectedStepsIn(repository: Repository, turn: TurnRecord, range: CallRange = {}): ProtectedStep[] {
  const here = protectedStepsOf(repository, turn).filter(({ worktree }) => worktree === repository.worktreeKey);
  const late = here.length > 0 ? lateCallsOf(repository.objects, turn) : new Set<string>();
  const steps = here.map((step) => ({ ...step, marks: marksAfterReports(step.marks, late) }));
  const { fromCall = 1, toCall = Number.POSITIVE_INFINITY } = range;
  if (steps.length === 0 || (range.fromCall === undefined && range.toCall === undefined)) return steps;
  const { calls } = callsOf(repository.objects, turn);
  return steps.filter((step) => {
    const number = Math.max(1, ...step.calls.map((id) => calls.indexOf(id) + 1));
    return step.isLate || (number >= fromCall && number < toCall);
  });
}
