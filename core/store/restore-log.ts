/**
 * Every change that mendcode has made to files, as a chain of commits among the local store's own objects.
 * A commit that holds a plan is both the intent and the safety copy; a commit with no files closes it.
 *
 *   plan ── done ── plan ── rolled back ── plan      the last is open: it is running, or it crashed
 */

import * as is from "../../git/base/schema";
import { parseStored, prettyJson } from "../../git/base/stored-json";
import { readCommit, writeCommit } from "../../git/objects/commit";
import { OBJECT_ID } from "../../git/objects/object";
import type { ObjectStore } from "../../git/objects/store";
import { blobEntry, editTree, readTree, type TreeEntry, writeTree } from "../../git/objects/tree";
import type { RepositoryLock } from "../../git/repository/lock";
import type { Repository } from "../../git/repository/repository";
import { isContent } from "../../git/snapshot/compare";
import { treeEntry } from "../../git/snapshot/edit";
import { unlessDamaged } from "../base/errors";
import { decodeMessage, encodeMessage, RESTORE_FILES, type RestoreStage } from "./commit-format";
import { unmigrated } from "./unmigrated";

/** The file of state that names the newest commit. It says whether that is open, so a hook need read no object. */
export const RESTORES = "restores/log";

const LogTip = is.object({ commit: is.string(OBJECT_ID), isOpen: is.boolean() });
export type LogTip = is.Infer<typeof LogTip>;

function planSchema() {
  const entry = is.optional(
    is.object({ type: is.oneOf(["file", "link", "folder"]), id: is.string(), mode: is.number() }),
  );
  const text = is.optional(is.string());
  return is.object({
    format: is.number(),
    id: is.string(),
    at: is.number(),
    /** In words, such as `undo of turn 3`. */
    reason: is.string(),
    session: text,
    worktree: is.string(),
    directory: is.string(),
    writes: is.array(is.object({ path: is.string(), from: entry, to: entry, isProtected: is.optional(is.boolean()) })),
    /**
     * The restore has taken effect once this ref no longer holds `from`. Without one, once it is closed.
     * With `isState`, `ref` names a file of local state, and `from` is a hash of its text.
     */
    commitPoint: is.optional(is.object({ ref: is.string(), from: text, isState: is.optional(is.boolean()) })),
    /** A new worktree that is filled from the commit `files`, in place of `writes`. */
    checkout: is.optional(is.object({ directory: is.string(), commit: text, branch: text, files: is.string() })),
    /** The new worktree's folder was there already, so a rollback leaves it. */
    keepsFolder: is.optional(is.boolean()),
  });
}
export type RestorePlan = is.Infer<ReturnType<typeof planSchema>>;

export type RestoreEnd = Exclude<RestoreStage, "plan">;

export interface LoggedRestore {
  commit: string;
  end: RestoreEnd | undefined;
  plan(): RestorePlan;
}

function messageFor(stage: RestoreStage): string {
  return encodeMessage({ type: "restore", stage });
}

/** Undefined for a commit that belongs to no restore log. */
export function restoreStageOf(message: string): RestoreStage | undefined {
  const decoded = decodeMessage(message);
  return decoded?.type === "restore" ? decoded.stage : undefined;
}

/**
 * `before/` and `after/` hold the files themselves, which keeps them alive and lets plain git show them. A protected
 * file's content lies among the protected copies instead.
 */
export function writePlanCommit(objects: ObjectStore, parent: string | undefined, plan: RestorePlan): string {
  const edits: [string, TreeEntry][] = [[RESTORE_FILES.plan, blobEntry(objects.write("blob", prettyJson(plan)))]];
  for (const { path, from, to } of plan.writes.filter(({ isProtected }) => !isProtected)) {
    if (isContent(from)) edits.push([`${RESTORE_FILES.before}/${path}`, treeEntry(from)]);
    if (isContent(to)) edits.push([`${RESTORE_FILES.after}/${path}`, treeEntry(to)]);
  }
  return writeCommit(objects, {
    tree: editTree(objects, undefined, edits),
    parents: parent ? [parent] : [],
    at: plan.at,
    message: messageFor("plan"),
  });
}

export function writeClosingCommit(objects: ObjectStore, plan: string, at: number, end: RestoreEnd): string {
  return writeCommit(objects, { tree: writeTree(objects, []), parents: [plan], at, message: messageFor(end) });
}

/** Undefined if there is no log yet, or the file that names it is damaged. */
export function logTip({ local }: Repository): LogTip | undefined {
  const text = local.read(RESTORES);
  return text === undefined ? undefined : unlessDamaged(() => parseStored(LogTip, text, RESTORES));
}

/** With no commit, the log is empty. */
export function setLogTip({ local }: Repository, lock: RepositoryLock, commit: string | undefined): void {
  if (!commit) local.remove(lock, [RESTORES]);
  else {
    const isOpen = restoreStageOf(readCommit(local.objects, commit).message) === "plan";
    local.write(lock, RESTORES, JSON.stringify({ commit, isOpen } satisfies LogTip));
  }
}

/** Newest first. */
export function* walkRestores(objects: ObjectStore, tip: string | undefined): Generator<LoggedRestore> {
  let end: RestoreEnd | undefined;
  for (let commit = tip; commit; ) {
    const { tree, parents, message } = readCommit(objects, commit);
    const stage = restoreStageOf(message);
    if (stage === "plan") {
      const text = () => objects.read(readTree(objects, tree).get(RESTORE_FILES.plan)?.id ?? "", "blob");
      yield { commit, end, plan: () => parseStored(planSchema(), text(), "A safety copy") };
    }
    end = stage === "done" ? "done" : "rolledBack";
    commit = parents[0];
  }
}

/** Newest first. */
export function* readRestores(repository: Repository): Generator<LoggedRestore> {
  yield* walkRestores(repository.objects, unmigrated(repository)?.restores);
  yield* walkRestores(repository.local.objects, logTip(repository)?.commit);
}

export function isRestoreOpen(repository: Repository): boolean {
  const tip = logTip(repository);
  return tip?.isOpen === true && repository.local.objects.find(tip.commit) !== undefined;
}

/** The restores that were completed and wrote something, newest first. Each plan commit is a safety copy. */
export function* readSafetyCopies(repository: Repository): Generator<{ commit: string; plan: RestorePlan }> {
  for (const restore of readRestores(repository)) {
    const plan = restore.end === "done" ? restore.plan() : undefined;
    if (plan?.writes.length) yield { commit: restore.commit, plan };
  }
}
