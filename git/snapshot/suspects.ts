/** Has the watcher say which of the cache's folders a scan needs to check. */
import type { Repository } from "../repository/repository";
import { askWatcher } from "../watch/ask";
import { isWatching, type Mark, mailboxOf, stopWatching } from "../watch/mailbox";
import { unwatched } from "../watch/start";
import type { CachedFolder } from "./cache-block";
import type { StatCache } from "./cache-file";
import type { SnapshotPolicy } from "./policy";

/** In a smaller tree, checking every file takes about as long as asking. */
export const WORTH_WATCHING = 2000;
/** With more, the next scan has all folders watched, and checks them all. */
const MAX_UNSETTLED = 300;

/** What one scan leaves for the next. */
export interface WatchMemory {
  /** From before the scan looked at anything. */
  mark: Mark;
  /** The folders that have no watch, and those that it entered: these may be new, or have stamps that are not trusted. */
  unsettled: string[];
}

export interface Suspects {
  mark: Mark;
  /** Absent if all have to be checked. */
  folders?: CachedFolder[];
  /** The paths of those that have no watch. */
  unwatched: string[];
}

function isWanted({ watch = "off" }: SnapshotPolicy, paths: number): boolean {
  return watch === "on" || (watch === "auto" && paths >= WORTH_WATCHING);
}

/** Undefined if there is no watcher to go by. */
export function findSuspects(repository: Repository, policy: SnapshotPolicy, cache: StatCache): Suspects | undefined {
  const mailbox = mailboxOf(repository);
  if (policy.watch === "off") stopWatching(mailbox);
  if (!isWanted(policy, cache.root.pathCount) || !isWatching(mailbox)) return undefined;
  const memory = cache.summary.watch;
  let answer = memory && askWatcher(mailbox, { since: memory.mark, watch: memory.unsettled });
  if (memory && !answer) return undefined;
  if (memory && answer?.suspects) {
    const paths = new Set([...answer.suspects, ...memory.unsettled]);
    const folders = cache.root.inOrder().filter((folder) => paths.has(folder.path()));
    const known = new Set(folders.map((folder) => folder.path()));
    return { mark: answer.now, folders, unwatched: answer.unwatched.filter((path) => known.has(path)) };
  }
  answer = askWatcher(mailbox, { watch: cache.root.inOrder().map((folder) => folder.path()) });
  return answer && { mark: answer.now, unwatched: answer.unwatched };
}

/** `entered` are the paths of the folders that the scan has entered, and `paths` counts all that it holds. */
export function rememberWatch(
  repository: Repository,
  policy: SnapshotPolicy,
  suspects: Suspects | undefined,
  { entered, paths }: { entered: Iterable<string>; paths: number },
): WatchMemory | undefined {
  if (!suspects && isWanted(policy, paths)) unwatched.add(repository.root);
  if (!suspects) return undefined;
  const unsettled = [...new Set([...entered, ...suspects.unwatched])];
  return unsettled.length <= MAX_UNSETTLED ? { mark: suspects.mark, unsettled } : undefined;
}
