import { inFolderOf, lstatIfPresent } from "../../git/base/disk";
import { baseName, onDisk } from "../../git/base/paths";
import { runGit } from "../../git/base/system-git";
import { folderKind } from "../../git/base/tool-files";
import { platform } from "../../git/platform/current";
import { discover } from "../../git/repository/discovery";
import type { Repository } from "../../git/repository/repository";
import { removeWorktree } from "../../git/restore/worktree";
import { sameSnapshot } from "../../git/snapshot/snapshot";
import { SnapshotView } from "../../git/snapshot/view";
import { namePaths, UserError, unlessUserError } from "../base/errors";
import { mayBeAlive } from "../base/processes";
import {
  hasContentOnlyStaged,
  pathsOf,
  repositoriesWithWork,
  type Unrecorded,
  unrecordedFiles,
  worthOf,
} from "../checkout/unrecorded";
import { requireIdle } from "../record/abandoned";
import { writeSession } from "../record/open-session";
import type { RunningTurns } from "../record/running-turns";
import { setupFiles } from "../setup/install";
import { projectOf } from "../store/fork-variables";
import { forkOfWorktree } from "../store/fork-worktree";
import type { Journal } from "../store/journal";
import { currentSessionId, GONE, sessionHome, worktreeState } from "../store/local";
import { findSessionId, sessionIds } from "../store/sessions";
import { emptyTrash, trashFolder } from "../store/trash";
import { type Workspace, workspaceAt } from "../store/workspace";
import { changesSinceRecorded, forkWorktreeOf } from "./loose-edits";

/** Which ignored files may go besides the unchanged copies. Each level includes those before it. */
export type Discarding = "caches" | "rebuildable" | "ignored";

export interface RemovedWorktree {
  session: string;
  directory: string;
  /** Caches, build output and dependencies that had changed there, and what the set-up made. They went with it. */
  discarded?: string[];
  /** True or absent. Packages had been installed there, which the user's own checkout may lack. */
  hadNewPackages?: true;
  /** True or absent. The process of the agent that last worked there is still running. */
  hadAgentOpen?: true;
}

function refuse(what: string, hint: string): never {
  throw new UserError("conflict", `${what} The worktree was not removed.`, hint);
}

function requireFilesRecorded(runningTurns: RunningTurns, journal: Journal): SnapshotView {
  const { repository } = runningTurns.workspace;
  const { objects } = repository;
  const snapshot =
    runningTurns.snapshot() ??
    refuse(
      "No snapshot can be taken, so its changes cannot be checked.",
      runningTurns.failure ?? "Remove it with `git worktree remove`.",
    );
  const now = new SnapshotView(objects, snapshot);
  const changed = changesSinceRecorded(runningTurns, journal, now);
  if (changed.length > 0) {
    refuse(
      `No turn has recorded the changes to ${namePaths(changed.map(({ path }) => path))}.`,
      "Take them back, or record them there with `mendcode run -m 'Last edits' -- true`.",
    );
  }
  return now;
}

/** A worktree's index, detached HEAD and submodules go with it, and no snapshot holds any of those. */
function requireGitStateKept(repository: Repository, now: SnapshotView): void {
  const nested = repositoriesWithWork(repository, now).map((path) => `${path}/.git`);
  if (nested.length > 0)
    refuse(
      `No snapshot holds ${namePaths(nested)}, which may have commits or staged content that are nowhere else.`,
      "Push the commits of a submodule. Move a nested clone away, or delete it.",
    );
  if (hasContentOnlyStaged(repository))
    refuse("Its index holds staged content that is not in its files.", "Commit or unstage that first.");
  const { commit, branch } = repository.refs.head();
  const refs = ["refs/heads", "refs/tags", "refs/remotes"];
  if (commit && !branch && runGit(repository, ["for-each-ref", "--count=1", "--contains", commit, ...refs]) === "") {
    refuse(
      `Its HEAD ${commit.slice(0, 7)} is on no branch.`,
      "Keep those commits with `git switch -c NAME` there first.",
    );
  }
}

/** Makes the checks that need the lock, and returns the files as they are. */
function requireRemovable(runningTurns: RunningTurns, journal: Journal): SnapshotView {
  const { repository } = runningTurns.workspace;
  for (const running of [journal, ...runningTurns.journals()]) requireIdle(runningTurns, running);
  if (lstatIfPresent(`${repository.location.gitDir}/locked`))
    refuse("It is locked.", "Run `git worktree unlock` on it first.");
  const now = requireFilesRecorded(runningTurns, journal);
  requireGitStateKept(repository, now);
  return now;
}

/** Returns the files that may go, though they are no mere copies. */
function requireUncapturedDisposable(
  repository: Repository,
  now: SnapshotView,
  ours: ReadonlySet<string>,
  discarding: Discarding,
): Unrecorded[] {
  const toCheck = [...now.uncaptured].filter(([, reason]) => reason !== "ignored" || discarding !== "ignored");
  const files = unrecordedFiles(repository, toCheck, ours);
  const lost = files.filter(({ reason, state }) => reason !== "ignored" && state !== "made");
  if (lost.length > 0) refuse(`No snapshot holds ${namePaths(pathsOf(lost))}.`, "Move or delete them first.");
  const { work = [], rebuildable = [] } = Object.groupBy(files, worthOf);
  const inTheWay = discarding === "rebuildable" ? work : [...work, ...rebuildable];
  const { last_copy: lastCopies = [], others = [] } = Object.groupBy(inTheWay, ({ state }) =>
    state === "last_copy" ? state : "others",
  );
  const causes = [
    others.length > 0 && `No snapshot holds the ignored ${namePaths(pathsOf(others))}, which changed in the fork.`,
    lastCopies.length > 0 && `It has the last copy of ${namePaths(pathsOf(lastCopies))}: the original is gone.`,
  ].filter(Boolean);
  if (causes.length > 0) refuse(causes.join(" "), "Copy out what you need, then add --ignored to delete the rest.");
  return files;
}

/** Deleting dependencies takes long, so they are only moved while the lock is held. Git deletes what cannot be. */
function moveToTrash({ root }: Repository, now: SnapshotView, trash: string): void {
  const ignored = [...now.uncaptured].filter(([, reason]) => reason === "ignored");
  for (const [number, [path]] of ignored.entries()) {
    const aside = `${trash}/${number}`;
    if (lstatIfPresent(onDisk(root, path))?.isDirectory())
      unlessUserError(() => inFolderOf(aside, () => platform.rename(onDisk(root, path), aside)));
  }
}

/** A workspace that outlasts the removal of any fork's worktree: this one, or else the project's own. */
export async function lastingWorkspace(here: Workspace): Promise<Workspace> {
  const { location } = here.repository;
  const project = forkOfWorktree(location) && discover(projectOf(location), here.host.env);
  return project && project.commonDir === location.commonDir ? workspaceAt(here.host, project) : here;
}

/** Removes the worktree that `fork --worktree` made, if that loses nothing. The session stays. */
export async function removeForkWorktree(
  here: Workspace,
  name: string | undefined,
  discarding: Discarding,
): Promise<RemovedWorktree> {
  const session = findSessionId(here.repository, name);
  const location = forkWorktreeOf(here.repository, session);
  if (!location) {
    throw new UserError(
      "not_found",
      `Session ${session} is not in a worktree that mendcode made.`,
      "`mendcode tree` shows where each fork lives.",
    );
  }
  const workspace = await workspaceAt(here.host, location);
  const { repository } = workspace;
  const ours = await setupFiles(workspace);
  const now = writeSession(workspace, session, (journal, runningTurns) => requireRemovable(runningTurns, journal));
  // Going through dependencies takes long, and other worktrees' hooks must not wait for that.
  const going = requireUncapturedDisposable(repository, now, ours, discarding);
  const owner = sessionHome.read(repository, currentSessionId(repository) ?? session)?.owner;
  const trash = `${trashFolder(repository)}/${session}`;
  writeSession(workspace, session, (journal, runningTurns, writer) => {
    if (!sameSnapshot(requireRemovable(runningTurns, journal).snapshot, now.snapshot))
      refuse("Its files changed while they were being checked.", "Stop what is writing there, then try again.");
    moveToTrash(repository, now, trash);
    const homeless = sessionIds(repository).filter(
      (id) => sessionHome.read(repository, id)?.worktree === repository.worktreeKey,
    );
    removeWorktree(repository);
    // A home that format 1 wrote has no identity, and would seem to be the next worktree that is made in that place.
    for (const id of homeless)
      sessionHome.write(writer, id, { worktree: GONE, identity: GONE, directory: location.root });
    worktreeState.remove(writer, repository.worktreeKey);
  });
  // The worktree is gone, and `gc` deletes whatever is left here.
  unlessUserError(() => emptyTrash(repository, trash));
  const isInstalled = ({ top, path }: Unrecorded) =>
    folderKind(baseName(top)) === "dependencies" && !/\/\./.test(path.slice(top.length));
  return {
    session,
    directory: location.root,
    discarded: going.length > 0 ? pathsOf(going) : undefined,
    hadNewPackages: going.some((file) => file.state === "new" && isInstalled(file)) || undefined,
    hadAgentOpen: (owner && owner.pid !== process.pid && mayBeAlive(owner)) || undefined,
  };
}
