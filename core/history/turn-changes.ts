/** What a turn itself did to the files, as opposed to all that happened while it ran. */
import { lstatIfPresent } from "../../git/disk";
import type { ObjectStore } from "../../git/objects/store";
import { onDisk } from "../../git/paths";
import type { Repository } from "../../git/repository";
import {
  type Change,
  isContent,
  knownChanges,
  reversed,
  type Skipped,
  touchesContent,
} from "../../git/snapshot/compare";
import { SnapshotView } from "../../git/snapshot/view";
import type { Span, TurnRecord } from "../model/state";
import { readSteps, type Step } from "../store/steps";
import { readTranscript } from "../store/turn-commit";

/** Changes in the order in which they are to be played, and what is left out of them. */
export interface Movement {
  changes: Change[];
  /** Paths among `changes` that may be someone else's work. */
  unknown: string[];
  skipped: Skipped[];
  notes: string[];
}

export function joinMovements(movements: readonly Movement[]): Movement {
  return {
    changes: movements.flatMap(({ changes }) => changes),
    unknown: [...new Set(movements.flatMap(({ unknown }) => unknown))],
    skipped: movements.flatMap(({ skipped }) => skipped),
    notes: movements.flatMap(({ notes }) => notes),
  };
}

export interface Selection {
  direction: "back" | "forward";
  /** Only from this tool call on, counted from 1. */
  fromCall?: number;
  /** Only up to this call, and without it. By default, as far as the turn is still applied. */
  toCall?: number;
  /** Leave changes of unknown authorship out, where they would otherwise be listed in `unknown`. */
  keepUnknown?: boolean;
}

function stepsOf(objects: ObjectStore, { base, commit, steps, hasSnapshot }: Span): Step[] {
  if (!hasSnapshot) return [];
  return steps ? readSteps(objects, base, steps) : [{ from: base, to: commit, calls: [], named: [], marks: [] }];
}

/** The ids of a turn's tool calls in order, and whether its files can be told apart by call. */
export function callsOf(objects: ObjectStore, turn: TurnRecord): { calls: string[]; hasSteps: boolean } {
  const logged = readTranscript(objects, turn).items.flatMap(({ kind, itemId }) => (kind === "tool" ? [itemId] : []));
  const stepped = turn.spans.flatMap((span) => stepsOf(objects, span)).flatMap(({ calls }) => calls);
  return { calls: [...new Set([...logged, ...stepped])], hasSteps: stepped.length > 0 };
}

/** The steps of each span that lie in the selection. */
function selectSteps(objects: ObjectStore, turn: TurnRecord, { fromCall, toCall }: Selection): Step[][] {
  const spans = turn.spans.map((span) => stepsOf(objects, span));
  if (fromCall === undefined && toCall === undefined) return spans;
  const all = spans.flat();
  const { calls } = callsOf(objects, turn);
  const cutBefore = (call: number) => {
    const earlier = new Set(calls.slice(0, call - 1));
    return all.findLastIndex((step) => step.calls.some((id) => earlier.has(id))) + 1;
  };
  const selected = new Set(all.slice(fromCall && cutBefore(fromCall), toCall && cutBefore(toCall)));
  return spans.map((steps) => steps.filter((step) => selected.has(step)));
}

export function turnMovement(repository: Repository, turn: TurnRecord, selection: Selection): Movement {
  const spans = selectSteps(repository.objects, turn, { toCall: turn.part, ...selection });
  const movements = spans.map((steps) => spanMovement(repository, turn, steps, selection));
  const movement = joinMovements(selection.direction === "back" ? movements.reverse() : movements);
  if (!turn.spans[0].hasSnapshot)
    movement.notes.push(`Turn ${turn.number} has no snapshot, so its changes to files were left as they are.`);
  return movement;
}

/**
 * A path that only this turn changed goes straight from its first state to its last. One that others touched too
 * is followed step by step, so that their part of it is seen as the conflict that it is.
 */
function spanMovement(
  repository: Repository,
  turn: TurnRecord,
  steps: readonly Step[],
  selection: Selection,
): Movement {
  const movement: Movement = { changes: [], unknown: [], skipped: [], notes: [] };
  const [first, last] = [steps[0], steps.at(-1)];
  if (!first || !last) return movement;
  const view = (commit: string) => SnapshotView.of(repository.objects, commit);
  const after = view(last.to);
  const whole = knownChanges(view(first.from), after);
  const marked = new Set(steps.flatMap(({ marks }) => marks.map(({ path }) => path)));
  const named = new Set(steps.flatMap((step) => step.named));
  movement.skipped = whole.skipped;
  for (const path of named) {
    const blind = after.entry(path) ? undefined : after.blindSpot(path);
    if (blind) movement.skipped.push({ path, reason: blind.reason });
  }
  let changes = whole.changes.filter(({ path }) => !marked.has(path));
  for (const step of marked.size > 0 ? steps : []) {
    const marks = new Map(step.marks.map(({ path, mark }) => [path, mark]));
    for (const change of knownChanges(view(step.from), view(step.to)).changes) {
      const { path } = change;
      if (!marked.has(path)) continue;
      const mark = marks.get(path);
      const isLeft = mark !== undefined && (mark !== "unknown" || selection.keepUnknown);
      if (!isLeft) changes.push(change);
      if (!mark || !touchesContent(change)) continue;
      if (isLeft) movement.skipped.push({ path, reason: mark });
      else movement.unknown.push(path);
    }
  }
  if (selection.direction === "forward") return { ...movement, changes };

  const replaced = new Set([
    repository.objects.hash("blob", Buffer.alloc(0)),
    ...whole.changes.map(({ from }) => from?.id),
  ]);
  changes = changes.filter(({ path, from, to }) => {
    // A file that a tool wrote by name, or whose content the earlier snapshot holds, is no uncaptured file moved.
    if (isContent(from) || !isContent(to) || named.has(path) || replaced.has(to.id)) return true;
    if (whole.vanished.length === 0 && !predates(repository, path, turn.at)) return true;
    movement.skipped.push({ path, reason: "moved" });
    return false;
  });
  return { ...movement, changes: changes.reverse().map(reversed) };
}

/** A new path whose file is older than the turn was moved here, from an ignored folder or from outside the tree. */
function predates({ root }: Repository, path: string, began: number): boolean {
  const stat = lstatIfPresent(onDisk(root, path));
  // File times lag the clock by up to a tick.
  return (
    stat !== undefined &&
    stat.nlink === 1 &&
    stat.birthtimeMs > 0 &&
    Math.max(stat.birthtimeMs, stat.mtimeMs) < began - 20
  );
}
