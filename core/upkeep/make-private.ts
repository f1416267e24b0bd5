/**
 * `init --private`: copies the history into a repository of its own, switches to that, and only then takes it out of
 * the user's. The history is whole at every moment, and running it again completes a run that crashed.
 */

import { lstatIfPresent, makeFolders } from "../../git/base/disk";
import { plannedDeletion, requireGitIdle } from "../../git/maintenance/deletion";
import { OUR_PACKS } from "../../git/maintenance/inventory";
import { lockPacks, writePackWithGit } from "../../git/maintenance/packing";
import { reachableFrom } from "../../git/maintenance/reachability";
import { lockJob, type RepositoryLock } from "../../git/repository/lock";
import { isInDataHome } from "../../git/repository/private";
import type { Repository } from "../../git/repository/repository";
import { UserError } from "../base/errors";
import { locked } from "../record/lock";
import { continues, eventKeys } from "../store/adopt-history";
import { JOURNALS, SESSIONS } from "../store/journal";
import { createPrivateHistory, STAYS_PRIVATE } from "../store/private-history";
import { OUR_REFS, requireSoundRefs } from "../store/refs";
import { FORMAT_1_LOCAL } from "../store/unmigrated";
import type { Workspace } from "../store/workspace";
import { evictHistory, usersRepository } from "./evict";

export interface MadePrivate {
  historyDir: string;
  /** How many sessions were moved out of the user's refs. */
  moved: number;
  /** What had to stay among the user's objects. */
  notes: string[];
}

/** What a crash, a mendcode of format 1 or a plain `git fetch` has left among the user's refs. */
export function refsOutsidePrivateHistory(repository: Repository): Map<string, string | undefined> {
  return repository.hasPrivateHistory ? usersRepository(repository).refs.list(OUR_REFS) : new Map();
}

/** Leaves out the sessions in which the private history is ahead, as it is if turns were recorded after a crash. */
function refsToMove(users: Repository, target: Repository): Map<string, string> {
  const refs = new Map<string, string>();
  for (const [name, id] of users.refs.list(OUR_REFS)) if (id && !name.startsWith(FORMAT_1_LOCAL)) refs.set(name, id);
  for (const [name, held] of target.refs.list(JOURNALS)) {
    const outside = refs.get(name);
    if (!outside || !held || outside === held) continue;
    const [outer, inner] = [eventKeys(users, outside), eventKeys(target, held)];
    const id = name.slice(JOURNALS.length);
    if (outer.length > inner.length && continues(outer, inner)) continue;
    if (!continues(inner, outer)) {
      throw new UserError(
        "conflict",
        `Session ${id} is both private and among your own refs, and has gone on differently in each.`,
        `Run \`mendcode fetch . ${id}\` to keep both. Then delete ${name} and ${SESSIONS}${id} with ` +
          "`git update-ref -d`, and run this again.",
      );
    }
    refs.delete(name);
    refs.delete(SESSIONS + id);
  }
  return refs;
}

function copyHistory(users: Repository, target: Repository, lock: RepositoryLock): void {
  const refs = refsToMove(users, target);
  if (refs.size === 0) return;
  const lines = Array.from(reachableFrom(users, refs.values()), ([id, path]) => `${id} ${path}`);
  makeFolders(`${target.objects.directory}/pack`);
  writePackWithGit(target, lines, OUR_PACKS);
  target.refs.batch(() => {
    for (const [name, id] of refs) target.replaceRef(lock, name, id);
  });
}

/** Spares a project that has recorded nothing the walk through all of its objects. */
function mayHoldOurObjects(users: Repository): boolean {
  const traces = [users.local.directory, `${users.cacheDir}/stat`];
  return (
    users.refs.mayHold(OUR_REFS) || traces.some((path) => lstatIfPresent(path)) || plannedDeletion(users).length > 0
  );
}

function moveHistory(repository: Repository, lock: RepositoryLock): Omit<MadePrivate, "historyDir"> {
  const users = usersRepository(repository);
  if (!mayHoldOurObjects(users)) {
    if (!repository.hasPrivateHistory) createPrivateHistory(repository, lock);
    return { moved: 0, notes: [] };
  }
  requireGitIdle(users);
  const moved = users.refs.list(JOURNALS).size;
  if (repository.hasPrivateHistory) copyHistory(users, repository, lock);
  else {
    requireSoundRefs(users);
    createPrivateHistory(repository, lock, (made) => copyHistory(users, made, lock));
  }
  return { moved, notes: evictHistory(users, lock) };
}

export function makePrivate(workspace: Workspace): MadePrivate {
  const { repository } = workspace;
  // These jobs write objects without the repository's lock, to the place where the history was when they began.
  using _share = lockJob(repository, "share");
  using _import = lockJob(repository, "import");
  using _packs = lockPacks(repository);
  return locked(workspace, ({ lock }) => {
    // A plain folder's history is apart already. It only has to stay so if the folder becomes a repository.
    const isApart = isInDataHome(repository.location, repository.env);
    const result = isApart ? { moved: 0, notes: [] } : moveHistory(repository, lock);
    repository.local.write(lock, STAYS_PRIVATE, "true");
    return { historyDir: repository.historyDir, ...result };
  });
}
