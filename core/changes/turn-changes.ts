/** What a turn itself did to the files, as opposed to all that happened while it ran. */

import { parentPath } from "../../git/base/paths";
import type { ObjectStore } from "../../git/objects/store";
import type { Repository } from "../../git/repository/repository";
import {
  type Change,
  knownChanges,
  reversed,
  type Skipped,
  touchesContent,
  vanishedPaths,
} from "../../git/snapshot/compare";
import { SnapshotView } from "../../git/snapshot/view";
import { namePaths } from "../base/errors";
import { lastCommitOf, type Span, type TurnRecord } from "../model/state";
import { readSteps, type Step } from "../store/steps";
import { readTranscript } from "../store/turn-commit";
import { uncapturedMoveDetector } from "./moved-files";

/** Changes in the order in which they are to be played, and what is left out of them. */
export interface ChangeSet {
  changes: Change[];
  /** Paths among `changes` that may be someone else's work. */
  unknown: string[];
  skipped: Skipped[];
  notes: string[];
}

export function joinChangeSets(changeSets: readonly ChangeSet[]): ChangeSet {
  return {
    changes: changeSets.flatMap(({ changes }) => changes),
    unknown: [...new Set(changeSets.flatMap(({ unknown }) => unknown))],
    skipped: changeSets.flatMap(({ skipped }) => skipped),
    notes: changeSets.flatMap(({ notes }) => notes),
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
  // A call keeps its number when a revision deletes one before it.
  const recorded: TurnRecord["spans"] = [turn.spans[0], ...turn.spans.slice(1).filter((span) => !span.revisedAt)];
  const logged = readTranscript(objects, { ...turn, spans: recorded }).items.flatMap(({ kind, itemId }) =>
    kind === "tool" ? [itemId] : [],
  );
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

/** The commit that holds the files as the turn left them, or as far as a partial undo has left it applied. */
export function appliedCommit(objects: ObjectStore, turn: TurnRecord): string {
  if (turn.part === undefined) return lastCommitOf(turn);
  const steps = selectSteps(objects, turn, { direction: "forward", toCall: turn.part });
  return steps.flat().at(-1)?.to ?? turn.spans[0].base;
}

export function turnChangeSet(repository: Repository, turn: TurnRecord, selection: Selection): ChangeSet {
  const spans = selectSteps(repository.objects, turn, { toCall: turn.part, ...selection });
  const changeSets = spans.map((steps) => spanChangeSet(repository, turn, steps, selection));
  const changeSet = joinChangeSets(selection.direction === "back" ? changeSets.reverse() : changeSets);
  if (!turn.spans[0].hasSnapshot)
    changeSet.notes.push(`Turn ${turn.number} has no snapshot, so its changes to files were left as they are.`);
  return changeSet;
}

/**
 * A path that only this turn changed goes straight from its first state to its last. One that others touched too
 * is followed step by step, so that their part of it is seen as the conflict that it is.
 */
function spanChangeSet(
  repository: Repository,
  turn: TurnRecord,
  steps: readonly Step[],
  selection: Selection,
): ChangeSet {
  const changeSet: ChangeSet = { changes: [], unknown: [], skipped: [], notes: [] };
  const first = steps[0];
  const last = steps.at(-1);
  if (!first || !last) return changeSet;
  const view = (commit: string) => SnapshotView.of(repository.objects, commit);
  const after = view(last.to);
  const whole = knownChanges(view(first.from), after);
  const marked = new Set(steps.flatMap(({ marks }) => marks.map(({ path }) => path)));
  const named = new Set(steps.flatMap((step) => step.named));
  changeSet.skipped = whole.skipped;
  for (const path of named) {
    const blind = after.entry(path) ? undefined : after.blindSpot(path);
    if (blind) changeSet.skipped.push({ path, reason: blind.reason });
  }
  const changes = whole.changes.filter(({ path }) => !marked.has(path));
  for (const step of marked.size > 0 ? steps : []) {
    const marks = new Map(step.marks.map(({ path, mark }) => [path, mark]));
    const parents = new Set(step.marks.map(({ path }) => parentPath(path)));
    for (const change of knownChanges(view(step.from), view(step.to)).changes) {
      const { path } = change;
      if (!marked.has(path)) continue;
      const mark = marks.get(path);
      const isLeft = mark !== undefined && (mark !== "unknown" || selection.keepUnknown);
      if (!isLeft) changes.push(change);
      // Do not list a folder that changed only because a file in it did. The file is listed.
      if (!mark || (!touchesContent(change) && parents.has(path))) continue;
      if (isLeft) changeSet.skipped.push({ path, reason: mark });
      else changeSet.unknown.push(path);
    }
  }
  if (selection.direction === "forward") return { ...changeSet, changes };

  if (whole.vanished.length > 0)
    changeSet.notes.push(`Turn ${turn.number} moved or removed ${namePaths(whole.vanished)}, which no snapshot holds.`);
  const wasWritten = (path: string) => {
    const step = steps.find((it) => it.named.includes(path));
    return step !== undefined && !view(step.from).entry(path) && view(step.to).entry(path) !== undefined;
  };
  // A partial undo may cut between the call that copied an ignored file and the call that deleted the original.
  const isPart = (selection.fromCall ?? turn.part) !== undefined;
  const inTurn = isPart ? vanishedPaths(view(turn.spans[0].base), view(lastCommitOf(turn))) : [];
  // An ignored file that the user made between two calls is in neither the first snapshot nor the last.
  const betweenCalls = steps
    .filter(({ calls }) => calls.length === 0)
    .flatMap(({ to }) => vanishedPaths(view(to), after));
  const vanished = [...whole.vanished, ...inTurn, ...betweenCalls];
  const mayBeMoved = uncapturedMoveDetector(repository, { ...whole, vanished }, turn.at, wasWritten);
  const moved = new Set(changes.filter(mayBeMoved).map(({ path }) => path));
  for (const path of moved) changeSet.skipped.push({ path, reason: "moved" });
  const taken = changes.filter(({ path }) => !moved.has(path));
  return { ...changeSet, changes: taken.reverse().map(reversed) };
}
