/** All that happened to the files during some steps, each change with whose it was. It reads stored history alone. */
import type { ObjectStore } from "../../git/objects/store";
import { type Change, isContent, knownChanges, type Skipped } from "../../git/snapshot/compare";
import { SnapshotView } from "../../git/snapshot/view";
import { agentsState } from "../agents/registry";
import type { Mark } from "../model/authorship";
import type { Step } from "../store/steps";
import type { SpanSteps } from "./steps";

export interface AttributedChange extends Change {
  /** Absent if the change is surely the turn's own. */
  mark?: Mark;
  /** What it put there came from an uncaptured path, so taking it back would remove the only copy. */
  isMovedIn?: boolean;
  /** It is marked `git`, and came out of a stash. */
  isUnstashed?: boolean;
}

export interface Attribution {
  /** In the order in which they happened, for each path. */
  changes: AttributedChange[];
  /** What the turn may have changed where no snapshot reaches. */
  unrecorded: Skipped[];
  /** Uncaptured paths that the turn may have moved or removed. */
  vanished: string[];
}

const NOTHING: Attribution = { changes: [], unrecorded: [], vanished: [] };

function isAgentsState(path: string): boolean {
  return agentsState().includes(path);
}

/**
 * Format 1 did not record which files were moved in. If an uncaptured path vanished, any new content that no tool
 * wrote by name may have come from there.
 */
function movedInFormat1(whole: readonly Change[], steps: readonly Step[]): Set<string> {
  const known = new Set(whole.map(({ from }) => from?.id));
  const named = new Set(steps.flatMap((step) => step.named));
  const isNew = ({ path, from, to }: Change) => isContent(to) && !from && !known.has(to.id) && !named.has(path);
  return new Set(whole.filter(isNew).map(({ path }) => path));
}

/**
 * For each path that was moved in, the position of the last step that says so. Content that has only come back to its
 * path, as after `mv a /tmp; npm test; mv /tmp/a .`, does not count: a snapshot held it before it left. With
 * `mayBeOriginal` it does, since a copy of an uncaptured file may have given way to that file itself.
 */
function lastStepsMovedIn(objects: ObjectStore, steps: readonly Step[], mayBeOriginal: boolean): Map<string, number> {
  const last = new Map<string, number>();
  if (!steps.some(({ movedIn }) => movedIn?.length)) return last;
  const departed = new Set<string>();
  for (const [position, { from, to, movedIn = [] }] of steps.entries()) {
    const after = SnapshotView.of(objects, to);
    for (const path of movedIn) {
      if (mayBeOriginal || !departed.has(`${after.entry(path)?.id} ${path}`)) last.set(path, position);
    }
    for (const change of knownChanges(SnapshotView.of(objects, from), after).changes) {
      if (isContent(change.from) && !last.has(change.path)) departed.add(`${change.from.id} ${change.path}`);
    }
  }
  return last;
}

/**
 * A path that only this turn changed goes straight from its first state to its last. Any other is followed step by
 * step.
 */
export function attribute(objects: ObjectStore, { span, steps }: SpanSteps): Attribution {
  const first = steps[0];
  const last = steps.at(-1);
  if (!first || !last) return NOTHING;
  const view = (commit: string) => SnapshotView.of(objects, commit);
  const after = view(last.to);
  const whole = knownChanges(view(first.from), after);
  const lastMovedIn = lastStepsMovedIn(objects, steps, whole.vanished.length > 0);
  const followed = new Set([...steps.flatMap(({ marks }) => marks.map(({ path }) => path)), ...lastMovedIn.keys()]);
  const changes: AttributedChange[] = whole.changes.filter(({ path }) => !followed.has(path));
  const byOthers = new Set<string>();
  const byTurn = new Set<string>();
  const isMixed = followed.size > 0 || (whole.skipped.length > 0 && steps.some(({ namedOnly }) => namedOnly));
  for (const [position, step] of isMixed ? steps.entries() : []) {
    const marks = new Map(step.marks.map(({ path, mark }) => [path, mark]));
    const unstashed = new Set(step.unstashed);
    const inStep = knownChanges(view(step.from), view(step.to));
    for (const change of inStep.changes.filter(({ path }) => followed.has(path))) {
      const isMovedIn = position <= (lastMovedIn.get(change.path) ?? -1);
      changes.push({ ...change, mark: marks.get(change.path), isMovedIn, isUnstashed: unstashed.has(change.path) });
    }
    for (const { path } of inStep.skipped) (step.namedOnly ? byOthers : byTurn).add(path);
  }
  if (!span.git && whole.vanished.length > 0) {
    const moved = movedInFormat1(whole.changes, steps);
    for (const change of changes) change.isMovedIn = moved.has(change.path);
  }

  const isTurns = (path: string) => !isAgentsState(path) && (byTurn.has(path) || !byOthers.has(path));
  const unrecorded = whole.skipped.filter(({ path }) => isTurns(path));
  for (const path of new Set(steps.flatMap((step) => step.named))) {
    const blind = after.entry(path) ? undefined : after.blindSpot(path);
    if (blind) unrecorded.push({ path, reason: blind.reason });
  }
  for (const path of steps.flatMap(({ outsidePaths = [] }) => outsidePaths))
    unrecorded.push({ path, reason: "outside_worktree" });
  return { changes, unrecorded, vanished: whole.vanished.filter(isTurns) };
}
