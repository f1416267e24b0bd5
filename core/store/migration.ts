/**
 * Moves format 1's local state from `refs/mendcode/local/` into the local store:
 *
 *   1. Write what the refs hold into the store, and then note which refs were taken.
 *   2. Finish a restore that format 1 left open. Its commit point may be one of those refs.
 *   3. Remove the refs, and then the note.
 *
 * Every writer does this before its own work, so a step that a crash cut short is repeated on the same input.
 */

import { lstatIfPresent } from "../../git/base/disk";
import { reachableIds } from "../../git/objects/copy";
import { platform } from "../../git/platform/current";
import type { RepositoryLock } from "../../git/repository/lock";
import type { Repository } from "../../git/repository/repository";
import { unlessDamaged, unlessUserError } from "../base/errors";
import { type Format1State, readFormat1State, TAKEN } from "./format-1-local";
import { releaseObjects } from "./released";
import { takeInRestoreLog } from "./restore-log-rewrite";
import { FORMAT_1_LOCAL, setUnmigrated } from "./unmigrated";

function takeIn(repository: Repository, lock: RepositoryLock, found: Format1State, finishRestore: () => void): void {
  const { objects, local } = repository;
  const { refs, state, restores, isForeign } = found;
  const held = [restores, ...refs.values()].flatMap((id) => [
    ...((id && unlessDamaged(() => reachableIds(objects, id))) || []),
  ]);
  releaseObjects(repository, held);
  repository.refs.batch(() => {
    for (const [name, text] of state) local.write(lock, name, text);
  });
  setUnmigrated(repository, undefined);
  // Only a log's newest entry may be open, so one of our own is finished before any is put on top of it.
  finishRestore();
  if (restores) takeInRestoreLog(repository, lock, { objects, tip: restores, mayRollBack: !isForeign });
  local.write(lock, TAKEN, JSON.stringify(Object.fromEntries(Array.from(refs, ([ref, id = ""]) => [ref, id]))));
}

function removeRefs(repository: Repository, lock: RepositoryLock, refs: Iterable<string>): void {
  repository.removeRefs(lock, [...refs]);
  repository.local.remove(lock, [TAKEN]);
  // The folder goes last, since it is what brings the next writer here.
  const folder = `${repository.location.commonDir}/${FORMAT_1_LOCAL}`;
  if (lstatIfPresent(folder)) platform.removeTree(folder);
}

function migrate(repository: Repository, lock: RepositoryLock, finishRestore: () => void): void {
  const found = readFormat1State(repository);
  if (found.hasNews) takeIn(repository, lock, found, finishRestore);
  setUnmigrated(repository, undefined);
  finishRestore();
  // Git may hold the lock on its packed refs. That must not cost a turn: the note makes the refs harmless meanwhile.
  unlessUserError(() => removeRefs(repository, lock, found.refs.keys()));
}

/** Lets this process read the state as if it had been migrated, and has its next writer migrate it. Writes nothing. */
export function viewUnmigrated(repository: Repository): void {
  const { state, restores } = readFormat1State(repository);
  setUnmigrated(repository, { state, restores, migrate });
}
