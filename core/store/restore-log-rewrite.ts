import { localIds } from "../../git/maintenance/inventory";
import { type Commit, readCommit } from "../../git/objects/commit";
import type { ObjectStore } from "../../git/objects/store";
import { type RestoreEnd, type RestorePlan, restoreStageOf, writeClosingCommit, writePlanCommit } from "./restore-log";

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

/**
 * The newest commit of a restore log whose ref is lost. Only one that closes a restore will do: an open one would
 * be rolled back over whatever the files hold by now.
 */
export function findRestoreLog(objects: ObjectStore): string | undefined {
  const commits = new Map<string, Commit>();
  for (const id of localIds(objects)) {
    const commit = objects.find(id)?.type === "commit" ? readCommit(objects, id) : undefined;
    if (commit && restoreStageOf(commit.message)) commits.set(id, commit);
  }
  const parentOf = (id: string | undefined) => commits.get(id ?? "")?.parents[0];
  const closings = new Map([...commits].filter(([, { message }]) => restoreStageOf(message) !== "plan"));
  const earlier = new Set(closings.keys().map((id) => parentOf(parentOf(id))));
  return [...closings].filter(([id]) => !earlier.has(id)).sort(([, a], [, b]) => b.at - a.at)[0]?.[0];
}
