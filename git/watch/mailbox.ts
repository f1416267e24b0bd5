/**
 * The folder through which a scan talks to the watcher. The scan writes `ask`, and the watcher learns of that from the
 * same queue of events as of the worktree's changes. So when it answers, it has seen all that happened before.
 *
 *     lock      held for as long as the watcher lives, which ends when this file goes
 *     ask       the open question, which the watcher removes
 *     answer    its answer
 *     gave-up   why the last watcher could not go on
 */
import { closeSync, constants, openSync } from "node:fs";
import { listIfPresent, lstatIfPresent, readIfPresent } from "../base/disk";
import { isAbsent } from "../base/errors";
import { platform } from "../platform/current";
import type { Repository } from "../repository/repository";

export const LOCK = "lock";
export const ASK = "ask";
export const ANSWER = "answer";
export const GAVE_UP = "gave-up";

const RETRY_AFTER_MS = 3_600_000;

/** A moment in one watcher's life. A watcher that has lost events takes a new `life`. */
export interface Mark {
  life: string;
  tick: number;
}

/**
 * In a survey the watcher reads all stat data again, to find the writes that sent no event. It can `begin` one after
 * its answer, in the background, or `finish` one before, by naming as suspects the folders that it has not reached.
 */
export type Survey = "begin" | "finish";

export interface Question {
  nonce: string;
  since?: Mark;
  /** The folders that have to be watched from now on, if they are not already. */
  watch: string[];
  survey?: Survey;
}

export interface Answer {
  nonce: string;
  now: Mark;
  /** The folders that may have changed since the question's mark. Absent if any may have. */
  suspects?: string[];
  /** The suspects, or else the folders of the question, that have no watch. */
  unwatched: string[];
}

export function mailboxOf({ cacheDir, worktreeKey }: Repository): string {
  return `${cacheDir}/watch/${worktreeKey}`;
}

/** Undefined while it is missing or half written. */
export function readMessage<Message>(file: string): Message | undefined {
  return Bun.JSONL.parseChunk(readIfPresent(file)?.toString() ?? "").values[0] as Message | undefined;
}

/** Another user's watcher counts as none: it may see other files, and its word is not to be taken. */
export function isOwn(mailbox: string): boolean {
  return lstatIfPresent(mailbox)?.uid === platform.userId();
}

export function isWatching(mailbox: string): boolean {
  if (!isOwn(mailbox)) return false;
  try {
    const fd = openSync(`${mailbox}/${LOCK}`, constants.O_RDONLY);
    const isFree = platform.bindFileLock()?.(fd);
    closeSync(fd);
    return isFree === false;
  } catch (error) {
    if (isAbsent(error)) return false;
    throw error;
  }
}

/** Why a watcher has given up lately. Until that is old, no other is started. */
export function whyGivenUp(mailbox: string): string | undefined {
  const file = `${mailbox}/${GAVE_UP}`;
  const at = isOwn(mailbox) ? lstatIfPresent(file)?.mtimeMs : undefined;
  return at !== undefined && Math.abs(Date.now() - at) < RETRY_AFTER_MS ? readIfPresent(file)?.toString() : undefined;
}

/** A watcher ends as soon as it sees this. */
export function stopWatching(mailbox: string): void {
  if (isOwn(mailbox)) platform.removeTree(mailbox);
}

/** Those of all the repository's worktrees. */
export function stopEveryWatcher(cacheDir: string): void {
  const folder = `${cacheDir}/watch`;
  for (const name of listIfPresent(folder)) stopWatching(`${folder}/${name}`);
}
