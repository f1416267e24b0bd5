import type { ObjectStore } from "../../git/objects/store";
import { type RestoreEnd, type RestorePlan, writeClosingCommit, writePlanCommit } from "../store/restore-log";

export interface KeptRestore {
  plan: RestorePlan;
  end: RestoreEnd | undefined;
}

/** A new restore log that holds just these entries, given newest first. Undefined if there are none. */
export function writeRestoreLog(objects: ObjectStore, restores: readonly KeptRestore[]): string | undefined {
  let tip: string | undefined;
  for (const { plan, end } of restores.toReversed()) {
    tip = writePlanCommit(objects, tip, plan);
    if (end) tip = writeClosingCommit(objects, tip, plan.at, end);
  }
  return tip;
}
