/** Every version of a protected file that something still names, and the deleting of the others. */
import { listIfPresent, lstatIfPresent } from "../../git/base/disk";
import { forgetLargeFiles } from "../../git/maintenance/large-files";
import { protectedStore } from "../../git/maintenance/stores";
import { sweepObjects } from "../../git/maintenance/sweep";
import { encodeInventory, Inventory, inventoriesFolder, inventoryFile } from "../../git/protect/inventory";
import { UNFINISHED } from "../../git/refs/store";
import type { Repository } from "../../git/repository/repository";
import { keepNewFilesPrivate } from "../../git/repository/shared-permissions";
import type { SnapshotEntry } from "../../git/snapshot/view";
import { readRecords, writeRecords } from "./protected-changes";
import { readRestores } from "./restore-log";
import type { LockedWorkspace } from "./workspace";

export interface Version {
  id: string;
  path: string;
  /** When it was last in the files. Infinite for what is there now, and for what an open restore needs. */
  at: number;
  /** It was there only between two calls of one turn. */
  isPassing?: boolean;
}

export function inventoryKeys(repository: Repository): string[] {
  return listIfPresent(inventoriesFolder(repository)).filter((name) => !name.endsWith(UNFINISHED));
}

export function hasWorktree({ location }: Repository, key: string): boolean {
  const name = Buffer.from(key.replace("linked-", ""), "hex").toString();
  return key === "main" || lstatIfPresent(`${location.commonDir}/worktrees/${name}`) !== undefined;
}

/** One id may come many times. Restores from before `since` are not read. */
export function* namedVersions(repository: Repository, since = Number.NEGATIVE_INFINITY): Generator<Version> {
  const of = (entry: SnapshotEntry | undefined, rest: Omit<Version, "id">) =>
    entry?.id ? [{ id: entry.id, ...rest }] : [];
  for (const key of inventoryKeys(repository)) {
    const inventory = Inventory.read(repository, key);
    const at = hasWorktree(repository, key) ? Number.POSITIVE_INFINITY : (inventory?.heading.at ?? 0);
    for (const [path, { id }] of inventory?.items() ?? []) if (id) yield { id, path, at };
  }
  for (const { steps } of readRecords(repository)) {
    const dated = steps.flatMap(({ changes, at }) => changes.map((change) => ({ ...change, at })));
    for (const changes of Map.groupBy(dated, ({ path }) => path).values()) {
      for (const [position, { path, from, to, at }] of changes.entries()) {
        yield* of(from, { path, at, isPassing: position > 0 });
        yield* of(to, { path, at, isPassing: position < changes.length - 1 });
      }
    }
  }
  for (const { plan, end } of readRestores(repository)) {
    const { writes, at: restoredAt } = plan();
    const at = end ? restoredAt : Number.POSITIVE_INFINITY;
    if (at < since) break;
    for (const { path, from, to, isProtected } of writes)
      if (isProtected) yield* [from, to].flatMap((entry) => of(entry, { path, at }));
  }
}

/** Has the next scan copy these versions again if they are still in the files, and forgets the `hidden` paths. */
export function forgetCopies(
  writer: LockedWorkspace,
  ids: ReadonlySet<string>,
  isHidden = (_path: string) => false,
): void {
  const { repository } = writer;
  const inventories = inventoryKeys(repository).flatMap((key): [string, string][] => {
    const inventory = Inventory.read(repository, key);
    if (!inventory) return [];
    const items = new Map([...inventory.items()].filter(([path]) => !isHidden(path)));
    for (const [path, item] of items)
      if (ids.has(item.id ?? "")) items.set(path, { stamp: item.stamp, gap: "not_yet" });
    const credentials = inventory.heading.credentials.filter((path) => !isHidden(path));
    const earlierCredentials = inventory.heading.earlierCredentials.filter(({ path }) => !isHidden(path));
    return [
      [
        inventoryFile(repository, key),
        encodeInventory({ ...inventory.heading, meta: "", credentials, earlierCredentials }, items),
      ],
    ];
  });
  writeRecords(writer, [], inventories);
}

/** Deletes every copy but `kept`, for good. It needs the packing lock too. */
export function sweepProtected({ repository, lock }: LockedWorkspace, kept: ReadonlySet<string>): void {
  lock.assertHeld();
  using _private = keepNewFilesPrivate();
  sweepObjects(repository.local.protectedObjects, kept);
  repository.local.removeUnfinished(lock);
}

/** The list of large files names paths. */
export function forgetLargeProtected(repository: Repository): void {
  forgetLargeFiles(protectedStore(repository));
}
