/** What has happened to protected files between two scans. */
import { compareText } from "../base/paths";
import * as is from "../base/schema";
import { isLink } from "../snapshot/folder";
import { sameTime } from "../snapshot/stamp";
import { GAPS, type Item } from "./inventory";
import { isFolderItem } from "./walk";

/** A `SnapshotEntry`, except that one with a `gap` has no id. */
export const ProtectedEntry = is.object({
  type: is.oneOf(["file", "link", "folder"]),
  id: is.string(),
  mode: is.number(),
  size: is.optional(is.number()),
  gap: is.optional(is.oneOf(GAPS)),
});
export type ProtectedEntry = is.Infer<typeof ProtectedEntry>;

/** An undefined side is absent. */
export const ProtectedChange = is.object({
  path: is.string(),
  from: is.optional(ProtectedEntry),
  to: is.optional(ProtectedEntry),
  /** True or absent. It is listed only because another file of its database changed, or it is exposed. */
  isSame: is.optional(is.boolean()),
  /** True or absent. It is no longer ignored, so snapshots hold it from now on. */
  isExposed: is.optional(is.boolean()),
});
export type ProtectedChange = is.Infer<typeof ProtectedChange>;

/** A file's time lags the clock by up to a tick, which is two seconds on the coarsest file systems. */
const COARSE_TICK_MS = 2100;

/** People keep journals too, so a database's is known only after an extension. */
const JOURNAL_SUFFIX = /-wal$|(?<=\.\w{1,10})-journal$/;

/** For a SQLite database's `-wal` or `-journal`, the database. Any other path stands for itself. */
export function databaseOf(path: string): string {
  return path.replace(JOURNAL_SUFFIX, "");
}

/** The files that are right only together, if `database` is one. */
export function filesOfDatabase(database: string): string[] {
  const journals = [`${database}-wal`, `${database}-journal`].filter((path) => databaseOf(path) === database);
  return [database, ...journals];
}

function entryOf(item: Item | undefined): ProtectedEntry | undefined {
  if (!item) return undefined;
  const { id = "", gap, stamp } = item;
  const mode = stamp.mode & 0o7777;
  if (isFolderItem(item)) return { type: "folder", id: "", mode, gap };
  return isLink(stamp.mode) ? { type: "link", id, mode: 0, gap } : { type: "file", id, mode, size: stamp.size, gap };
}

/** For what has no copy to compare. The time of change is left out, since a scan may have distrusted it. */
function looksTheSame({ stamp: a }: Item, { stamp: b }: Item): boolean {
  return sameTime(a.mtimeMs, b.mtimeMs) && a.size === b.size && a.mode === b.mode;
}

function hasChanged(before: Item | undefined, after: Item | undefined, lastScanAt: number): boolean {
  if (!after) return before !== undefined;
  // An old file that has only now come to be protected is not new.
  if (!before) return after.stamp.ctimeMs > lastScanAt - (after.stamp.ctimeMs % 1000 === 0 ? COARSE_TICK_MS : 25);
  if (isFolderItem(before) && isFolderItem(after)) return before.gap === "over_limit" && !looksTheSame(before, after);
  if (before.id && after.id) return before.id !== after.id || before.stamp.mode !== after.stamp.mode;
  return !looksTheSame(before, after);
}

function hasLost(before: Item | undefined, after: Item | undefined): boolean {
  return before !== undefined && (!after || (!isFolderItem(after) && after.stamp.size < before.stamp.size));
}

export interface Comparison {
  lastScanAt: number;
  isGrowing(path: string): boolean;
  /** The files that had a copy, and that the snapshot now holds. */
  exposed: ReadonlySet<string>;
}

/** Sorted. If one file of a database has changed, all of its files are listed. */
export function changesBetween(
  before: ReadonlyMap<string, Item>,
  after: ReadonlyMap<string, Item>,
  { lastScanAt, isGrowing, exposed }: Comparison,
): ProtectedChange[] {
  const counts = (path: string) => {
    const [from, to] = [before.get(path), after.get(path)];
    return hasChanged(from, to, lastScanAt) && (hasLost(from, to) || !isGrowing(path));
  };
  const paths = [...new Set([...before.keys(), ...after.keys()])].sort(compareText);
  const changed = new Set(paths.filter(counts));
  const databases = new Set(changed.values().map(databaseOf));
  return paths.flatMap((path): ProtectedChange[] => {
    const [from, to] = [entryOf(before.get(path)), entryOf(after.get(path))];
    const isExposed = exposed.has(path) || undefined;
    if (changed.has(path)) return [{ path, from, to, isExposed }];
    return isExposed || databases.has(databaseOf(path)) ? [{ path, from: to, to, isSame: true, isExposed }] : [];
  });
}
