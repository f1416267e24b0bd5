/** What a command should do to the files, from who really wrote each line. Pure, and uses none of the product's code. */
import { type CellChange, cellsOf, type Files, pathOf, pathsOf, sameFile, showFile, Violation } from "./files";

export interface Change extends CellChange {
  /** The command is meant to make this change. Otherwise it may make it, by a mistake that nothing could prevent. */
  isDue: boolean;
  /** A recorder could know whose it is. */
  isSure: boolean;
  /** A merge brings it, and so must not pass over a line that collides. */
  isBrought?: boolean;
  /** As in `Write`. */
  laysBare?: boolean;
  isOverwrittenUnseen?: boolean;
}

/** One turn played forward or back, or all that a merge brings. */
export interface Leg {
  changes: readonly Change[];
  /** The files as the leg expects to find them. */
  expects?: Files;
}

export interface Prediction {
  files: Files;
  changes: Change[];
  /** Every mark that some change puts in place, if only on the way. */
  passing: Set<string | undefined>;
  /** Paths where two writers changed one line. */
  collisions: Set<string>;
  /** Paths with a change whose writer cannot be known. */
  doubts: Set<string>;
  /** Paths that have changed since, so that the command needs to be told to merge. */
  changedSince: Set<string>;
  /** Changes that had nothing to do, since the line was already as they would leave it. */
  idle: Change[];
}

export function backwards(changes: readonly Change[]): Change[] {
  return changes.map((change) => ({ ...change, from: change.to, to: change.from })).reverse();
}

/** Joins A→B and B→C in one cell into A→C, and drops A→A. Doubtful changes stay apart. */
function netted(changes: readonly Change[]): Change[] {
  const net: Change[] = [];
  for (const change of changes) {
    const last = net.findLast(({ cell }) => cell === change.cell);
    if (last?.isSure && change.isSure && last.to === change.from) last.to = change.to;
    else net.push({ ...change });
  }
  return net.filter(({ from, to }) => from !== to);
}

export function predict(before: Files, legs: readonly Leg[]): Prediction {
  const files = new Map(before);
  const prediction: Prediction = {
    files,
    changes: [],
    passing: new Set(legs.flatMap(({ changes }) => changes.map(({ to }) => to))),
    collisions: new Set(),
    doubts: new Set(),
    changedSince: new Set(),
    idle: [],
  };
  for (const { changes, expects } of legs) {
    const net = netted(changes);
    const paths = new Set(net.map(({ cell }) => pathOf(cell)));
    for (const path of paths) if (expects && !sameFile(files, expects, path)) prediction.changedSince.add(path);
    for (const change of net) {
      const { cell, from, to } = change;
      prediction.changes.push(change);
      if (!change.isSure) prediction.doubts.add(pathOf(cell));
      if (!change.isDue) continue;
      if (files.get(cell) === to) prediction.idle.push(change);
      else if (files.get(cell) !== from) prediction.collisions.add(pathOf(cell));
      else if (to === undefined) files.delete(cell);
      else files.set(cell, to);
    }
    const isTorn = (path: string) => new Set(cellsOf(path).map((cell) => files.has(cell))).size > 1;
    for (const path of paths) if (isTorn(path)) prediction.collisions.add(path);
  }
  // Both sides of a switch have a line that the user has taken out. Their edit may stay.
  for (const { cell, from } of prediction.idle) if (files.get(cell) === from) prediction.doubts.add(pathOf(cell));
  return prediction;
}

export interface Outcome {
  before: Files;
  after: Files;
  /** The command said that it left nothing out. */
  complete: boolean;
  /** Paths that the command was told to overwrite. */
  forced?: ReadonlySet<string>;
}

/** Where there is no one right content, these still hold: nothing else goes, nothing else comes, and no false claim. */
function checkLines(path: string, { changes, passing }: Prediction, { before, after, complete }: Outcome): void {
  const were = new Set(before.values());
  const are = new Set(after.values());
  const fail = (kind: string, mark: string) => {
    throw new Violation(
      kind,
      `${mark} in ${path}, which was ${showFile(before, path)} and is ${showFile(after, path)}`,
    );
  };
  for (const cell of cellsOf(path)) {
    const was = before.get(cell);
    const is = after.get(cell);
    if (was && !are.has(was) && !changes.some(({ from }) => from === was)) fail("another's line was lost", was);
    if (is && !were.has(is) && !passing.has(is)) fail("a line came from nowhere", is);
    if (!complete) continue;
    const chain = changes.filter((change) => change.cell === cell);
    const isDueToGo = chain.some(({ from, isDue }) => isDue && from === is) && !chain.some(({ to }) => to === is);
    if (is && isDueToGo) fail("a line was left, unsaid", is);
    const last = chain.at(-1);
    // A line that only moves with its file may have been replaced under the old name.
    const onlyMoves = changes.some(({ cell: other, from }) => other !== cell && from === last?.to);
    const isDueToCome = last?.isDue && !onlyMoves && (last.isBrought || (chain.length === 1 && was === last.from));
    if (last?.to && isDueToCome && !are.has(last.to) && !were.has(last.to)) fail("a line is missing, unsaid", last.to);
  }
}

/** Throws unless a command that succeeded left the files as predicted. */
export function checkOutcome(prediction: Prediction, outcome: Outcome): void {
  const { files, collisions, doubts } = prediction;
  const { before, after, forced } = outcome;
  for (const path of new Set([before, after, files].flatMap(pathsOf))) {
    if (forced?.has(path)) continue;
    if (collisions.has(path) || doubts.has(path)) checkLines(path, prediction, outcome);
    else if (!sameFile(files, after, path)) {
      const states = `was ${showFile(before, path)}, is ${showFile(after, path)}, should be ${showFile(files, path)}`;
      throw new Violation("wrong file", `${path} ${states}`);
    }
  }
}
