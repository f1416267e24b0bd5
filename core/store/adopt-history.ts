import { cpSync, readdirSync, readFileSync } from "node:fs";
import { listIfPresent, lstatIfPresent, readIfPresent, replaceFile } from "../../git/base/disk";
import type { Location } from "../../git/base/location";
import { giveNewFilesIn } from "../../git/base/ownership";
import { localIds } from "../../git/maintenance/inventory";
import { platform } from "../../git/platform/current";
import { resolve } from "../../git/platform/paths";
import { BRIEF_WAIT_MS, RepositoryLock } from "../../git/repository/lock";
import { Repository } from "../../git/repository/repository";
import { keepNewFilesPrivate } from "../../git/repository/shared-permissions";
import { eventKey } from "../model/events";
import { JOURNALS, SESSIONS } from "./journal";
import { readEvents } from "./journal-events";
import { createPrivateHistory, STAYS_PRIVATE } from "./private-history";
import { logTip, RESTORES } from "./restore-log";
import { takeInRestoreLog } from "./restore-log-rewrite";
import { hasSpool } from "./spool";
import { makeStandby, standbyOf } from "./standby";

/**
 * A folder that was recorded privately has become a repository, often by `git init` in the middle of a turn. Its
 * history moves in, and the private repository becomes the standby. Returns the repository that holds the history now.
 *
 * It stays private while it cannot move whole: the repository has another hash, a fork's worktree still records into
 * the private repository, or a session has gone on differently in each.
 */
export function adoptPrivateHistory(repository: Repository, earlier: Location): Repository {
  const old = new Repository(earlier, repository.env);
  if (old.objects.hashName !== repository.objects.hashName || old.worktreeKey !== repository.worktreeKey) return old;
  using lock = RepositoryLock.within(repository, BRIEF_WAIT_MS);
  // Another command may have done it meanwhile. One that crashed has left the private repository whole.
  if (standbyOf(repository)) return repository;
  using oldLock = lock && RepositoryLock.within(old, BRIEF_WAIT_MS);
  // Hooks and reading commands come this way too, and must not wait. A later one moves it.
  if (!lock || !oldLock || hasSpool(old)) return old;
  const refs = hasWorktrees(earlier) ? undefined : refsToTake(old, repository);
  if (!refs) return old;
  if (old.local.read(STAYS_PRIVATE) && !repository.hasPrivateHistory) {
    // Sessions that the repository has already would be hidden. `init --private` is what moves those.
    if (repository.refs.list(JOURNALS).size > 0) return old;
    createPrivateHistory(repository, lock);
  }
  for (const id of localIds(old.objects)) {
    const object = old.objects.find(id);
    if (object) repository.objects.write(object.type, object.content);
  }
  for (const [name, id] of refs) {
    if (id) repository.moveRef(lock, name, id, repository.refs.read(name));
  }
  takeLocalStore(old, repository, lock);
  takeProtectedCopies(old, repository, lock);
  for (const folder of ["secrets", "settings", "unsent"].filter((name) => lstatIfPresent(`${old.cacheDir}/${name}`))) {
    using _given = giveNewFilesIn(repository.cacheDir);
    cpSync(`${old.cacheDir}/${folder}`, `${repository.cacheDir}/${folder}`, { recursive: true });
  }
  carryExcludes(old, repository);
  // `purge` would not reach text in these. A worktree that turns up again must not write to a standby.
  const stale = listIfPresent(old.cacheDir).filter((name) => !/lock$|^settings$|^secrets$/.test(name));
  for (const path of [...stale.map((name) => `${old.cacheDir}/${name}`), `${earlier.gitDir}/worktrees`]) {
    platform.removeTree(path);
  }
  makeStandby(repository, earlier);
  return repository;
}

function takeLocalStore(old: Repository, repository: Repository, lock: RepositoryLock): void {
  const tip = logTip(old)?.commit;
  if (tip) takeInRestoreLog(repository, lock, { objects: old.local.objects, tip, mayRollBack: true });
  for (const name of old.local.names()) {
    const text = name === RESTORES ? undefined : old.local.read(name);
    if (text !== undefined) repository.local.write(lock, name, text);
  }
}

/** A standby keeps none of them, since nothing would expire or purge them there. */
function takeProtectedCopies({ local: old }: Repository, { local }: Repository, lock: RepositoryLock): void {
  if (!lstatIfPresent(old.protectedDir)) return;
  local.writableProtectedObjects(lock);
  using _private = keepNewFilesPrivate();
  for (const entry of readdirSync(old.protectedDir, { recursive: true, withFileTypes: true })) {
    const path = `${entry.parentPath}/${entry.name}`;
    if (entry.isFile()) replaceFile(local.protectedDir + path.slice(old.protectedDir.length), readFileSync(path));
  }
  platform.removeTree(old.protectedDir);
}

function hasWorktrees({ gitDir }: Location): boolean {
  return listIfPresent(`${gitDir}/worktrees`).some((name) => {
    const admin = `${gitDir}/worktrees/${name}`;
    const pointer = readIfPresent(`${admin}/gitdir`)?.toString().trim();
    return pointer !== undefined && lstatIfPresent(resolve(admin, pointer)) !== undefined;
  });
}

/** By events and not by commits, since a turn's later events replace the commit that holds its earlier ones. */
export function continues(events: readonly string[], earlier: readonly string[]): boolean {
  return earlier.every((key, position) => key === events[position]);
}

export function eventKeys({ objects }: Repository, tip: string): string[] {
  return readEvents(objects, tip).map(({ event }) => eventKey(event));
}

/** Leaves out the sessions in which the repository is ahead. Undefined if a session has gone on in both. */
function refsToTake(old: Repository, repository: Repository): Map<string, string | undefined> | undefined {
  const refs = old.refs.list("refs/mendcode/");
  for (const [name, theirs] of repository.refs.list(JOURNALS)) {
    const ours = refs.get(name);
    if (!ours || !theirs || ours === theirs) continue;
    const [ourEvents, theirEvents] = [eventKeys(old, ours), eventKeys(repository, theirs)];
    if (continues(ourEvents, theirEvents)) continue;
    if (!continues(theirEvents, ourEvents)) return undefined;
    refs.delete(name);
    refs.delete(name.replace(JOURNALS, SESSIONS));
  }
  return refs;
}

/** `init` lists the agents' settings files in `info/exclude`, to keep them out of `git status`. */
function carryExcludes(old: Repository, repository: Repository): void {
  const fileOf = ({ location }: Repository) => `${location.commonDir}/info/exclude`;
  const ours = readIfPresent(fileOf(old));
  const theirs = readIfPresent(fileOf(repository)) ?? Buffer.alloc(0);
  if (!ours || theirs.includes(ours)) return;
  const separator = theirs.length === 0 || theirs.at(-1) === 10 ? "" : "\n";
  replaceFile(fileOf(repository), Buffer.concat([theirs, Buffer.from(separator), ours]));
}
