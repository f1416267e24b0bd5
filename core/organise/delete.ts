import { rmSync } from "node:fs";
import { readIfPresent, removeIfPresent, replaceFile } from "../../git/base/disk";
import { findGit } from "../../git/base/system-git";
import { planDeletion } from "../../git/maintenance/deletion";
import { reachableFrom } from "../../git/maintenance/reachability";
import type { Repository } from "../../git/repository/repository";
import { UserError, unlessUserError } from "../base/errors";
import { pruneIndex } from "../index/upkeep";
import { locked } from "../record/lock";
import { writeSession } from "../record/open-session";
import { JOURNALS, SESSIONS } from "../store/journal";
import { agentBinding, LOCAL } from "../store/local";
import { hasRunner, readQueue } from "../store/queue-state";
import { recapsFolder } from "../store/recap-cache";
import { findSessionId } from "../store/sessions";
import { TOMBSTONES, writeTombstones } from "../store/tombstones";
import { unsentFolder } from "../store/unsent";
import type { LockedWorkspace, Workspace } from "../store/workspace";
import { requireFinished } from "./require-finished";

/** These sessions' local state: what is keyed by their ids, and the agents' conversations that are bound to them. */
function localRefsOf(repository: Repository, ids: ReadonlySet<string>): string[] {
  const bindings = agentBinding.ref("");
  return [...repository.refs.list(LOCAL).keys()].filter((name) => {
    if (name.startsWith(bindings))
      return ids.has(agentBinding.read(repository, name.slice(bindings.length))?.session ?? "");
    return !name.startsWith(TOMBSTONES) && ids.has(name.slice(name.lastIndexOf("/") + 1));
  });
}

/**
 * Removes the sessions' caches and refs. The journal's ref goes last, so a crash part-way leaves the session readable.
 */
export function dropSessions({ repository, lock }: LockedWorkspace, ids: readonly string[]): void {
  if (ids.length === 0) return;
  for (const id of ids) {
    removeIfPresent(`${repository.cacheDir}/secrets/${id}`);
    removeIfPresent(`${recapsFolder(repository)}/${id}`);
    rmSync(unsentFolder(repository, id), { recursive: true, force: true });
  }
  repository.removeRefs(lock, [
    ...localRefsOf(repository, new Set(ids)),
    ...ids.map((id) => SESSIONS + id),
    ...ids.map((id) => JOURNALS + id),
  ]);
}

export function deleteWithTombstones(workspace: LockedWorkspace, ids: readonly string[]): void {
  writeTombstones(workspace, ids);
  dropSessions(workspace, ids);
}

/** The file that lists the objects of deleted sessions. Once the refs are gone, `gc` has no other way to find them. */
function releasedFile({ cacheDir }: Repository): string {
  return `${cacheDir}/released`;
}

function releasedObjects(repository: Repository): string[] {
  return (
    readIfPresent(releasedFile(repository))
      ?.toString()
      .match(/^[0-9a-f]{40,64}$/gm) ?? []
  );
}

/** Makes the objects of deleted sessions the candidates of the next deletion. */
export function planReleased(repository: Repository): void {
  const released = releasedObjects(repository);
  if (released.length > 0) planDeletion(repository, released);
  removeIfPresent(releasedFile(repository));
}

function release(repository: Repository, id: string, tips: readonly (string | undefined)[]): void {
  const local = localRefsOf(repository, new Set([id])).map((ref) => repository.refs.read(ref));
  const commits = [...tips, ...local].filter((tip) => tip !== undefined);
  const held = findGit(repository.env) ? reachableFrom(repository, commits).keys() : [];
  replaceFile(releasedFile(repository), [...new Set([...releasedObjects(repository), ...held])].join("\n"));
}

/** Refuses as the deletion would, so that nobody is asked to confirm in vain. */
export function requireDeletable(workspace: Workspace, name: string | undefined): void {
  writeSession(workspace, name, (journal, runningTurns) => requireFinished(runningTurns, journal));
}

/** The session's forks and the user's files stay. Its git objects stay until `gc`. */
export function deleteSession(workspace: Workspace, name: string | undefined): void {
  const { repository } = workspace;
  writeSession(workspace, name, (journal, runningTurns, writer) => {
    requireFinished(runningTurns, journal);
    release(repository, journal.id, [journal.stored]);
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
      release(repository, id, tips);
    });
    deleteWithTombstones(writer, [id]);
  });
  pruneIndex(repository);
}
