/** A step is marked as if every open call were running. Once it is known how a call really ran, the marks are redone. */
import type { ObjectStore } from "../../git/objects/store";
import { markChanges, type Worker } from "../model/authorship";
import { type Call, mayHaveRun, withRun } from "../model/calls";
import type { RunningTurn } from "../model/state";
import { reviseSteps, type StepNote } from "../store/steps";

/** New knowledge of a call's run. */
export interface Finding {
  turnId: string;
  call: Call;
}

/** Undefined if no finding bears on the step. */
export function revisedNote(note: StepNote, findings: readonly Finding[]): StepNote | undefined {
  const { evidence } = note;
  if (!evidence) return undefined;
  const findingOn = ({ turnId }: Worker, { id }: Call) =>
    findings.find((finding) => finding.turnId === turnId && finding.call.id === id)?.call;
  const isConcerned = (worker: Worker) => worker.calls.some((call) => findingOn(worker, call));
  if (![evidence.own, ...evidence.rivals].some(isConcerned)) return undefined;
  const informed = (worker: Worker): Worker => ({
    ...worker,
    // A call that was known to be waiting at this step stays so, whatever it did later.
    calls: worker.calls.map((call) => (mayHaveRun(call) ? withRun(call, findingOn(worker, call) ?? call) : call)),
  });
  const own = informed(evidence.own);
  const rivals = evidence.rivals.map(informed);
  const marks = markChanges(evidence.changed, own, rivals);
  // Marks that the claims do not explain, as on a path where git's part and the turn's collide, are kept.
  const explained = markChanges(evidence.changed, evidence.own, evidence.rivals);
  const decided = new Set([...explained, ...marks].map(({ path }) => path));
  const running = own.calls.filter(mayHaveRun);
  return {
    ...note,
    named: [...new Set(running.flatMap(({ paths }) => paths ?? []))],
    marks: [...marks, ...note.marks.filter(({ path }) => !decided.has(path))],
    namedOnly: own.always !== "none" || running.some(({ paths }) => !paths) ? undefined : true,
    evidence: { ...evidence, own, rivals },
  };
}

/** The turn's steps after these findings. */
export function stepsAfter(
  objects: ObjectStore,
  { steps }: RunningTurn,
  findings: readonly Finding[],
): string | undefined {
  if (!steps || findings.length === 0) return steps;
  return reviseSteps(objects, steps, (note) => revisedNote(note, findings));
}
