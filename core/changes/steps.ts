/** A turn's steps, and the part of them that lies between two of its calls. */

import type { ObjectStore } from "../../git/objects/store";
import type { MarkedPath } from "../model/authorship";
import { lastCommitOf, type Span, type TurnRecord } from "../model/state";
import { readSteps, type Step } from "../store/steps";
import { readTranscript } from "../store/turn-commit";
import { type Cut, cutSteps } from "./cut-steps";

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

/** A call that seemed not to have run did so after all, if its end is `reported` later. Its changes are then the turn's. */
export function marksAfterReports(marks: readonly MarkedPath[], reported: ReadonlySet<string>): MarkedPath[] {
  return marks.flatMap((marked): MarkedPath[] => {
    if (!marked.unlessReported?.some((id) => reported.has(id))) return [marked];
    return marked.mark === "foreign" ? [{ path: marked.path, mark: "unknown" }] : [];
  });
}

/** The calls that ended after the turn did. */
export function lateCallsOf(objects: ObjectStore, { spans }: TurnRecord): Set<string> {
  return new Set(spans.slice(1).flatMap((span) => stepsOf(objects, span).flatMap(({ calls }) => calls)));
}

function withLateReports(spans: readonly SpanSteps[]): SpanSteps[] {
  return spans.map(({ span, steps }, position) => {
    const reported = new Set(spans.slice(position + 1).flatMap((later) => later.steps.flatMap(({ calls }) => calls)));
    return { span, steps: steps.map((step) => ({ ...step, marks: marksAfterReports(step.marks, reported) })) };
  });
}

/** Each span's steps, cut in two before the first call that is not among `earlier`. */
function cutSpans(objects: ObjectStore, spans: readonly SpanSteps[], earlier: string[]): (Cut & { span: Span })[] {
  const ids = new Set(earlier);
  const holdsEarlier = ({ calls }: Step) => calls.some((id) => ids.has(id));
  const lastSpan = spans.findLastIndex(({ steps }) => steps.some(holdsEarlier));
  return spans.map(({ span, steps }, position) => {
    const end = position < lastSpan ? steps.length : steps.findLastIndex(holdsEarlier) + 1;
    return { span, ...cutSteps(objects, steps, end, ids) };
  });
}

/** The steps of each span that lie in the range. */
export function selectSteps(objects: ObjectStore, turn: TurnRecord, range: CallRange = {}): SpanSteps[] {
  const { fromCall, toCall } = { toCall: turn.part, ...range };
  let spans = withLateReports(turn.spans.map((span) => ({ span, steps: stepsOf(objects, span) })));
  if (fromCall === undefined && toCall === undefined) return spans;
  const { calls } = callsOf(objects, turn);
  if (toCall !== undefined) {
    const cuts = cutSpans(objects, spans, calls.slice(0, toCall - 1));
    spans = cuts.map(({ span, before }) => ({ span, steps: before }));
    // A copy becomes the only one when a later call deletes the original, and undoing that call does not bring it back.
    const last = cuts.flatMap(({ before }) => before).at(-1);
    if (last) last.movedIn = [last, ...cuts.flatMap(({ after }) => after)].flatMap(({ movedIn = [] }) => movedIn);
  }
  if (fromCall === undefined) return spans;
  return cutSpans(objects, spans, calls.slice(0, fromCall - 1)).map(({ span, after }) => ({ span, steps: after }));
}

/** The paths in which what a call and the later ones changed cannot be separated from what the earlier ones did. */
export function tangledAt(objects: ObjectStore, turn: TurnRecord, call: number): string[] {
  const earlier = callsOf(objects, turn).calls.slice(0, call - 1);
  return cutSpans(objects, selectSteps(objects, turn), earlier).flatMap(({ tangled }) => tangled);
}

/** The commit or step that holds the files as the turn left them, or as far as a partial undo has left it applied. */
export function appliedSnapshot(objects: ObjectStore, turn: TurnRecord): string {
  if (turn.part === undefined) return lastCommitOf(turn);
  const steps = selectSteps(objects, turn).flatMap((span) => span.steps);
  return steps.at(-1)?.to ?? turn.spans[0].base;
}
