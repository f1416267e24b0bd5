/**
 * The search index: SQLite files that only repeat what our refs hold. It has nothing to do with git's own index.
 * A file that is damaged or outdated is thrown away and built again.
 */

import { Database, SQLiteError } from "bun:sqlite";
import { writeFileSync } from "node:fs";
import { inFolderOf, lstatIfPresent } from "../../git/base/disk";
import { errno, GitError } from "../../git/base/errors";
import { platform } from "../../git/platform/current";
import type { Repository } from "../../git/repository/repository";
import { shareNewFiles } from "../../git/repository/shared-permissions";

export interface Cache {
  name: string;
  /** Raise it when the schema changes, or what is derived for its rows. */
  version: number;
  schema: string;
}

/** Long enough to wait for another process that is building the whole index. */
const BUSY_TIMEOUT_MS = 300_000;

class Outdated extends Error {}

export function indexFolder({ cacheDir }: Repository): string {
  return `${cacheDir}/index`;
}

export function cacheFile(repository: Repository, { name }: Cache): string {
  return `${indexFolder(repository)}/${name}.sqlite`;
}

export function removeCache(repository: Repository, cache: Cache): void {
  for (const suffix of ["-journal", ""]) platform.removeTree(cacheFile(repository, cache) + suffix);
}

function sqliteCode(error: unknown): string {
  return error instanceof SQLiteError ? (error.code ?? "SQLITE_ERROR") : "";
}

export function isBusy(error: unknown): boolean {
  return sqliteCode(error).startsWith("SQLITE_BUSY");
}

function isUnwritable(error: unknown): boolean {
  return (
    /^SQLITE_(?:READONLY|CANTOPEN|PERM|FULL|IOERR)/.test(sqliteCode(error)) ||
    ["EACCES", "EPERM", "EROFS", "ENOSPC", "EDQUOT", "ENOTDIR"].includes(errno(error) ?? "")
  );
}

/** A row's JSON or compressed text can be spoilt in a way that SQLite does not notice. */
function isUnusable(error: unknown): boolean {
  const isSpoilt =
    error instanceof SyntaxError || (error instanceof Error && "code" in error && error.code === "ERR_ZSTD");
  return error instanceof Outdated || isSpoilt || error instanceof SQLiteError;
}

function run<T>(database: Database, { version, schema }: Cache, work: (database: Database) => T): T {
  try {
    // Purged text must not stay on disk. So deleted rows are overwritten, and there is no write-ahead log to keep them.
    database.run(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}; PRAGMA secure_delete = ON; PRAGMA synchronous = NORMAL`);
    database.run("PRAGMA temp_store = MEMORY");
    const storedVersion = () => database.query("PRAGMA user_version").values()[0]?.[0];
    if (storedVersion() === 0) {
      // A turn's text often fills just over half of a default 4 KiB page, which would leave the other half empty.
      database.run("PRAGMA page_size = 16384");
      writing(database, () => storedVersion() === 0 && database.run(`${schema}; PRAGMA user_version = ${version}`));
    }
    if (storedVersion() !== version) throw new Outdated();
    return work(database);
  } catch (error) {
    if (!isBusy(error)) throw error;
    throw new GitError(
      "busy",
      "Another mendcode command is still building the index.",
      "Try again when it has finished.",
    );
  } finally {
    database.close();
  }
}

function openFile(repository: Repository, cache: Cache): Database {
  const file = cacheFile(repository, cache);
  if (!lstatIfPresent(file)) {
    // A shared repository needs a file that the group can write, and SQLite would not create one.
    using _shared = shareNewFiles(repository.config);
    inFolderOf(file, () => writeFileSync(file, "", { flag: "a" }));
  }
  return new Database(file);
}

function copyInMemory(file: string): Database {
  using stored = new Database(file, { readonly: true });
  stored.run(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}`);
  return Database.deserialize(stored.serialize());
}

/**
 * Runs `work` on the cache, and again on an empty one if the cache proves damaged or outdated.
 * If the file cannot be written, as in a read-only repository, `work` gets a private copy that lasts for this call.
 */
export function withCache<T>(repository: Repository, cache: Cache, work: (database: Database) => T): T {
  try {
    try {
      return run(openFile(repository, cache), cache, work);
    } catch (error) {
      if (isUnwritable(error) || !isUnusable(error)) throw error;
      removeCache(repository, cache);
      return run(openFile(repository, cache), cache, work);
    }
  } catch (error) {
    if (!isUnwritable(error) && !isUnusable(error)) throw error;
  }
  let copy: Database | undefined;
  try {
    copy = copyInMemory(cacheFile(repository, cache));
    return run(copy, cache, work);
  } catch (error) {
    if (copy && !isUnusable(error)) throw error;
    return run(new Database(""), cache, work);
  }
}

/** Runs `work` as the only writer. Read the refs inside `work`: refs read earlier may be older than the rows. */
export function writing<T>(database: Database, work: () => T): T {
  return database.transaction(work).immediate();
}
