/** Makes ordinary commits on the current branch from turns' own changes. No lock is held, since hooks may run long. */
import { lstatIfPresent } from "../../git/base/disk";
import { compareText, isWithin, lineage, onDisk, parentPath } from "../../git/base/paths";
import { runGit } from "../../git/base/system-git";
import { catchUpIndex } from "../../git/commit/catch-up-index";
import { pathsAsInput } from "../../git/commit/head-files";
import { makeCommits } from "../../git/commit/make-commits";
import { type FilePatch, patchesOf } from "../../git/diff/patch";
import { stoppedCommand } from "../../git/history/checkouts";
import { readCommit } from "../../git/objects/commit";
import type { Repository } from "../../git/repository/repository";
import { sameEntry } from "../../git/snapshot/view";
import { namePaths, UserError, userErrorOrThrow } from "../base/errors";
import { type PathStanding, Standings } from "../changes/committed";
import { liveTurns, type TurnRecord } from "../model/state";
import { repairAndOpen } from "../record/open-session";
import { findTurns, nameTurns } from "../store/find-turn";
import type { Journal } from "../store/journal";
import { requireShown } from "../store/shown";
import type { Workspace } from "../store/workspace";
import { draftMessage, withTrailers } from "./commit-message";
import { refusalOf } from "./inseparable";
import { Inseparable, type PlannedCommit, planCommits } from "./plan-commits";
import { storiesOf } from "./story";

export interface CommitOptions {
  session?: string;
  /** By default, all live turns. */
  range?: string;
  /** From the worktree's root. With none, all. */
  paths: readonly string[];
  message?: string;
  each?: boolean;
  trailer?: boolean;
  dryRun?: boolean;
  /** Open each message in git's editor. */
  edits?: boolean;
}

export interface MadeCommit {
  /** Null in a dry run. */
  commit: string | null;
  turns: number[];
  message: string;
  patches: FilePatch[];
}

export interface Committed {
  session: string;
  commits: MadeCommit[];
  notes: string[];
}

function requireReady(repository: Repository): void {
  const { isPrivate, gitDir } = repository.location;
  if (isPrivate) throw new UserError("unsupported", "This folder is no git repository.", "Run `git init` first.");
  const stopped = stoppedCommand(repository);
  if (stopped)
    throw new UserError("busy", `A ${stopped} is under way.`, `Finish it, or run \`git ${stopped} --abort\`.`);
  if (lstatIfPresent(`${gitDir}/index.lock`))
    throw new UserError(
      "busy",
      "Git is writing its index.",
      `Wait for it. If no git runs, remove ${gitDir}/index.lock.`,
    );
}

function chosenTurns(journal: Journal, live: TurnRecord[], range: string | undefined): TurnRecord[] {
  if (range === undefined) return live;
  const named = findTurns(journal, range);
  const undone = named.find((turn) => turn.undone);
  if (undone) {
    const hint = `\`mendcode apply ${undone.number}\` brings its changes back as a new turn.`;
    throw new UserError("invalid_input", `Turn ${undone.number} is undone.`, hint);
  }
  const numbers = new Set(named.map(({ number }) => number));
  return live.filter(({ number }) => numbers.has(number));
}

/** The paths that `git add` would not take: those in another repository, and new ones that are ignored. */
function outOfReach(repository: Repository, { head }: Standings, paths: readonly string[]): Set<string> {
  const isRepository = (folder: string) => lstatIfPresent(onDisk(repository.root, `${folder}/.git`)) !== undefined;
  const isNested = (path: string) =>
    head.isInSubmodule(path) || (!head.entry(path) && lineage(parentPath(path)).some(isRepository));
  const nested = new Set(paths.filter(isNested));
  const input = pathsAsInput(paths.filter((path) => !nested.has(path) && !head.entry(path)));
  const ignored = runGit(repository, ["check-ignore", "--stdin", "-z"], { input, accept: [1, 128] });
  return nested.union(new Set(ignored.split("\0").filter(Boolean)));
}

function nothingToCommit(turns: ReadonlySet<TurnRecord>, paths: Iterable<PathStanding>, notes: string[]): UserError {
  const own = [...paths].flatMap(({ changes }) => changes).filter(({ turn }) => turns.has(turn));
  const named = nameTurns(Array.from(turns, ({ number }) => number));
  const why = own.some(({ standing }) => standing === "committed")
    ? `The changes of ${named} are committed already.`
    : `The files hold no change of ${named} that HEAD lacks.`;
  const message = `There is nothing to commit. ${turns.size > 0 ? why : "This session has no live turn."}`;
  return new UserError("not_found", message, notes[0] ?? "`git status` shows what else has changed.");
}

function noteOnRest(plan: readonly PlannedCommit[], paths: ReadonlyMap<string, PathStanding>): string[] {
  const committed = new Map(plan.flatMap(({ changes }) => changes.map(({ path, to }) => [path, to])));
  const differing = [...committed].flatMap(([path, to]) => (sameEntry(to, paths.get(path)?.onDisk) ? [] : path));
  return differing.length > 0 ? [`Other changes to ${namePaths(differing)} stay uncommitted.`] : [];
}

/** The blobs that a file went through on its way from HEAD, for as long as only the committed turns changed it. */
function statesPassed({ head, changes }: PathStanding, turns: ReadonlySet<TurnRecord>): (string | undefined)[] {
  const states = [head?.id];
  for (const { turn, from, to } of changes) if (turns.has(turn) && from?.id === states.at(-1)) states.push(to?.id);
  return states;
}

/** The commits stand by now, so a failure here is only a note. */
function updateIndex(repository: Repository, { head, paths }: Standings, plan: PlannedCommit[], tip: string): string[] {
  const turns = new Set(plan.flatMap((commit) => commit.turns));
  const passed = new Set(paths.values().flatMap((standing) => statesPassed(standing, turns)));
  try {
    catchUpIndex(repository, { base: head.commit, tip }, passed);
    return [];
  } catch (error) {
    return [`The index still has the files from before, so run \`git reset\`. ${userErrorOrThrow(error).message}`];
  }
}

function planFor(
  journal: Journal,
  options: CommitOptions,
): { standings: Standings; plan: PlannedCommit[]; notes: string[] } {
  const { repository } = journal;
  const live = [...liveTurns(journal)].reverse();
  const turns = chosenTurns(journal, live, options.range);
  const chosen = new Set(turns);
  const standings = new Standings(repository, live, { runsFilters: true });
  const isChosen = (path: string) => options.paths.length === 0 || options.paths.some((it) => isWithin(path, it));
  const paths = new Map([...standings.paths].filter(([path]) => isChosen(path)).sort(([a], [b]) => compareText(a, b)));

  const isPending = ({ changes }: PathStanding) =>
    changes.some(({ standing, turn }) => standing === "pending" && chosen.has(turn));
  const pending = [...paths].flatMap(([path, standing]) => (isPending(standing) ? path : []));
  const unreachable = outOfReach(repository, standings, pending);
  for (const path of unreachable) paths.delete(path);
  const doubted = new Set(turns.flatMap((turn) => standings.doubted.get(turn) ?? []).filter(isChosen));
  const unsure = [...doubted].filter((path) => !standings.isClean(path));
  const notes = [
    unreachable.size > 0 && `Left out, as ignored or in another repository: ${namePaths([...unreachable])}.`,
    unsure.length > 0 && `Left out, as it is not known who made them: changes to ${namePaths(unsure)}.`,
  ].filter((note) => note !== false);
  try {
    const plan = planCommits(standings.versions, paths, options.each ? turns.map((turn) => [turn]) : [turns]);
    if (plan.length === 0) throw nothingToCommit(chosen, paths.values(), notes);
    return { standings, plan, notes: [...notes, ...noteOnRest(plan, paths)] };
  } catch (error) {
    throw error instanceof Inseparable ? refusalOf(journal, error, turns) : error;
  }
}

export async function commitTurns(workspace: Workspace, options: CommitOptions): Promise<Committed> {
  const { repository } = workspace;
  const journal = repairAndOpen(workspace, options.session);
  requireReady(repository);
  requireShown(repository, journal.state);
  const { standings, plan, notes } = planFor(journal, options);
  const { versions, head } = standings;
  const commits = plan.map(({ turns, changes }): MadeCommit => {
    const stories = turns.flatMap((turn) => storiesOf(journal, turn));
    const message = options.message ?? draftMessage(stories);
    return {
      commit: null,
      turns: turns.map(({ number }) => number),
      message: options.trailer ? withTrailers(message, stories) : message,
      patches: [...patchesOf(changes, ({ id }) => versions.read(id))],
    };
  });
  if (options.dryRun) return { session: journal.id, commits, notes };

  const requests = plan.map(({ changes }, at) => ({
    message: commits[at]?.message ?? "",
    files: new Map(changes.map(({ path, to }) => [path, head.store(path, to)])),
  }));
  repository.projectObjects.flush();
  const ids = await makeCommits(repository, head.commit, requests, options.edits === true);
  notes.push(...updateIndex(repository, standings, plan, ids.at(-1) ?? ""));
  const made = commits.map((commit, at) => {
    const id = ids[at] ?? "";
    return { ...commit, commit: id, message: readCommit(repository.objects, id).message };
  });
  return { session: journal.id, commits: made, notes };
}
