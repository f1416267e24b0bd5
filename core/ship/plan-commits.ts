/** Works out what each commit holds: HEAD, with just the chosen turns' own changes. Nothing here writes. */
import { lstatIfPresent } from "../../git/base/disk";
import { compareText, isWithin, lineage, onDisk, parentPath } from "../../git/base/paths";
import { runGit } from "../../git/base/system-git";
import { pathsAsInput } from "../../git/commit/head-files";
import type { Repository } from "../../git/repository/repository";
import type { Change } from "../../git/snapshot/compare";
import { sameEntry } from "../../git/snapshot/view";
import { namePaths, UserError } from "../base/errors";
import { Inseparable } from "../changes/against-head";
import { namesIn, Standings } from "../changes/committed";
import type { FileAgainstHead, NamedVersion } from "../changes/file-against-head";
import { liveTurns } from "../model/state";
import { findTurns, nameTurns } from "../store/find-turn";
import type { Journal } from "../store/journal";
import { refusalOf } from "./inseparable";

export interface Choice {
  /** By default, all live turns. */
  range?: string;
  /** From the worktree's root. With none, all. */
  paths: readonly string[];
  /** A commit for each turn. */
  each?: boolean;
}

export interface PlannedCommit {
  /** Oldest first. */
  turns: number[];
  /** From the commit before. */
  changes: Change[];
}

export interface CommitPlan {
  standings: Standings;
  commits: PlannedCommit[];
  /** The files that the commits change. */
  files: FileAgainstHead[];
  notes: string[];
}

function chosenTurns(journal: Journal, range: string): number[] {
  const named = findTurns(journal, range);
  const undone = named.find((turn) => turn.undone);
  if (!undone) return named.map(({ number }) => number);
  const hint = `\`mendcode apply ${undone.number}\` brings its changes back as a new turn.`;
  throw new UserError("invalid_input", `Turn ${undone.number} is undone.`, hint);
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

function changesBetween(before: NamedVersion, after: NamedVersion): Change[] {
  const changes =
    before.path === after.path
      ? [{ path: after.path, from: before.version, to: after.version }]
      : [
          { path: before.path, from: before.version },
          { path: after.path, to: after.version },
        ];
  return changes.filter(({ from, to }) => !sameEntry(from, to));
}

function planGroup(
  journal: Journal,
  standings: Standings,
  files: readonly FileAgainstHead[],
  group: readonly number[],
): PlannedCommit {
  const chosen = new Set(group);
  const turns = new Set<number>();
  const changes = files.flatMap((file) => {
    const before = file.planned;
    try {
      for (const turn of file.take(chosen, standings)) turns.add(turn);
    } catch (error) {
      throw error instanceof Inseparable ? refusalOf(journal, file, error, group) : error;
    }
    return changesBetween(before, file.planned);
  });
  return { turns: [...turns].sort((a, b) => a - b), changes: changes.sort((a, b) => compareText(a.path, b.path)) };
}

function nothingToCommit(turns: readonly number[], { committed }: Standings, notes: readonly string[]): UserError {
  const why = turns.some((turn) => committed.has(turn))
    ? `The changes of ${nameTurns(turns)} are committed already.`
    : `The files hold no change of ${nameTurns(turns)} that HEAD lacks.`;
  const message = `There is nothing to commit. ${turns.length > 0 ? why : "This session has no live turn."}`;
  return new UserError("not_found", message, notes[0] ?? "`git status` shows what else has changed.");
}

export function planCommits(journal: Journal, { range, paths, each }: Choice): CommitPlan {
  const { repository } = journal;
  const live = [...liveTurns(journal)].reverse();
  const turns = range === undefined ? live.map(({ number }) => number) : chosenTurns(journal, range);
  const standings = new Standings(repository, live, { runsFilters: true });
  const isChosen = (path: string) => paths.length === 0 || paths.some((it) => isWithin(path, it));
  const chosen = new Set(turns);
  // They are judged once more, now that it is known which turns are open.
  const pending = standings.files.filter(
    (file) => namesIn(file.steps).some(isChosen) && file.judge(standings).pending.some((turn) => chosen.has(turn)),
  );
  const unreachable = outOfReach(
    repository,
    standings,
    pending.map(({ onDisk }) => onDisk.path),
  );
  const files = pending.filter(({ onDisk }) => !unreachable.has(onDisk.path));
  const doubted = new Set(turns.flatMap((turn) => standings.doubted.get(turn) ?? []).filter(isChosen));
  const unsure = [...doubted].filter((path) => !standings.isClean(path));

  const byTurn = Map.groupBy(
    files.flatMap((file) => file.steps.map(({ turn }) => ({ turn, file }))),
    ({ turn }) => turn,
  );
  const filesOf = (turn: number) => [...new Set(byTurn.get(turn)?.map(({ file }) => file))];
  const planned = each
    ? turns.map((turn) => planGroup(journal, standings, filesOf(turn), [turn]))
    : [planGroup(journal, standings, files, turns)];
  const commits = planned.filter(({ changes }) => changes.length > 0);
  const rewritten = files.filter((file) => file.countRewritten() > 0).map(({ planned }) => planned.path);
  const notes = [
    unreachable.size > 0 && `Left out, as ignored or in another repository: ${namePaths([...unreachable])}.`,
    unsure.length > 0 && `Left out, as it is not known who made them: changes to ${namePaths(unsure)}.`,
    rewritten.length > 0 &&
      `Lines of ${namePaths(rewritten)} that you have rewritten since go in as the turn wrote them. \`git diff\` shows your version.`,
  ].filter((note) => note !== false);
  if (commits.length === 0) throw nothingToCommit(turns, standings, notes);
  return {
    standings,
    commits,
    files: files.filter((file) => changesBetween(file.head, file.planned).length > 0),
    notes,
  };
}
