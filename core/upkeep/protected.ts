/** Keeps the protected copies within their limits of age and size. All of it needs the packing lock. */

import { lstatIfPresent, removeIfPresent, replaceFile } from "../../git/base/disk";
import { DAY_MS } from "../../git/base/time";
import { diskUsage, localPacks, looseObjects } from "../../git/maintenance/inventory";
import { packLargeFiles } from "../../git/maintenance/large-files";
import { protectedStore } from "../../git/maintenance/stores";
import { copyOutKept } from "../../git/maintenance/sweep";
import type { ObjectStore } from "../../git/objects/store";
import { Inventory, inventoryFile } from "../../git/protect/inventory";
import type { Repository } from "../../git/repository/repository";
import { keepNewFilesPrivate } from "../../git/repository/shared-permissions";
import { locked } from "../record/lock";
import { JOURNALS } from "../store/journal";
import { lastChangeOf, readRecords, removeRecord } from "../store/protected-changes";
import { hasWorktree, inventoryKeys, namedVersions, sweepProtected, type Version } from "../store/protected-versions";
import type { LockedWorkspace, Workspace } from "../store/workspace";
import { isExpiryDue, sweptFile } from "./auto-pack";

const LARGE_BYTES = 1 << 20;

/** What each object takes on disk. Those of one pack count alike. */
function sizesIn(objects: ObjectStore): Map<string, number> {
  const sizes = new Map(looseObjects(objects).map(({ id, bytes }) => [id, bytes]));
  for (const pack of localPacks(objects))
    for (const id of pack.index.ids()) sizes.set(id, pack.fileSize() / pack.index.count);
  return sizes;
}

/**
 * The versions to keep: those since `cutoff`, as far as they fit. The first to go are those that no whole undo needs,
 * then the large ones, each oldest first. So a busy database does not push out a deleted `.env`.
 */
export function versionsToKeep(
  versions: Iterable<Version>,
  sizes: ReadonlyMap<string, number>,
  { cutoff, maxBytes }: { cutoff: number; maxBytes: number },
): Set<string> {
  const recent = Map.groupBy(
    [...versions].filter(({ id, at }) => at >= cutoff && sizes.has(id)),
    ({ id }) => id,
  );
  const ranked = Array.from(recent, ([id, uses]) => {
    const bytes = sizes.get(id) ?? 0;
    const worth = uses.every(({ isPassing }) => isPassing) ? 0 : bytes >= LARGE_BYTES ? 1 : 2;
    return { id, bytes, worth, at: uses.reduce((last, { at }) => Math.max(last, at), cutoff) };
  });
  const kept = new Set(recent.keys());
  let excess = ranked.reduce((sum, { bytes }) => sum + bytes, -maxBytes);
  for (const { id, bytes } of ranked
    .filter(({ at }) => Number.isFinite(at))
    .sort((a, b) => a.worth - b.worth || a.at - b.at)) {
    if (excess <= 0) break;
    kept.delete(id);
    excess -= bytes;
  }
  return kept;
}

/** The worktrees share the copies and may differ in their config, so the most generous limits hold. */
function limitsOf({ repository, config }: Workspace): { days: number; bytes: number } {
  const others = inventoryKeys(repository)
    .filter((key) => key !== repository.worktreeKey && hasWorktree(repository, key))
    .flatMap((key) => Inventory.read(repository, key)?.heading.keeps ?? []);
  return {
    days: Math.max(config.protect.days, ...others.map(({ days }) => days)),
    bytes: Math.max(config.protect.totalSize, ...others.map(({ bytes }) => bytes)),
  };
}

function keptIn(workspace: Workspace, cutoff: number): Set<string> {
  const { repository } = workspace;
  const sizes = sizesIn(repository.local.protectedObjects);
  return versionsToKeep(namedVersions(repository, cutoff), sizes, { cutoff, maxBytes: limitsOf(workspace).bytes });
}

/** A turn's record outlives its copies, so that `timeline` and `undo` can still say what the turn did. */
function removeOldRecords(writer: LockedWorkspace, cutoff: number): void {
  const { repository } = writer;
  for (const record of readRecords(repository)) {
    const hasSession = record.turn && repository.refs.read(JOURNALS + record.turn.session);
    if (lastChangeOf(record) < cutoff && !hasSession) removeRecord(writer, record.id);
  }
  for (const key of inventoryKeys(repository).filter((key) => !hasWorktree(repository, key)))
    if ((Inventory.read(repository, key)?.heading.at ?? 0) < cutoff) removeIfPresent(inventoryFile(repository, key));
}

/** How many earlier versions were last in the files before `cutoff`. */
export function countVersionsBefore(repository: Repository, cutoff: number): number {
  const byId = Map.groupBy(namedVersions(repository), ({ id }) => id);
  return [...byId].filter(
    ([id, uses]) => uses.every(({ at }) => at < cutoff) && repository.local.protectedObjects.has(id),
  ).length;
}

/** Drops what is past the limits, and with `olderThan` also the versions from before that time. */
export function expireProtected(workspace: Workspace, olderThan = Number.NEGATIVE_INFINITY): void {
  const { repository, host } = workspace;
  if (!lstatIfPresent(repository.local.protectedDir)) return;
  const cutoff = Math.max(olderThan, host.now() - limitsOf(workspace).days * DAY_MS);
  {
    using _private = keepNewFilesPrivate();
    copyOutKept(repository.local.protectedObjects, keptIn(workspace, cutoff));
    replaceFile(sweptFile(repository), "");
  }
  locked(workspace, (writer) => {
    removeOldRecords(writer, cutoff);
    sweepProtected(writer, keptIn(writer, cutoff));
  });
}

/** Stores a large file's versions as deltas, and expires copies if that is due. */
export function packProtected(workspace: Workspace): void {
  const { repository } = workspace;
  const store = protectedStore(repository);
  if (!lstatIfPresent(store.objects.directory)) return;
  {
    using _private = keepNewFilesPrivate();
    const names = () => new Map(namedVersions(repository, Number.POSITIVE_INFINITY).map(({ id, path }) => [id, path]));
    packLargeFiles(store, looseObjects(store.objects), names);
  }
  if (isExpiryDue(repository) || diskUsage(store.objects.directory) > limitsOf(workspace).bytes)
    expireProtected(workspace);
}
