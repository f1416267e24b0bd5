/**
 * Which changes to protected files a restore makes. Nothing here reads or writes.
 *
 *   the restore would   it does so
 *   make a file         if nothing is in the way
 *   overwrite one       only with `--ignored`, since a running program may have written it
 *   remove one          only in `redo --ignored`
 */
import { lineage, parentPath } from "../../git/base/paths";
import { databaseOf, filesOfDatabase, type ProtectedEntry } from "../../git/protect/changes";
import type { Change } from "../../git/snapshot/compare";
import { type SnapshotEntry, sameEntry } from "../../git/snapshot/view";
import { isOthers, type MarkedProtectedChange, unlessFolder, type WhyLeft } from "../changes/protected";

export interface ProtectedOptions {
  /** What `--ignored` says. */
  overwrites: boolean;
  isRedo?: boolean;
  keepUnknown?: boolean;
}

export interface Surroundings {
  /** What is at a path once the restore's other changes are made. */
  entryAt(path: string): ProtectedEntry | undefined;
  /** Whether those other changes write this path. */
  isRestored(path: string): boolean;
  hasCopy(id: string): boolean;
}

export interface ProtectedPlan {
  changes: Change[];
  /** Paths among `changes` that may be someone else's work. */
  unknown: string[];
  /** Paths among `changes` that are not as the turn left them, and cannot be merged. */
  conflicts: string[];
  /** With `isUntouched`, the file is still just as the turn left it. */
  left: { path: string; why: WhyLeft; isUntouched?: boolean }[];
}

/** One file, or those of a database: an entry for each of its paths. */
type State = (ProtectedEntry | undefined)[];

interface Move {
  from: State;
  to: State;
  isUnknown: boolean;
}

function sameState(a: State, b: State): boolean {
  return a.every((entry, at) => sameEntry(entry, b[at]) && (!entry?.gap || entry.size === b[at]?.size));
}

function bare(entry: ProtectedEntry | undefined): SnapshotEntry | undefined {
  return entry && { type: entry.type, id: entry.id, mode: entry.mode };
}

function movesOf(paths: readonly string[], steps: readonly MarkedProtectedChange[][]): Move[] {
  return steps.flatMap((changes): Move[] => {
    const marks = changes.filter(({ isSame }) => !isSame).map(({ mark }) => mark);
    if (marks.every(isOthers)) return [];
    const side = (name: "from" | "to") =>
      paths.map((path) => unlessFolder(changes.find((it) => it.path === path)?.[name]));
    const move = { from: side("from"), to: side("to"), isUnknown: marks.includes("unknown") };
    return [...move.from, ...move.to].some(Boolean) ? [move] : [];
  });
}

/** The moves that are still to be made from `now`, with those that follow straight on joined. */
function remaining(moves: readonly Move[], now: State): Move[] {
  const reached = moves.findLastIndex(({ to }) => sameState(to, now));
  const runs: Move[] = [];
  for (const move of moves.slice(reached + 1)) {
    const last = runs.at(-1);
    if (last && sameState(last.to, move.from))
      runs[runs.length - 1] = { from: last.from, to: move.to, isUnknown: last.isUnknown || move.isUnknown };
    else runs.push(move);
  }
  return runs;
}

class ProtectedPlanner {
  readonly plan: ProtectedPlan = { changes: [], unknown: [], conflicts: [], left: [] };

  constructor(
    private readonly world: Surroundings,
    private readonly options: ProtectedOptions,
  ) {}

  /** `steps` holds the changes to one file or database. */
  playFile(main: string, steps: readonly MarkedProtectedChange[][]): void {
    const { world } = this;
    const listed = new Set(steps.flat().map(({ path }) => path));
    const paths = filesOfDatabase(main).filter((path) => listed.has(path) || (path !== main && world.entryAt(path)));
    const [name = main] = paths;
    const isDatabase = paths.length > 1 || name !== main;
    // A database that snapshots hold is not right without its journal.
    const overwrites = this.options.overwrites || (name !== main && world.isRestored(main));
    let now = paths.map((path) => world.entryAt(path));
    for (const move of remaining(movesOf(paths, steps), now)) {
      const isUntouched = sameState(move.from, now);
      // A file that has grown too large to save has to be moved aside by hand.
      const expectsNothing = !move.from[0] || (move.from[0].gap !== undefined && !now[0]);
      const isFree = name === main && expectsNothing && this.isFree(paths, now, move.to);
      const why = this.whyLeft(name, move, now, { isFree, overwrites, isJournal: name !== main });
      if (why) {
        // What the turn left has gone since, so nothing of it stays.
        if (now.some(Boolean) || !move.from.some(Boolean)) this.plan.left.push({ path: name, why, isUntouched });
        return;
      }
      if (move.isUnknown && !isFree) this.plan.unknown.push(name);
      if (isDatabase && !isUntouched && !isFree) this.plan.conflicts.push(name);
      for (const [at, path] of paths.entries())
        this.write(path, isDatabase || isFree ? now[at] : move.from[at], move.to[at]);
      now = move.to;
    }
  }

  /** A folder comes back with its permissions. What has no copy inside it is named by the folder. */
  playFolder(path: string, changes: readonly MarkedProtectedChange[]): void {
    const own = changes.filter(({ mark, isSame }) => !isSame && !isOthers(mark));
    const asFolder = (entry: ProtectedEntry | undefined) => (entry?.type === "folder" ? entry : undefined);
    const from = asFolder(own[0]?.from);
    const to = asFolder(own.at(-1)?.to);
    const now = this.world.entryAt(path);
    const leave = (why: WhyLeft) => this.plan.left.push({ path, why });
    if (to?.gap === "rebuildable" || to?.gap === "repository") {
      if (!now) leave(to.gap);
    } else if (to) {
      if (!from && !now && this.isFree([path], [], [])) this.write(path, undefined, to);
      if (to.gap || from?.gap === "over_limit") leave(to.gap ?? "over_limit");
    } else if (from && asFolder(now)) {
      if (!this.options.isRedo) leave(from.gap === "rebuildable" ? from.gap : "added");
      else if (this.options.overwrites && !from.gap) this.write(path, from, undefined);
    }
  }

  private whyLeft(
    path: string,
    { from, to, isUnknown }: Move,
    now: State,
    { isFree, overwrites, isJournal }: { isFree: boolean; overwrites: boolean; isJournal: boolean },
  ): WhyLeft | undefined {
    const removes = !to[0] && !isJournal;
    if (removes && !this.options.isRedo) return "added";
    const gap = to.find((entry) => entry?.gap)?.gap;
    if (gap) return gap;
    if (to.some((entry) => entry && !this.world.hasCopy(entry.id))) return "expired";
    if (now.some((entry) => entry?.gap || entry?.type === "folder") || this.isBelowAFile(path)) return "blocked";
    if (isUnknown && this.options.keepUnknown) return "unknown";
    if (isFree || overwrites) return undefined;
    if (removes) return "deleted";
    return from[0] || isJournal ? "changed" : "occupied";
  }

  /** Nothing is at these paths but what is to be there, and no file is where a folder has to be. */
  private isFree(paths: readonly string[], now: State, to: State): boolean {
    return now.every((entry, at) => !entry || sameEntry(entry, to[at])) && !this.isBelowAFile(paths[0] ?? "");
  }

  private isBelowAFile(path: string): boolean {
    return lineage(parentPath(path)).some((folder) => unlessFolder(this.world.entryAt(folder)));
  }

  private write(path: string, from: ProtectedEntry | undefined, to: ProtectedEntry | undefined): void {
    if (!sameEntry(from, to)) this.plan.changes.push({ path, from: bare(from), to: bare(to), isProtected: true });
  }
}

/** `steps` are in the order in which they are to be played, each change from what is expected to what is wanted. */
export function planProtected(
  steps: readonly MarkedProtectedChange[][],
  world: Surroundings,
  options: ProtectedOptions,
): ProtectedPlan {
  const planner = new ProtectedPlanner(world, options);
  const hasFolder = ({ from, to }: MarkedProtectedChange) => from?.type === "folder" || to?.type === "folder";
  for (const [path, changes] of Map.groupBy(steps.flat().filter(hasFolder), ({ path }) => path))
    planner.playFolder(path, changes);
  const parts = steps.flatMap((changes) => [...Map.groupBy(changes, ({ path }) => databaseOf(path))]);
  for (const [main, ofFile] of Map.groupBy(parts, ([main]) => main))
    planner.playFile(
      main,
      ofFile.map(([, changes]) => changes),
    );
  const { plan } = planner;
  // A new folder stands for all that is in it.
  const added = new Set(plan.left.filter(({ why }) => why === "added").map(({ path }) => path));
  plan.left = plan.left.filter(({ path }) => !lineage(parentPath(path)).some((folder) => added.has(folder)));
  return plan;
}
