import { isWithin } from "../../git/base/paths";
import { type FilePatch, patchesOf } from "../../git/diff/patch";
import { readFrom } from "../../git/diff/renames";
import type { Comparison } from "../../git/diff/text";
import type { Change } from "../../git/snapshot/compare";
import type { WorktreeGlimpse } from "../../git/snapshot/glimpse";
import { SnapshotView } from "../../git/snapshot/view";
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
import { lastCommitOf, liveTurns, type TurnRecord } from "../model/state";
import { allTurns, findTurn, findTurns, isRange } from "../store/find-turn";
import type { Journal } from "../store/journal";

export interface DiffJson {
  session: string;
  /** One turn, those of a range, or the two that were compared. */
  turns: number[];
  /** True or absent. The diff ends at the files as they are now. */
  worktree?: true;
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
}

/** What is to be shown, before any path is left out. */
interface Compared {
  turns: TurnRecord[];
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

function betweenTurns(journal: Journal, first: string | undefined, second: string): Compared {
  const from = findTurn(journal, first);
  const to = findTurn(journal, second);
  requireSnapshot(from);
  requireSnapshot(to);
  return {
    turns: [from, to],
    lists: [changesBetween(journal.repository.objects, lastCommitOf(from), lastCommitOf(to))],
    protectedChanges: protectedBetween(journal, from, to),
  };
}

function duringTurns(journal: Journal, name: string | undefined): Compared {
  const turns = findTurns(journal, name);
  const lists = turns.flatMap((turn) => changesBySpan(journal.repository.objects, turn));
  const protectedChanges = protectedChangesJson(journal.repository, turns);
  if (turns.length === 1) return { turns, lists, protectedChanges };
  const { changes, interrupted } = netChanges(lists.flat());
  return { turns, lists: [changes], protectedChanges, interrupted };
}

/** From after a turn, or from before a range. A range that names its end covers only the files that it changed. */
function untilNow(journal: Journal, name: string | undefined, now: WorktreeGlimpse): Compared {
  const { objects } = journal.repository;
  const since = (holder: string) => capturedChanges(SnapshotView.of(objects, holder), now.view);
  if (name === undefined && journal.state.last === 0) {
    // The first turn is still running, or every turn is undone.
    const start = journal.state.running ?? allTurns(journal).findLast(({ previous }) => previous === 0)?.spans[0];
    if (start?.hasSnapshot) return { turns: [], lists: [since(start.base)] };
  }
  const turns = findTurns(journal, name);
  const [first] = turns;
  requireSnapshot(first);
  if (!isRange(journal, name))
    return { turns, lists: [since(name === undefined ? appliedSnapshot(objects, first) : lastCommitOf(first))] };
  const changes = since(first.spans[0].base);
  if (name.endsWith("..")) return { turns, lists: [changes] };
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

function compare(journal: Journal, { first, second, worktree }: DiffOptions): Compared {
  if (worktree) return untilNow(journal, first, worktree);
  return second === undefined ? duringTurns(journal, first) : betweenTurns(journal, first, second);
}

export function queryDiff(journal: Journal, options: DiffOptions): TurnDiff {
  const { worktree, paths = [], ignoreSpace, withPatch } = options;
  const { turns, lists, protectedChanges = [], interrupted = [] } = compare(journal, options);
  const isWanted = pathFilter(paths);
  const read = readFrom(worktree?.objects ?? journal.repository.objects);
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
    turns: turns.map(({ number }) => number),
    worktree: worktree && true,
    changes: changesJson(patches),
    protected: wantedProtected.length > 0 ? wantedProtected : undefined,
    patch: withPatch ? patchText(patches) : undefined,
  };
  const unrecorded = worktree ? [] : turns.filter(({ spans }) => !spans[0].hasSnapshot).map(({ number }) => number);
  return { json, patches, unrecorded, interrupted: interrupted.filter(isWanted) };
}
