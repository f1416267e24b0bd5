/** Checks a fork's recorded files out in a new git worktree. */

import { listIfPresent, lstatIfPresent, resolveLinks } from "../../git/base/disk";
import { isWithin } from "../../git/base/paths";
import { resolve } from "../../git/platform/paths";
import { repositoryAt, worktreeRoots } from "../../git/repository/discovery";
import { Repository } from "../../git/repository/repository";
import { requireSafeWrites } from "../../git/restore/safe-paths";
import { isValidBranchName, type NewWorktree } from "../../git/restore/worktree";
import { SnapshotView } from "../../git/snapshot/view";
import { UserError } from "../base/errors";
import type { NewCheckout } from "../checkout/prepare-worktree";
import type { FileReport } from "../history/move-files";
import { titleOf } from "../model/state";
import { familyRoot } from "../store/family";
import { isFetched } from "../store/fetched-sessions";
import { freePort, projectOf } from "../store/fork-variables";
import { markForkWorktree } from "../store/fork-worktree";
import type { Journal } from "../store/journal";
import { adoptSession, currentSessionId } from "../store/local";
import { checkoutWrites, restoreFiles } from "../store/restore";
import { type LockedWorkspace, shortId, type Workspace } from "../store/workspace";
import { folderFor } from "./folder-name";
import type { ForkPoint } from "./fork-point";

export interface WorktreeOptions {
  /** A folder, or true for one beside the project. */
  worktree?: string | true;
  branch?: string;
}

interface StagedFork {
  parent: Journal;
  journal: Journal;
  point: ForkPoint;
  /** Runs just before the fork's journal is committed. */
  inheritLocalState(): void;
}

function directoryFor({ repository: { location }, host }: Workspace, title: string, named: string | undefined): string {
  if (named === undefined) {
    const registered = new Set(worktreeRoots(location));
    return folderFor(projectOf(location), title, (folder) => registered.has(folder) || Boolean(lstatIfPresent(folder)));
  }
  const directory = resolveLinks(resolve(host.cwd, named));
  if (lstatIfPresent(directory)?.isDirectory() === false || listIfPresent(directory).length > 0) {
    throw new UserError(
      "invalid_input",
      `${directory} already exists and is not an empty folder.`,
      "Name another folder.",
    );
  }
  if (isWithin(directory, location.commonDir))
    throw new UserError("invalid_input", `${directory} is inside the git directory.`, "Name another folder.");
  return directory;
}

function planWorktree(workspace: Workspace, { journal, point }: StagedFork, options: WorktreeOptions): NewWorktree {
  const { repository } = workspace;
  const { refs, objects } = repository;
  const { turn, project } = point;
  const { worktree, branch } = options;
  if (turn && !turn.spans[0].hasSnapshot) {
    throw new UserError(
      "invalid_input",
      `Turn ${turn.number} has no snapshot to check out.`,
      "Fork at another turn, or without --worktree.",
    );
  }
  const directory = directoryFor(workspace, titleOf(journal.state), worktree === true ? undefined : worktree);
  if (branch !== undefined && (!isValidBranchName(repository, branch) || refs.read(`refs/heads/${branch}`))) {
    throw new UserError(
      "invalid_input",
      `"${branch}" is already a branch, or is not a valid name for one.`,
      "Choose another name.",
    );
  }
  const commit = project.commit && objects.has(project.commit) ? project.commit : refs.head().commit;
  return { directory, commit, branch: branch ?? (commit ? undefined : `mendcode-${journal.id}`) };
}

function notesOn({ parent, point }: StagedFork, { commit }: NewWorktree): string[] {
  const notes: string[] = [];
  const wanted = point.project.commit;
  if (wanted && wanted !== commit) {
    const instead = commit ? `is at ${commit.slice(0, 7)}` : "has no commit";
    notes.push(
      `The turn was made on commit ${wanted.slice(0, 7)}, which is not in this repository, so the worktree ${instead}. ` +
        "Its files are the turn's, and `git status` there also shows how the two commits differ.",
    );
  }
  const { running } = parent.state;
  if (running && !running.continues && !point.turn)
    notes.push(`Turn ${running.number} is still running. The fork has its files so far, but not the turn itself.`);
  return notes;
}

/** Refuses what `forkIntoWorktree` would, and writes nothing. */
export function previewWorktree(
  workspace: Workspace,
  fork: StagedFork,
  options: WorktreeOptions,
): FileReport & { directory: string } {
  const worktree = planWorktree(workspace, fork, options);
  requireSafeWrites(checkoutWrites(workspace.repository, fork.point.files));
  return {
    directory: worktree.directory,
    files: { restored: [], removed: [], skipped: [] },
    patches: [],
    notes: notesOn(fork, worktree),
    isComplete: true,
  };
}

export function forkIntoWorktree(
  workspace: LockedWorkspace,
  fork: StagedFork,
  options: WorktreeOptions,
): FileReport & { checkout: NewCheckout } {
  const { repository, host } = workspace;
  const { parent, journal, point } = fork;
  const worktree = planWorktree(workspace, fork, options);
  const { directory } = worktree;
  const writes = checkoutWrites(repository, point.files);
  requireSafeWrites(writes);
  const port = freePort(repository.location, journal.id);
  const checkout = { ...worktree, files: point.files };
  restoreFiles(workspace, { id: shortId(host), reason: "new worktree", writes: [], checkout, journal }, () => {
    const location = repositoryAt(directory);
    if (!location) return;
    markForkWorktree(location, {
      session: journal.id,
      readOnly: journal.state.readOnly,
      project: projectOf(repository.location),
      port,
      source: repository.root,
      isFetched: isFetched(parent) || undefined,
    });
    fork.inheritLocalState();
    adoptSession({ ...workspace, repository: new Repository(location, host.env) }, journal.id, {
      family: familyRoot(journal.state),
    });
  });
  const { uncaptured, repositories } = SnapshotView.of(repository.objects, point.files);
  const skipped = Array.from(uncaptured, ([path, reason]) => ({ path, reason })).filter(
    ({ reason }) => reason !== "ignored" && reason !== "worktree",
  );
  return {
    files: { restored: [], removed: [], skipped },
    patches: [],
    notes: notesOn(fork, worktree),
    isComplete: true,
    checkout: {
      session: journal.id,
      directory,
      port,
      links: writes.filter(({ to }) => to?.type === "link").map(({ path }) => path),
      repositories: [...repositories],
      isAsItIsNow: !point.turn && currentSessionId(repository) === parent.id,
    },
  };
}
