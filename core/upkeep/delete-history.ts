/**
 * `init --remove --delete-history`: deletes all that mendcode has stored about a project. Each step can be repeated,
 * and what leads to a thing goes after the thing itself, so running it again completes a run that crashed.
 */

import {
  listIfPresent,
  lstatIfPresent,
  readIfPresent,
  removeIfEmpty,
  removeIfPresent,
  resolveLinks,
} from "../../git/base/disk";
import { findDataHome } from "../../git/base/environment";
import type { Location } from "../../git/base/location";
import { quotePath } from "../../git/base/quote-path";
import { runGit } from "../../git/base/system-git";
import { requireGitIdle } from "../../git/maintenance/deletion";
import { lockPacks } from "../../git/maintenance/packing";
import { commitsAmong } from "../../git/maintenance/reachability";
import { platform } from "../../git/platform/current";
import { dirname, resolve } from "../../git/platform/paths";
import { discover, repositoryAt } from "../../git/repository/discovery";
import { lockHolder, lockJob, RepositoryLock } from "../../git/repository/lock";
import {
  discardPrivateRepository,
  emptyTrash,
  isInDataHome,
  lastPathOf,
  privateRepositoryOf,
} from "../../git/repository/private";
import { Repository } from "../../git/repository/repository";
import { removeAllExcludes } from "../agents/shared/local-excludes";
import { nameUpToFive, UserError, unlessUserError } from "../base/errors";
import { mayBeAlive } from "../base/processes";
import { PROJECT_CONFIG } from "../config/load";
import { isAbandoned } from "../query/activity";
import { WORKFLOW_PATH } from "../replay/workflow";
import { forkOfWorktree } from "../store/fork-worktree";
import { Journal } from "../store/journal";
import { sessionHome } from "../store/local";
import { unfinishedHistoryDir } from "../store/private-history";
import { projectFolder, unregisterProject } from "../store/projects";
import { hasRunner, readQueue } from "../store/queue-state";
import { sessionIds } from "../store/sessions";
import { spoolLength } from "../store/spool";
import { standbyOf } from "../store/standby";
import { type Host, strandedHistoryNotes } from "../store/workspace";
import { evictHistory, usersRepository } from "./evict";

/** Where a project's history is. A folder that has become a repository has it in both places. */
export interface HistoryPlaces {
  /** The user's own repository. */
  project: Repository | undefined;
  /** Repositories in the data directory, which go whole: a plain folder's, and a standby. */
  apart: Repository[];
}

export interface DeletedHistory {
  sessions: number;
  /** The git directories that held them. */
  gitDirs: string[];
  /** What stays, in words. */
  left: string[];
}

export function findHistoryPlaces({ cwd, env }: Host): HistoryPlaces {
  const here = discover(cwd, env);
  if (!here) return { project: undefined, apart: [] };
  if (!here.isPrivate && isInDataHome(here, env)) {
    const folder = lastPathOf({ ...here, gitDir: here.commonDir });
    throw new UserError("invalid_input", "This is a fork's worktree.", `Run the command in ${quotePath(folder)}.`);
  }
  const project = here.isPrivate ? undefined : new Repository(here, env);
  const found = project ? [standbyOf(project), privateRepositoryOf(projectFolder(here), env)] : [here];
  const apart = new Map(found.flatMap((location) => (location ? [[location.gitDir, location] as const] : [])));
  return { project, apart: Array.from(apart.values(), (location) => new Repository(location, env)) };
}

function adminFolders({ location: { commonDir } }: Repository): string[] {
  return listIfPresent(`${commonDir}/worktrees`).map((name) => `${commonDir}/worktrees/${name}`);
}

function linkedWorktrees(repository: Repository): Location[] {
  return adminFolders(repository).flatMap((admin) => {
    const pointer = readIfPresent(`${admin}/gitdir`)?.toString().trim();
    const found = pointer ? repositoryAt(dirname(resolve(admin, pointer))) : undefined;
    return found && found.gitDir === resolveLinks(admin) ? [found] : [];
  });
}

function requireNobodyAtWork(repository: Repository): void {
  if (spoolLength(repository) > 0 && lockHolder(repository)) {
    throw new UserError(
      "busy",
      "An agent's turn is waiting to be recorded. Nothing was changed.",
      "Close the agent, and see `mendcode status` for what holds the repository's lock.",
    );
  }
  for (const id of sessionIds(repository)) {
    // A damaged session must not keep the user from leaving.
    const isBusy = unlessUserError(() => {
      const journal = Journal.open(repository, id);
      return (journal?.state.running && !isAbandoned(journal)) || hasRunner(readQueue(repository, id));
    });
    if (!isBusy) continue;
    throw new UserError(
      "busy",
      `Session ${id} is at work, and would be recorded again. Nothing was changed.`,
      `Close its agent, or end its turn with \`mendcode turn end -s ${id}\`.`,
    );
  }
}

/** Commits made in a fork's worktree of a plain folder lie in the very repository that would be deleted. */
function requireNoBranches({ refs, location }: Repository): void {
  const own = [...refs.list("refs/").keys()].filter((name) => !name.startsWith("refs/mendcode/"));
  if (own.length === 0) return;
  throw new UserError(
    "conflict",
    `${quotePath(location.gitDir)} also holds commits of yours: ${nameUpToFive(own)}. Nothing was changed.`,
    "Push or clone what you want to keep, delete those refs with `git update-ref -d`, and run this again.",
  );
}

function requireNoDetachedCommits(repository: Repository): void {
  for (const location of linkedWorktrees(repository)) {
    const { commit } = new Repository(location, repository.env).refs.head();
    if (!commit || !commitsAmong(repository, [commit]).users) continue;
    throw new UserError(
      "conflict",
      `The worktree ${quotePath(location.root)} is at a commit of yours, which would be deleted. Nothing was changed.`,
      "Push or clone what you want to keep, run `git checkout --orphan none` there, and run this again.",
    );
  }
}

/** An agent may have read its hooks once, when it started. */
function openAgents(repository: Repository): number[] {
  const owners = sessionHome
    .keys(repository)
    .flatMap((id) => unlessUserError(() => sessionHome.read(repository, id))?.owner ?? []);
  return [...new Set(owners.filter(mayBeAlive).map(({ pid }) => pid))];
}

function whatStays({ cwd, env }: Host, { project, apart }: HistoryPlaces): string[] {
  const all = [...(project ? [project] : []), ...apart];
  const root = all[0]?.root ?? cwd;
  const forks = all.flatMap(linkedWorktrees).filter((location) => unlessUserError(() => forkOfWorktree(location)));
  const files = [PROJECT_CONFIG, WORKFLOW_PATH].filter((path) => lstatIfPresent(`${root}/${path}`));
  return [
    ...all
      .flatMap(openAgents)
      .map((pid) => `An open agent (process ${pid}). Close it, or it may record again among your own refs`),
    ...forks.map((fork) => `The worktree of a fork, with its files: ${quotePath(fork.root)}`),
    ...files.map((path) => `Your file ${path}`),
    "Sessions that were pushed or exported, and the agents' own logs",
    ...strandedHistoryNotes(root, env),
  ];
}

/** Refuses as the deletion would, so that nobody is asked to confirm in vain. */
export function previewDeletion(host: Host, places: HistoryPlaces): DeletedHistory {
  const { project, apart } = places;
  const all = [...(project ? [project] : []), ...apart];
  for (const repository of apart) {
    requireNoBranches(repository);
    requireNoDetachedCommits(repository);
  }
  for (const repository of all) requireNobodyAtWork(repository);
  if (project) {
    requireGitIdle(project);
    // Only git can tell which objects are the user's.
    runGit(project, ["version"]);
  }
  return {
    sessions: new Set(all.flatMap((repository) => sessionIds(repository))).size,
    gitDirs: all.map(({ historyDir }) => historyDir),
    left: whatStays(host, places),
  };
}

function deleteApart(repository: Repository): void {
  const { location, env } = repository;
  using locks = new DisposableStack();
  locks.use(lockPacks(repository));
  locks.use(new RepositoryLock(repository));
  // A fork's worktree becomes a plain folder, and does not point at a repository that is gone.
  for (const { root } of linkedWorktrees(repository)) removeIfPresent(`${root}/.git`);
  unregisterProject(location, env);
  repository.objects.rescan();
  // The locks lie in the folder. Another writer that takes one holds up the rename in just the same way.
  if (!platform.movesOpenFolders) locks.dispose();
  discardPrivateRepository(location, env);
}

function deleteInProject(repository: Repository): string[] {
  const { location, env, cacheDir } = repository;
  using _share = lockJob(repository, "share");
  using _import = lockJob(repository, "import");
  using _packs = lockPacks(repository);
  using _count = lockJob(repository, "count");
  using lock = new RepositoryLock(repository);
  const remove = (path: string) => platform.removeTree(path);
  if (repository.hasPrivateHistory) {
    remove(unfinishedHistoryDir(repository));
    repository.objects.rescan();
    platform.rename(repository.historyDir, unfinishedHistoryDir(repository));
  }
  const notes = evictHistory(usersRepository(repository), lock);
  removeAllExcludes(repository);
  unregisterProject(location, env);
  for (const gitDir of [...adminFolders(repository), location.commonDir]) {
    const ours = listIfPresent(gitDir).filter((name) => name.startsWith("mendcode-"));
    for (const name of ours) remove(`${gitDir}/${name}`);
  }
  // Last, since it holds the locks.
  remove(cacheDir);
  return notes;
}

/** Take the agents' hooks out first. Returns notes on what had to stay among the user's objects. */
export function deleteHistory({ env }: Host, { project, apart }: HistoryPlaces): string[] {
  // A standby goes first: on its own it would bring the history back.
  for (const repository of apart) deleteApart(repository);
  const dataHome = findDataHome(env);
  if (dataHome) emptyTrash(env);
  const notes = project ? deleteInProject(project) : [];
  if (dataHome) removeIfEmpty(`${dataHome}/mendcode`);
  return notes;
}
