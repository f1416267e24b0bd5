import { lstatIfPresent } from "../../git/base/disk";
import { readCache } from "../../git/snapshot/cache-file";
import { statCacheFile } from "../../git/snapshot/scan";
import { WORTH_WATCHING } from "../../git/snapshot/suspects";
import { ASK, isWatching, mailboxOf } from "../../git/watch/mailbox";
import { whyUnwatchable } from "../../git/watch/start";
import type { Workspace } from "../store/workspace";

/** A question that has waited this long will get no answer. */
const SILENT_MS = 1000;

export interface WatcherJson {
  watching: boolean;
  /** Why each snapshot checks every file. */
  reason?: string;
}

function whyNotWatching({ repository, config }: Workspace): string | undefined {
  const { enabled, watch } = config.snapshot;
  if (!enabled || watch === "off") return `${enabled ? "snapshot.watch is" : "snapshots are"} off`;
  const mailbox = mailboxOf(repository);
  if (isWatching(mailbox)) {
    const askedAt = lstatIfPresent(`${mailbox}/${ASK}`)?.mtimeMs ?? Date.now();
    return Date.now() - askedAt > SILENT_MS ? "its process is stopped, and does not answer" : undefined;
  }
  const obstacle = whyUnwatchable(repository);
  if (obstacle) return obstacle;
  const paths = readCache(statCacheFile(repository))?.root.pathCount ?? 0;
  if (watch === "auto" && paths < WORTH_WATCHING) return `a tree of under ${WORTH_WATCHING} paths needs none`;
  return "the next snapshot starts one";
}

export function queryWatcher(workspace: Workspace): WatcherJson {
  const reason = whyNotWatching(workspace);
  return { watching: reason === undefined, reason };
}
