import { entriesIfPresent, lstatIfPresent, removeIfPresent } from "../base/disk";
import type { Location } from "../base/location";
import { STALE_LOCK_MS } from "./ref-lock";

const POLL_MS = 5;

/**
 * Breaks the locks that a crash left on the refs below `prefix`, apart from those below `except`. The next move of a ref
 * breaks its lock too, but many refs never move again. The caller has to be the only writer of these refs besides git.
 */
export function breakStaleLocks({ commonDir }: Location, prefix: string, except?: string): void {
  const locksBelow = (folder: string): string[] =>
    entriesIfPresent(`${commonDir}/${folder}`).flatMap((entry) => {
      const name = folder + entry.name;
      if (entry.isDirectory()) return `${name}/` === except ? [] : locksBelow(`${name}/`);
      return name.endsWith(".lock") ? [`${commonDir}/${name}`] : [];
    });
  const started = Date.now();
  for (const lock of locksBelow(prefix)) {
    for (let stat = lstatIfPresent(lock); stat; stat = lstatIfPresent(lock)) {
      if (Date.now() - Math.min(started, stat.mtimeMs) < STALE_LOCK_MS) Bun.sleepSync(POLL_MS);
      else removeIfPresent(lock);
    }
  }
}
