import { isWithin } from "../../git/base/paths";
import { type FilePatch, patchesOf } from "../../git/diff/patch";
import { readFrom } from "../../git/diff/renames";
import type { Comparison } from "../../git/diff/text";
import type { Change } from "../../git/snapshot/compare";
import type { WorktreeGlimpse } from "../../git/snapshot/glimpse";
import { SnapshotView } from "../../git/snapshot/view";
import { UserError } from "../base/errors";
import {
  capturedChanges,
  changedPaths,
  changesBetween,
  changesBySpan,
  netChanges,
  requireSnapshot,
} from "../changes/diff";
import type { ChangeJson } from "../changes/json";
import { changesJson } from "../changes/json";
import { patchText } from "../changes/patch-text";
import { type ProtectedChangeJson, protectedChangesJson } from "../changes/protected";
import { appliedSnapshot } from "../changes/steps";
import { lastCommitOf, liveTurns, type RunningTurn, type TurnRecord } from "../model/state";
import { allTurns, findTurn, isRange } from "../store/find-turn";
import type { Journal } from "../store/journal";
import { latestStep } from "../store/steps";
import { readTranscript } from "../store/turn-commit";
import { selectTurns } from "./select-turns";

export interface DiffJson {
  session: string;
  /** One turn, those of a range, or the two that were compared. */
  turns: number[];
  /** True or absent. The diff ends at the files as they are now. */
  worktree?: true;
  /** True or absent. The last of the turns has not ended, and these are its changes so far. */
  running?: true;
  changes: ChangeJson[];
  /** Absent if no protected file changed. */
  protected?: ProtectedChangeJson[];
  patch?: string;
}

export interface DiffOptions extends Comparison {
  /** A turn or a range. Default: the newest live turn. */
  first?: string;
  /** With this, the diff is from the files after `first` to the files after `second`. */
  second?: string;
  /** With this, the diff ends at the files as they are now. */
  worktree?: WorktreeGlimpse;
  /** Without `first`, the running turn if there is one. See `selectTurns`. */
  prefersRunning?: boolean;
  /** With this, a running turn's changes reach to the files as they are now, and not only to its latest step. */
  now?: WorktreeGlimpse;
  /** Only these files, folders or patterns, relative to the worktree's root. */
  paths?: readonly string[];
  /** Fill in `patch`, the text of the diff. */
  withPatch?: boolean;
}

export interface TurnDiff {
  json: DiffJson;
  patches: FilePatch[];
  /** The turns whose files were not recorded, so that what they changed is missing. */
  unrecorded: number[];
  /** The files of a range whose diff also holds what was done to them between its turns. */
  interrupted: string[];
  /** Files that changed after the last snapshot of a turn that was cut off. The diff lacks them. */
  afterCutOff: string[];
}

/** What is to be shown, before any path is left out. */
interface Compared {
  turns: TurnRecord[];
  /** It follows `turns`. */
  running?: RunningTurn;
  /** Each list becomes patches of its own. */
  lists: Change[][];
  protectedChanges?: ProtectedChangeJson[];
  interrupted?: string[];
}

/** What the turns that lead from the older of the two to the newer did. */
function protectedBetween(journal: Journal, a: TurnRecord, b: TurnRecord): ProtectedChangeJson[] | undefined {
  const turns: TurnRecord[] = [];
  for (const turn of liveTurns(journal, Math.max(a.number, b.number))) {
    if (turn.number <= Math.min(a.number, b.number)) break;
    turns.push(turn);
  }
  return protectedChangesJson(journal.repository, turns.reverse());
}

function requireStart({ number, hasSnapshot, base }: RunningTurn): string {
  if (hasSnapshot) return base;
  throw new UserError("invalid_input", `Turn ${number} has no snapshot to compare.`, "Name turns that have one.");
}

/** The files as far as a running turn has come. */
function viewSoFar({ repository: { objects } }: Journal, running: RunningTurn, now?: WorktreeGlimpse): SnapshotView {
  const base = requireStart(running);
  return now?.view ?? SnapshotView.of(objects, latestStep(objects, running) ?? base);
}

function untilRunning(journal: Journal, from: TurnRecord, running: RunningTurn, now?: WorktreeGlimpse): Compared {
  const { repository, state } = journal;
  requireSnapshot(from);
  const before = SnapshotView.of(repository.objects, lastCommitOf(from));
  const later = [...liveTurns(journal, state.last)].filter(({ number }) => number > from.number).reverse();
  return {
    turns: [from],
    running,
    lists: [capturedChanges(before, viewSoFar(journal, running, now))],
    protectedChanges: protectedChangesJson(repository, [...later, running]),
  };
}

function betweenTurns(journal: Journal, first: string | undefined, second: string, now?: WorktreeGlimpse): Compared {
  const from = findTurn(journal, first);
  const { running } = selectTurns(journal, second);
  if (running) return untilRunning(journal, from, running, now);
  const to = findTurn(journal, second);
  requireSnapshot(from);
  requireSnapshot(to);
  return {
    turns: [from, to],
    lists: [changesBetween(journal.repository.objects, lastCommitOf(from), lastCommitOf(to))],
    protectedChanges: protectedBetween(journal, from, to),
  };
}

function duringTurns(journal: Journal, { first, prefersRunning, now }: DiffOptions): Compared {
  const { objects } = journal.repository;
  const { ended: turns, running } = selectTurns(journal, first, prefersRunning);
  // A turn that has gone back to work has the changes with which it ended, too.
  const resumed = running?.continues ? journal.turn(running.number) : undefined;
  const lists = [...turns, ...(resumed ? [resumed] : [])].flatMap((turn) => changesBySpan(objects, turn));
  if (running?.hasSnapshot)
    lists.push(capturedChanges(SnapshotView.of(objects, running.base), viewSoFar(journal, running, now)));
  const all = running ? [...turns, running] : turns;
  const protectedChanges = protectedChangesJson(journal.repository, all);
  if (all.length === 1) return { turns, running, lists, protectedChanges };
  const { changes, interrupted } = netChanges(lists.flat());
  return { turns, running, lists: [changes], protectedChanges, interrupted };
}

/**
 * From after a turn, or from before a range or a running turn. A range that names an ended turn as its end covers only
 * the files that it changed.
 */
function untilNow(journal: Journal, name: string | undefined, now: WorktreeGlimpse): Compared {
  const { objects } = journal.repository;
  const since = (holder: string) => capturedChanges(SnapshotView.of(objects, holder), now.view);
  if (name === undefined && journal.state.last === 0) {
    // The first turn is still running, or every turn is undone.
    const start = journal.state.running ?? allTurns(journal).findLast(({ previous }) => previous === 0)?.spans[0];
    if (start?.hasSnapshot) return { turns: [], lists: [since(start.base)] };
  }
  const { ended: turns, running } = selectTurns(journal, name);
  const [first] = turns;
  if (!first) return { turns, running, lists: running ? [since(requireStart(running))] : [] };
  requireSnapshot(first);
  if (!isRange(journal, name))
    return { turns, lists: [since(name === undefined ? appliedSnapshot(objects, first) : lastCommitOf(first))] };
  const changes = since(first.spans[0].base);
  if (running || name.endsWith("..")) return { turns, running, lists: [changes] };
  const touched = new Set(turns.flatMap((turn) => changedPaths(objects, turn)));
  return { turns, lists: [changes.filter(({ path }) => touched.has(path))] };
}

/** As in git, a name stands for a file or a folder, and a `*` in it also matches slashes. */
function pathFilter(names: readonly string[]): (path: string) => boolean {
  const flat = (path: string) => path.replaceAll("/", "\x01");
  const patterns = names.filter((name) => /[*?]/.test(name)).map((name) => new Bun.Glob(flat(name)));
  return (path) =>
    names.length === 0 ||
    names.some((name) => isWithin(path, name)) ||
    patterns.some((pattern) => pattern.match(flat(path)));
}

function compare(journal: Journal, options: DiffOptions): Compared {
  const { first, second, worktree, now } = options;
  if (worktree) return untilNow(journal, first, worktree);
  return second === undefined ? duringTurns(journal, options) : betweenTurns(journal, first, second, now);
}

function changedAfterCutOff({ repository: { objects } }: Journal, turn: TurnRecord): string[] {
  if (turn.outcome === "completed") return [];
  const shown = new Set(changedPaths(objects, turn));
  const doubted = readTranscript(objects, turn).paths.filter(({ owner }) => owner === "unknown");
  return doubted.map(({ path }) => path).filter((path) => !shown.has(path));
}

export function queryDiff(journal: Journal, options: DiffOptions): TurnDiff {
  const { worktree, now, paths = [], ignoreSpace, withPatch } = options;
  const { turns, running, lists, protectedChanges = [], interrupted = [] } = compare(journal, options);
  const isWanted = pathFilter(paths);
  const read = readFrom((worktree ?? now)?.objects ?? journal.repository.objects);
  const patches = lists.flatMap((changes) => [
    ...patchesOf(
      changes.filter(({ path }) => isWanted(path)),
      read,
      { ignoreSpace },
    ),
  ]);
  const wantedProtected = protectedChanges.filter(({ path }) => isWanted(path));
  const json: DiffJson = {
    session: journal.id,
    turns: [...turns, ...(running ? [running] : [])].map(({ number }) => number),
    worktree: worktree && true,
    running: running && true,
    changes: changesJson(patches),
    protected: wantedProtected.length > 0 ? wantedProtected : undefined,
    patch: withPatch ? patchText(patches) : undefined,
  };
  const unrecorded = worktree ? [] : turns.filter(({ spans }) => !spans[0].hasSnapshot).map(({ number }) => number);
  if (running && !running.hasSnapshot) unrecorded.push(running.number);
  const isComparison = worktree !== undefined || options.second !== undefined;
  const afterCutOff = isComparison ? [] : turns.flatMap((turn) => changedAfterCutOff(journal, turn)).filter(isWanted);
  return { json, patches, unrecorded, interrupted: interrupted.filter(isWanted), afterCutOff };
}
