import { lstatIfPresent } from "../../git/base/disk";
import { quotePath } from "../../git/base/quote-path";
import { runGit } from "../../git/base/system-git";
import { repositoryAt } from "../../git/repository/discovery";
import { compareSnapshots, touchesContent } from "../../git/snapshot/compare";
import { SnapshotView } from "../../git/snapshot/view";
import { nameUpToFive, UserError } from "../base/errors";
import { requireIdle } from "../record/abandoned";
import { writeSession } from "../record/open-session";
import type { RunningTurns } from "../record/running-turns";
import { setupFiles } from "../setup/install";
import { forkOfWorktree } from "../store/fork-worktree";
import type { Journal } from "../store/journal";
import { currentSessionId, GONE, sessionHome, worktreeState } from "../store/local";
import { findSessionId, sessionIds } from "../store/sessions";
import { type Workspace, workspaceAt } from "../store/workspace";
import { hasIdentity } from "../store/worktree-identity";
import { newestCommit } from "./merge-parties";

function refuse(what: string, hint: string): never {
  throw new UserError("conflict", `${what} The worktree was not removed.`, hint);
}

function requireFilesRecorded(
  runningTurns: RunningTurns,
  journal: Journal,
  withIgnored: boolean,
  ours: ReadonlySet<string>,
): void {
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
  const names = (paths: readonly string[]) => nameUpToFive(paths.map(quotePath));
  if (changed.length > 0) {
    refuse(
      `No turn has recorded the changes to ${names(changed.map(({ path }) => path))}.`,
      "Take them back, or record them there with `mendcode run -m 'Last edits' -- true`.",
    );
  }
  const uncaptured = [...now.uncaptured].filter(
    ([path, reason]) => reason !== "sparse" && !ours.has(`${repository.root}/${path}`),
  );
  const lost = [
    ...uncaptured.filter(([, reason]) => reason !== "ignored").map(([path]) => path),
    ...[...now.repositories].map((path) => `${path}/.git`),
  ];
  if (lost.length > 0) refuse(`No snapshot holds ${names(lost)}.`, "Move or delete them first.");
  if (uncaptured.length > 0 && !withIgnored)
    refuse(
      `No snapshot holds the ignored ${names(uncaptured.map(([path]) => path))}.`,
      "Add --ignored to delete those too.",
    );
}

/** A worktree's index and detached HEAD go with it, and no snapshot holds either. */
function requireGitStateKept({ repository }: Workspace): void {
  const status = runGit(repository, ["--no-optional-locks", "status", "--porcelain", "--untracked-files=no"]);
  if (/^[^ \n][^ \n] /m.test(status))
    refuse("Its index holds staged content that is not in its files.", "Commit or unstage that first.");
  const { commit, branch } = repository.refs.head();
  if (
    commit &&
    !branch &&
    runGit(repository, [
      "for-each-ref",
      "--count=1",
      "--contains",
      commit,
      "refs/heads",
      "refs/tags",
      "refs/remotes",
    ]) === ""
  ) {
    refuse(
      `Its HEAD ${commit.slice(0, 7)} is on no branch.`,
      "Keep those commits with `git switch -c NAME` there first.",
    );
  }
}

/** Removes the worktree that `fork --worktree` made, if that loses nothing. The session stays. */
export async function removeForkWorktree(
  here: Workspace,
  name: string | undefined,
  withIgnored: boolean,
): Promise<{ session: string; directory: string }> {
  const session = findSessionId(here.repository, name);
  const home = sessionHome.read(here.repository, session);
  const location = home && repositoryAt(home.directory);
  const isOurs = location?.commonDir === here.repository.location.commonDir && hasIdentity(location, home?.identity);
  if (!isOurs || !forkOfWorktree(location)) {
    throw new UserError(
      "not_found",
      `Session ${session} is not in a worktree that mendcode made.`,
      "`mendcode tree` shows where each fork lives.",
    );
  }
  const workspace = await workspaceAt(here.host, location);
  const { repository } = workspace;
  const ours = await setupFiles(workspace);
  return writeSession(workspace, session, (journal, runningTurns, writer) => {
    for (const running of [journal, ...runningTurns.journals()]) requireIdle(runningTurns, running);
    if (lstatIfPresent(`${location.gitDir}/locked`)) refuse("It is locked.", "Run `git worktree unlock` on it first.");
    requireFilesRecorded(runningTurns, journal, withIgnored, ours);
    requireGitStateKept(workspace);
    const homeless = sessionIds(repository).filter(
      (id) => sessionHome.read(repository, id)?.worktree === repository.worktreeKey,
    );
    runGit(repository, ["worktree", "remove", "--force", "--", location.root]);
    // A home that format 1 wrote has no identity, and would seem to be the next worktree that is made in that place.
    for (const id of homeless)
      sessionHome.write(writer, id, { worktree: GONE, identity: GONE, directory: location.root });
    worktreeState.remove(writer, repository.worktreeKey);
    return { session, directory: location.root };
  });
}
