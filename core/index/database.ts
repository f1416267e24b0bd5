/** SQLite files that only repeat what git holds. Whatever is wrong with one, it is thrown away and built again. */
import { Database, SQLiteError } from "bun:sqlite";
import { rmSync, writeFileSync } from "node:fs";
import { inFolderOf, lstatIfPresent } from "../../git/base/disk";
import { errno, GitError } from "../../git/base/errors";
import type { Repository } from "../../git/repository/repository";
import { shareNewFiles } from "../../git/repository/shared-permissions";

export interface Cache {
  name: string;
  /** Raise it when the schema changes, or what is derived for its rows. */
  version: number;
  schema: string;
}

/** Long enough to wait for another process that is building the whole index. */
const PATIENCE_MS = 300_000;

class Outdated extends Error {}

export function indexFolder({ cacheDir }: Repository): string {
  return `${cacheDir}/index`;
}

export function cacheFile(repository: Repository, { name }: Cache): string {
  return `${indexFolder(repository)}/${name}.sqlite`;
}

export function removeCache(repository: Repository, cache: Cache): void {
  for (const suffix of ["-journal", ""])
    rmSync(cacheFile(repository, cache) + suffix, { force: true, recursive: true });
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

/** A row's JSON can be spoilt in a way that SQLite does not notice. */
function isUnusable(error: unknown): boolean {
  return error instanceof Outdated || error instanceof SyntaxError || error instanceof SQLiteError;
}

function run<T>(database: Database, { version, schema }: Cache, work: (database: Database) => T): T {
  try {
    // Deleted rows are overwritten, and with a rollback journal no second file outlives a write.
    database.run(`PRAGMA busy_timeout = ${PATIENCE_MS}; PRAGMA secure_delete = ON; PRAGMA synchronous = NORMAL`);
    const stored = () => database.query("PRAGMA user_version").values()[0]?.[0];
    if (stored() === 0) {
      // A turn's text is often just over half of the usual page, which would leave the other half empty.
      database.run("PRAGMA page_size = 16384");
      writing(database, () => stored() === 0 && database.run(`${schema}; PRAGMA user_version = ${version}`));
    }
    if (stored() !== version) throw new Outdated();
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
    // SQLite itself would never let the group write.
    using _shared = shareNewFiles(repository.config);
    inFolderOf(file, () => writeFileSync(file, "", { flag: "a" }));
  }
  return new Database(file);
}

function copyInMemory(file: string): Database {
  using stored = new Database(file, { readonly: true });
  stored.run(`PRAGMA busy_timeout = ${PATIENCE_MS}`);
  return Database.deserialize(stored.serialize());
}

/**
 * Runs `work` on the cache, and again on a new one if that proves damaged or outdated.
 * Where it cannot be written, `work` gets a private copy that lasts for this call.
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

/** One writer at a time. Refs that are read inside are at least as new as every row. */
export function writing<T>(database: Database, work: () => T): T {
  return database.transaction(work).immediate();
}
