/** Which turns came by a fetch, and so ran in some other checkout. */
import { readIfPresent, replaceFile } from "../../git/disk";
import type { Repository } from "../../git/repository";

function listFile({ cacheDir }: Repository): string {
  return `${cacheDir}/fetched-turns`;
}

export function fetchedTurnIds(repository: Repository): Set<string> {
  return new Set(readIfPresent(listFile(repository))?.toString().split("\n"));
}

/** The caller holds the lock. */
export function noteFetchedTurns(repository: Repository, turnIds: readonly string[]): void {
  if (turnIds.length === 0) return;
  replaceFile(listFile(repository), [...fetchedTurnIds(repository).union(new Set(turnIds))].join("\n"));
}
