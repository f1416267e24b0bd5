/** Has the watcher say which of the cache's folders a scan needs to check. */
import type { Repository } from "../repository/repository";
import { askWatcher } from "../watch/ask";
import { isWatching, type Mark, mailboxOf, stopWatching } from "../watch/mailbox";
import { unwatched } from "../watch/start";
import type { CachedFolder } from "./cache-block";
import { type CacheHead, mapCache, readCache, type StatCache } from "./cache-file";
import type { SnapshotPolicy } from "./policy";
import type { PendingFile } from "./walk";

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

export interface OpenedCache {
  cache?: StatCache;
  /** Absent if there is no watcher to go by. */
  suspects?: Suspects;
}

function isWanted({ watch = "off" }: SnapshotPolicy, paths: number): boolean {
  return watch === "on" || (watch === "auto" && paths >= WORTH_WATCHING);
}

/** Reads as much of the cache as the watcher leaves in doubt. */
export function openCache(
  repository: Repository,
  { watch = "off", trust }: SnapshotPolicy,
  file: string,
  head: CacheHead,
): OpenedCache {
  const mailbox = mailboxOf(repository);
  if (watch === "off") stopWatching(mailbox);
  if (watch === "off" || !isWatching(mailbox)) return { cache: readCache(file, head) };
  const memory = head.summary.watch;
  const answer = memory && askWatcher(mailbox, { since: memory.mark, watch: memory.unsettled, survey: trust?.survey });
  if (memory && !answer) return { cache: readCache(file, head) };
  if (!memory || !answer?.suspects) {
    const cache = readCache(file, head);
    const all = cache && askWatcher(mailbox, { watch: cache.root.inOrder().map((folder) => folder.path()) });
    return { cache, suspects: all && { mark: all.now, unwatched: all.unwatched } };
  }
  const paths = [...new Set([...answer.suspects, ...memory.unsettled])];
  const isTrusted = trust || repository.env.MENDCODE_CHECK_WATCHER;
  const cache = (isTrusted && paths.length <= MAX_UNSETTLED ? mapCache : readCache)(file, head);
  const folders = isTrusted ? paths.flatMap((path) => cache?.root.find(path) ?? []) : undefined;
  const unwatched = answer.unwatched.filter((path) => cache?.root.find(path));
  return { cache, suspects: cache && { mark: answer.now, folders, unwatched } };
}

/** The files that had been written before the last scan, which the watcher's word kept it from seeing. */
export function foundLate(cache: StatCache | undefined, pending: readonly PendingFile[]): string[] {
  const lastScan = (cache?.summary.watch && cache.summary.moves.scanBeganAt) ?? 0;
  return pending
    .filter(({ file, isRewritten }) => isRewritten && file.stamp.ctimeMs < lastScan)
    .map(({ path }) => path);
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
