import type { Repository } from "../repository/repository";
import type { CachedFolder } from "./cache-block";
import { readCache } from "./cache-file";
import { NativeStat } from "./native-stat";
import { statCacheFile } from "./scan";
import { markChangedFolders } from "./verify";

function isStale({ stale, children }: CachedFolder): boolean {
  return stale || children.some(isStale);
}

/** Whether any stat data has changed since the last scan. It writes nothing and needs no lock. False without a cache. */
export function mayHaveChanged(repository: Repository): boolean {
  const cache = readCache(statCacheFile(repository));
  if (!cache) return false;
  markChangedFolders(repository.root, cache, repository.env.MENDCODE_PORTABLE_STAT ? undefined : NativeStat.bind());
  return isStale(cache.root);
}
