import { removeIfPresent } from "../../git/base/disk";
import { findGit } from "../../git/base/system-git";
import { reachableFrom } from "../../git/maintenance/reachability";
import { platform } from "../../git/platform/current";
import type { Repository } from "../../git/repository/repository";
import { UserError, unlessUserError } from "../base/errors";
import { pruneIndex } from "../index/upkeep";
import { locked } from "../record/lock";
import { writeSession } from "../record/open-session";
import { forgetMarks } from "../store/event-log";
import { JOURNALS, SESSIONS } from "../store/journal";
import { agentBinding } from "../store/local";
import { hasRunner, readQueue } from "../store/queue-state";
import { recapsFolder } from "../store/recap-cache";
import { releaseObjects } from "../store/released";
import { RESTORES } from "../store/restore-log";
import { findSessionId } from "../store/sessions";
import { tombstones, writeTombstones } from "../store/tombstones";
import { unsentFolder } from "../store/unsent";
import type { LockedWorkspace, Workspace } from "../store/workspace";
import { requireFinished } from "./require-finished";

/** These sessions' local state: what is keyed by their ids, and the agents' conversations that are bound to them. */
function localStateOf(repository: Repository, ids: ReadonlySet<string>): string[] {
  return repository.local.names().filter((name) => {
    const [folder, key = ""] = name.split("/");
    if (folder === agentBinding.folder) return ids.has(agentBinding.read(repository, key)?.session ?? "");
    return folder !== tombstones.folder && name !== RESTORES && ids.has(key);
  });
}

/**
 * Removes the sessions' caches, local state and refs. The journal's ref goes last, so a crash part-way leaves the session readable.
 */
export function dropSessions({ repository, lock }: LockedWorkspace, ids: readonly string[]): void {
  if (ids.length === 0) return;
  for (const id of ids) {
    removeIfPresent(`${repository.cacheDir}/secrets/${id}`);
    removeIfPresent(`${recapsFolder(repository)}/${id}`);
    forgetMarks(repository, id);
    platform.removeTree(unsentFolder(repository, id));
  }
  repository.local.remove(lock, localStateOf(repository, new Set(ids)));
  repository.removeRefs(lock, [...ids.map((id) => SESSIONS + id), ...ids.map((id) => JOURNALS + id)]);
}

export function deleteWithTombstones(workspace: LockedWorkspace, ids: readonly string[]): void {
  writeTombstones(workspace, ids);
  dropSessions(workspace, ids);
}

/** None without git. They are then left to git's own pruning. */
function objectsOf(repository: Repository, tips: readonly (string | undefined)[]): string[] {
  const commits = tips.filter((tip) => tip !== undefined);
  return findGit(repository.env) ? [...reachableFrom(repository, commits).keys()] : [];
}

/** Refuses as the deletion would, so that nobody is asked to confirm in vain. */
export function requireDeletable(workspace: Workspace, name: string | undefined): void {
  writeSession(workspace, name, (journal, runningTurns) => requireFinished(runningTurns, journal));
}

/** The session's forks and the user's files stay. Its git objects stay until `gc`. */
export function deleteSession(workspace: Workspace, name: string | undefined): void {
  const { repository } = workspace;
  // The walk through all that the session holds is long, and needs no lock.
  const walked = repository.refs.read(JOURNALS + findSessionId(repository, name));
  const held = objectsOf(repository, [walked]);
  writeSession(workspace, name, (journal, runningTurns, writer) => {
    requireFinished(runningTurns, journal);
    releaseObjects(
      repository,
      journal.stored === walked ? held : [...held, ...objectsOf(repository, [journal.stored])],
    );
    deleteWithTombstones(writer, [journal.id]);
  });
  pruneIndex(repository);
}

/** Like `findSessionId`, but a whole id also finds a session that has lost its journal and has only its session ref. */
export function findDeletable(repository: Repository, name: string | undefined): string {
  return name !== undefined && repository.refs.list(SESSIONS).has(SESSIONS + name)
    ? name
    : findSessionId(repository, name);
}

/** For a session whose journal cannot be read, and so cannot say whether its agent is at work. */
export function deleteUnreadable(workspace: Workspace, id: string): void {
  const { repository } = workspace;
  locked(workspace, (writer) => {
    if (hasRunner(readQueue(repository, id)))
      throw new UserError("busy", `\`mendcode send\` is still running session ${id}.`, "Let it end, or stop it.");
    // Git cannot walk damaged history. Such objects are left for git's own pruning.
    unlessUserError(() => {
      const tips = [JOURNALS, SESSIONS].map((prefix) => repository.refs.read(prefix + id));
      releaseObjects(repository, objectsOf(repository, tips));
    });
    deleteWithTombstones(writer, [id]);
  });
  pruneIndex(repository);
}
