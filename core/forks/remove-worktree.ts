import { rmSync } from "node:fs";
import { lstatIfPresent } from "../../git/base/disk";
import type { Location } from "../../git/base/location";
import { baseName, onDisk } from "../../git/base/paths";
import { runGit } from "../../git/base/system-git";
import { folderKind } from "../../git/base/tool-files";
import { discover, repositoryAt } from "../../git/repository/discovery";
import type { Repository } from "../../git/repository/repository";
import { compareSnapshots, touchesContent } from "../../git/snapshot/compare";
import { SnapshotView } from "../../git/snapshot/view";
import { namePaths, UserError } from "../base/errors";
import { hasContentOnlyStaged, pathsOf, repositoriesWithWork, unrecordedFiles, worthOf } from "../checkout/unrecorded";
import { requireIdle } from "../record/abandoned";
import { writeSession } from "../record/open-session";
import type { RunningTurns } from "../record/running-turns";
import { setupFiles } from "../setup/install";
import { projectOf } from "../store/fork-variables";
import { forkOfWorktree } from "../store/fork-worktree";
import type { Journal } from "../store/journal";
import { currentSessionId, GONE, sessionHome, worktreeState } from "../store/local";
import { findSessionId, sessionIds } from "../store/sessions";
import { type Workspace, workspaceAt } from "../store/workspace";
import { hasIdentity } from "../store/worktree-identity";
import { newestCommit } from "./merge-parties";

/** Which ignored files may go besides the unchanged copies. Each level includes those before it. */
export type Discarding = "caches" | "rebuildable" | "ignored";

export interface RemovedWorktree {
  session: string;
  directory: string;
  /** Build output and dependencies that had changed there, and went with it. */
  discarded?: string[];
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
  // An agent that was started there later has a session of its own.
  const recorded = [journal, runningTurns.open(currentSessionId(repository) ?? "") ?? journal]
    .flatMap((session) => [newestCommit(session), session.state.tip])
    .flatMap((commit) => (commit ? [SnapshotView.of(objects, commit)] : []));
  const [changed = []] = recorded
    .map((view) => compareSnapshots(view, now).filter(touchesContent))
    .sort((a, b) => a.length - b.length);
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
    refuse(`No snapshot holds ${namePaths(nested)}.`, "Push what was committed there, or move or delete them first.");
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

/** Returns the changed paths that may go because they can be rebuilt. */
function requireUncapturedDisposable(
  repository: Repository,
  now: SnapshotView,
  ours: ReadonlySet<string>,
  discarding: Discarding,
): string[] {
  const toCheck = [...now.uncaptured].filter(([, reason]) => reason !== "ignored" || discarding !== "ignored");
  const files = unrecordedFiles(repository, toCheck, ours);
  const lost = files.filter(({ reason }) => reason !== "ignored");
  if (lost.length > 0) refuse(`No snapshot holds ${namePaths(pathsOf(lost))}.`, "Move or delete them first.");
  const { work = [], rebuildable = [] } = Object.groupBy(files, worthOf);
  const inTheWay = discarding === "rebuildable" ? work : [...work, ...rebuildable];
  if (inTheWay.length > 0)
    refuse(
      `No snapshot holds the ignored ${namePaths(pathsOf(inTheWay))}, which changed in the fork.`,
      "Copy out what you need, then add --ignored to delete the rest.",
    );
  return pathsOf(rebuildable);
}

/** The worktree in which the session lives, if `fork` or `fanout` made it. */
export function forkWorktreeOf(repository: Repository, session: string): Location | undefined {
  const home = sessionHome.read(repository, session);
  const location = home && repositoryAt(home.directory);
  const isOurs = location?.commonDir === repository.location.commonDir && hasIdentity(location, home?.identity);
  return isOurs && forkOfWorktree(location) ? location : undefined;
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
  // Going through dependencies and deleting them takes long, and other worktrees' hooks must not wait for that.
  const discarded = requireUncapturedDisposable(repository, now, ours, discarding);
  for (const [path, reason] of now.uncaptured)
    if (reason === "ignored" && folderKind(baseName(path)))
      rmSync(onDisk(location.root, path), { recursive: true, force: true });
  writeSession(workspace, session, (journal, runningTurns, writer) => {
    requireUncapturedDisposable(repository, requireRemovable(runningTurns, journal), ours, discarding);
    const homeless = sessionIds(repository).filter(
      (id) => sessionHome.read(repository, id)?.worktree === repository.worktreeKey,
    );
    runGit(repository, ["worktree", "remove", "--force", "--", location.root]);
    // A home that format 1 wrote has no identity, and would seem to be the next worktree that is made in that place.
    for (const id of homeless)
      sessionHome.write(writer, id, { worktree: GONE, identity: GONE, directory: location.root });
    worktreeState.remove(writer, repository.worktreeKey);
  });
  return { session, directory: location.root, discarded: discarded.length > 0 ? discarded : undefined };
}
