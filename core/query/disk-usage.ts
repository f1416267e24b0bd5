/**
 * What history takes on disk. Its objects lie among the user's, so they have to be counted one by one. `status` does
 * that only for a short history, and otherwise shows the last count that `doctor` or a packing stored.
 */

import { readIfPresent, removeIfPresent, replaceFile } from "../../git/base/disk";
import * as is from "../../git/base/schema";
import { parseStored } from "../../git/base/stored-json";
import { findGit } from "../../git/base/system-git";
import { diskUsage } from "../../git/maintenance/inventory";
import { type WholeCopies, wholeCopies } from "../../git/maintenance/large-files";
import { storesOf } from "../../git/maintenance/stores";
import { measureObjects } from "../../git/maintenance/usage";
import type { Repository } from "../../git/repository/repository";
import { shareNewFiles } from "../../git/repository/shared-permissions";
import { asUserError, unlessUserError } from "../base/errors";
import { worktreePathOf } from "../store/file-names";
import { ourTips } from "../store/refs";
import { standbyOf } from "../store/standby";
import type { Workspace } from "../store/workspace";

/** As many objects as git counts in about a tenth of a second. */
const QUICK_OBJECTS = 5000;
const LISTED_FILES = 5;
/** A count in the background waits until the last is this many times as old as it took, and a minute at least. */
const REST_FACTOR = 50;
const MIN_REST_MS = 60_000;

const Count = is.object({
  at: is.number(),
  tookMs: is.number(),
  objects: is.number(),
  bytes: is.number(),
  largestFiles: is.array(is.object({ path: is.string(), bytes: is.number(), versions: is.number() })),
});
type Count = is.Infer<typeof Count>;

export interface DiskUsage {
  /** The sum of the four below. */
  bytes: number;
  objectBytes: number;
  /** The local store, with its safety copies. */
  localBytes: number;
  cacheBytes: number;
  standbyBytes: number;
  /**
   * How `objectBytes` and `largestFiles` were found. A count is close but not exact: it leaves out content that is in
   * the user's 200 newest commits, and unused objects. Without a count, `objectBytes` is the size of all the
   * repository's objects, the user's too, and no file is listed.
   */
  basis: "counted_now" | "counted_earlier" | "upper_bound";
  countedAt: number | null;
  /** With all of their versions. */
  largestFiles: Count["largestFiles"];
  /** Large files whose versions share too little for a delta. This is never from an earlier count. */
  wholeCopies: WholeCopies[];
}

function countFile({ cacheDir }: Repository): string {
  return `${cacheDir}/disk-usage`;
}

function storedCount(repository: Repository): Count | undefined {
  const text = readIfPresent(countFile(repository));
  return text && unlessUserError(() => parseStored(Count, text, "The count of history's size"));
}

export function forgetCount(repository: Repository): void {
  removeIfPresent(countFile(repository));
}

/** Undefined without git, if git cannot walk the history, or past `limit` objects. */
async function count({ repository, host }: Workspace, tips: string[], limit: number): Promise<Count | undefined> {
  const [at, started] = [host.now(), performance.now()];
  if (tips.length === 0) return { at, tookMs: 0, objects: 0, bytes: 0, largestFiles: [] };
  if (!findGit(repository.env)) return undefined;
  const files = new Map<string, Count["largestFiles"][number]>();
  let bytes = 0;
  const objects = await measureObjects(repository, tips, limit, (object) => {
    bytes += object.bytes;
    const path = object.isBlob ? worktreePathOf(object.path) : undefined;
    if (path === undefined) return;
    const file = files.get(path) ?? { path, bytes: 0, versions: 0 };
    file.bytes += object.bytes;
    file.versions++;
    files.set(path, file);
  }).catch((error) => {
    if (!asUserError(error)) throw error;
    return undefined;
  });
  if (objects === undefined) return undefined;
  const largestFiles = [...files.values()].sort((a, b) => b.bytes - a.bytes).slice(0, LISTED_FILES);
  return { at, tookMs: performance.now() - started, objects, bytes, largestFiles };
}

/** Counts all of history, with no lock, and stores the result for `status`. */
export async function countInFull(workspace: Workspace): Promise<Count | undefined> {
  const { repository } = workspace;
  const tips = ourTips(repository);
  const counted = await count(workspace, tips, Number.POSITIVE_INFINITY);
  repository.objects.rescan();
  // If history was purged meanwhile, the count may name a path that has to be gone.
  if (!counted || !tips.every((tip) => repository.objects.has(tip))) return counted;
  using _shared = shareNewFiles(repository.config);
  unlessUserError(() => replaceFile(countFile(repository), JSON.stringify(counted)));
  return counted;
}

export function isCountDue({ repository, host }: Workspace): boolean {
  const last = storedCount(repository);
  return !last || Math.abs(host.now() - last.at) > Math.max(MIN_REST_MS, REST_FACTOR * last.tookMs);
}

function usageFrom(repository: Repository, fresh: Count | undefined, earlier?: Count): DiskUsage {
  const counted = fresh ?? earlier;
  const standby = standbyOf(repository);
  const parts = {
    objectBytes: counted?.bytes ?? diskUsage(repository.objects.directory),
    localBytes: diskUsage(repository.local.directory),
    cacheBytes: diskUsage(repository.cacheDir),
    standbyBytes: standby ? diskUsage(standby.gitDir) : 0,
  };
  return {
    bytes: Object.values(parts).reduce((a, b) => a + b),
    ...parts,
    basis: counted ? (fresh ? "counted_now" : "counted_earlier") : "upper_bound",
    countedAt: counted?.at ?? null,
    largestFiles: counted?.largestFiles ?? [],
    wholeCopies: wholeCopies(storesOf(repository)[0]).slice(0, LISTED_FILES),
  };
}

/** Its cost does not grow with history. */
export async function quickDiskUsage(workspace: Workspace): Promise<DiskUsage> {
  const { repository } = workspace;
  const earlier = storedCount(repository);
  const isShort = (earlier?.objects ?? 0) <= QUICK_OBJECTS;
  return usageFrom(
    repository,
    isShort ? await count(workspace, ourTips(repository), QUICK_OBJECTS) : undefined,
    earlier,
  );
}

export async function fullDiskUsage(workspace: Workspace): Promise<DiskUsage> {
  return usageFrom(workspace.repository, await countInFull(workspace));
}
