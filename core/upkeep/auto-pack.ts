/** Decides when to pack. Every writer runs this, so unless it wrote a lot it costs one short listing of a folder. */

import { appendFileSync, writeFileSync } from "node:fs";
import { startInBackground } from "../../git/base/background";
import { lstatIfPresent, removeIfPresent } from "../../git/base/disk";
import { giveToFolderOwner } from "../../git/base/ownership";
import { DAY_MS } from "../../git/base/time";
import { hasManyLooseObjects } from "../../git/maintenance/inventory";
import { isJobRunning } from "../../git/repository/lock";
import type { Repository } from "../../git/repository/repository";
import { shareNewFiles } from "../../git/repository/shared-permissions";
import type { Workspace } from "../store/workspace";

/** The tally has one byte for each of these that was written. Smaller writes are left to the count of objects. */
const TALLY_UNIT = 64 << 10;
const DUE_BYTES = 8 << 20;
const PAUSE_AFTER_FAILURE_MS = 600_000;

function tallyFile({ cacheDir }: Repository): string {
  return `${cacheDir}/unpacked`;
}

function failureFile({ cacheDir }: Repository): string {
  return `${cacheDir}/pack-failed`;
}

function addToTally(repository: Repository): void {
  const { objects, local } = repository;
  const stores = [objects, local.objects, local.protectedObjects];
  const units = Math.floor(stores.reduce((sum, { writtenBytes }) => sum + writtenBytes, 0) / TALLY_UNIT);
  if (units === 0) return;
  for (const store of stores) store.writtenBytes = 0;
  using _shared = shareNewFiles(repository.config);
  appendFileSync(tallyFile(repository), ".".repeat(units));
  giveToFolderOwner(tallyFile(repository));
}

/** Its time says when protected copies were last looked through for those that have expired. */
export function sweptFile({ local }: Repository): string {
  return `${local.protectedDir}/swept`;
}

export function isExpiryDue(repository: Repository): boolean {
  const last = lstatIfPresent(sweptFile(repository)) ?? lstatIfPresent(repository.local.protectedDir);
  return last !== undefined && Date.now() - last.mtimeMs > DAY_MS;
}

export function isPackingDue(repository: Repository): boolean {
  const bytes = (lstatIfPresent(tallyFile(repository))?.size ?? 0) * TALLY_UNIT;
  return bytes >= DUE_BYTES || hasManyLooseObjects(repository.objects) || isExpiryDue(repository);
}

/** Call it before listing the loose objects, so that whatever the listing misses is tallied for the next run. */
export function notePackingBegun(repository: Repository): void {
  removeIfPresent(tallyFile(repository));
  removeIfPresent(failureFile(repository));
}

/** Keeps each of the next hooks from starting a run that would fail in the same way. */
export function notePackingFailed(repository: Repository): void {
  writeFileSync(failureFile(repository), "");
  giveToFolderOwner(failureFile(repository));
}

/** Starts `gc --auto` in the background once loose objects have piled up. Nobody waits for it. */
export function packInBackground({ repository, host }: Workspace): void {
  try {
    addToTally(repository);
    // A run that is under way looks again when it has ended.
    if (!isPackingDue(repository) || isJobRunning(repository, "pack")) return;
    const failedAt = lstatIfPresent(failureFile(repository))?.mtimeMs ?? 0;
    if (Math.abs(Date.now() - failedAt) < PAUSE_AFTER_FAILURE_MS) return;
    startInBackground([process.execPath, "gc", "--auto"], { cwd: repository.root, env: host.env });
  } catch {
    // The next writer tries again.
  }
}
