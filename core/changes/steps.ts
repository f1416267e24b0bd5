/** A turn's steps, and the part of them that lies between two of its calls. */

import type { ObjectStore } from "../../git/objects/store";
import type { MarkedPath } from "../model/authorship";
import { lastCommitOf, type Span, type TurnRecord } from "../model/state";
import { readSteps, type Step } from "../store/steps";
import { readTranscript } from "../store/turn-commit";

export interface CallRange {
  /** Only from this tool call on, counted from 1. */
  fromCall?: number;
  /** Only up to this call, and without it. By default, as far as the turn is still applied. */
  toCall?: number;
}

export interface SpanSteps {
  span: Span;
  steps: Step[];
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

/** A call that seemed not to have run did so after all, if a later span has its end. Its changes are then the turn's. */
function withLateReports(spans: readonly SpanSteps[]): SpanSteps[] {
  return spans.map(({ span, steps }, position) => {
    const reported = new Set(spans.slice(position + 1).flatMap((later) => later.steps.flatMap(({ calls }) => calls)));
    const revised = (marked: MarkedPath): MarkedPath[] => {
      if (!marked.unlessReported?.some((id) => reported.has(id))) return [marked];
      return marked.mark === "foreign" ? [{ path: marked.path, mark: "unknown" }] : [];
    };
    return { span, steps: steps.map((step) => ({ ...step, marks: step.marks.flatMap(revised) })) };
  });
}

/** The steps of each span that lie in the range. */
export function selectSteps(objects: ObjectStore, turn: TurnRecord, range: CallRange = {}): SpanSteps[] {
  const { fromCall, toCall } = { toCall: turn.part, ...range };
  const spans = withLateReports(turn.spans.map((span) => ({ span, steps: stepsOf(objects, span) })));
  if (fromCall === undefined && toCall === undefined) return spans;
  const all = spans.flatMap(({ steps }) => steps);
  const { calls } = callsOf(objects, turn);
  const cutBefore = (call: number) => {
    const earlier = new Set(calls.slice(0, call - 1));
    return all.findLastIndex((step) => step.calls.some((id) => earlier.has(id))) + 1;
  };
  const end = toCall === undefined ? all.length : cutBefore(toCall);
  const selected = new Set(all.slice(fromCall && cutBefore(fromCall), end));
  // A copy becomes the only one when a later call deletes the original, and undoing that call does not bring it back.
  const lastSelected = all[end - 1];
  if (lastSelected) lastSelected.movedIn = all.slice(end - 1).flatMap(({ movedIn = [] }) => movedIn);
  return spans.map(({ span, steps }) => ({ span, steps: steps.filter((step) => selected.has(step)) }));
}

/** The commit that holds the files as the turn left them, or as far as a partial undo has left it applied. */
export function appliedCommit(objects: ObjectStore, turn: TurnRecord): string {
  if (turn.part === undefined) return lastCommitOf(turn);
  const steps = selectSteps(objects, turn).flatMap((span) => span.steps);
  return steps.at(-1)?.to ?? turn.spans[0].base;
}
