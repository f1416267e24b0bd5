/** A folder of local state, as one row. A listing would otherwise open a file for each session. */
import type { Database } from "bun:sqlite";
import type { Repository } from "../../git/repository/repository";
import { stampOf } from "../base/stamp";
import type { LocalState } from "../store/local";
import { unmigrated } from "../store/unmigrated";

export const FOLDERS_SCHEMA = "CREATE TABLE folders (folder TEXT PRIMARY KEY, stamp TEXT, entries TEXT)";

/** What `derive` gives for each key of `state`. It is asked again only once the folder has changed. */
export function derivedFrom<Value>(
  repository: Repository,
  database: Database,
  state: Pick<LocalState<unknown>, "folder" | "keys">,
  derive: (key: string) => Value | undefined,
): Map<string, Value> {
  // Format 1 keeps its local state in refs.
  const stamp = unmigrated(repository) ? undefined : stampOf([repository.local.path(state.folder)]);
  const row = database
    .query<{ entries: string }, [string, string | null]>("SELECT entries FROM folders WHERE folder = ? AND stamp = ?")
    .get(state.folder, stamp ?? null);
  if (row) return new Map(JSON.parse(row.entries));
  const entries = state.keys(repository).flatMap((key): [string, Value][] => {
    const value = derive(key);
    return value === undefined ? [] : [[key, value]];
  });
  if (stamp !== undefined && entries.length > 0)
    database.query("REPLACE INTO folders VALUES (?, ?, ?)").run(state.folder, stamp, JSON.stringify(entries));
  return new Map(entries);
}
