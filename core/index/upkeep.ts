import { Database, SQLiteError } from "bun:sqlite";
import { lstatIfPresent } from "../../git/base/disk";
import { platform } from "../../git/platform/current";
import type { Repository } from "../../git/repository/repository";
import { BILLS, pruneBills } from "./bills";
import { cacheFile, indexFolder, isBusy, removeCache } from "./database";
import { SUMMARIES, sessionSummaries } from "./summaries";
import { TIMELINES } from "./timelines";
import { readIndex } from "./turn-index";
import { TURNS } from "./turn-rows";

/** Wipes from the database files whatever only deleted sessions held. Call it once their refs are gone. */
export function pruneIndex(repository: Repository): void {
  removeCache(repository, TIMELINES);
  if (lstatIfPresent(cacheFile(repository, SUMMARIES))) sessionSummaries(repository);
  if (lstatIfPresent(cacheFile(repository, BILLS))) pruneBills(repository);
  if (lstatIfPresent(cacheFile(repository, TURNS))) readIndex(repository, { sessions: [] }, () => ({}));
}

/** The next command that needs the index builds it again. */
export function removeIndex(repository: Repository): void {
  platform.removeTree(indexFolder(repository));
}

function isSound(file: string): boolean {
  try {
    using database = new Database(file);
    return database.query("PRAGMA integrity_check(1)").values()[0]?.[0] === "ok";
  } catch (error) {
    if (!(error instanceof SQLiteError)) throw error;
    // A file that another process is writing is taken to be sound.
    return isBusy(error);
  }
}

/** A file that is missing, behind or outdated is not listed, since the next command to read it updates it. */
export function damagedIndexFiles(repository: Repository): { file: string; remove(): void }[] {
  return [SUMMARIES, TIMELINES, TURNS, BILLS]
    .map((cache) => ({ file: cacheFile(repository, cache), remove: () => removeCache(repository, cache) }))
    .filter(({ file }) => lstatIfPresent(file) && !isSound(file));
}
