/** Cuts steps in two before a call. Calls that overlapped share steps, whose changes are then dealt out by path. */

import { lineage } from "../../git/base/paths";
import type { ObjectStore } from "../../git/objects/store";
import { type Change, knownChanges, touchesContent } from "../../git/snapshot/compare";
import { afterWrites } from "../../git/snapshot/edit";
import { SnapshotView } from "../../git/snapshot/view";
import { claimOfCall } from "../model/authorship";
import { type Step, writeStep } from "../store/steps";

export interface Cut {
  before: Step[];
  after: Step[];
  /** Paths in which the two sides' changes cannot be separated. Those changes are counted to `before`. */
  tangled: string[];
}

/** Returns a function that lists the calls which may have made a step's change to a path. */
export function writerFinder(steps: readonly Step[]): (step: Step, path: string) => string[] {
  const lastOf = new Map(steps.flatMap((step) => step.calls.map((id) => [id, step] as const)));
  const firstOf = new Map(steps.toReversed().flatMap((step) => step.calls.map((id) => [id, step] as const)));
  const names = (paths: readonly string[] = [], path: string) => paths.some((it) => [...lineage(it)].includes(path));
  return (step, path) => {
    const { evidence, calls, named } = step;
    if (!evidence) {
      // No call that may write stayed open, so the change is that of a call which ends here, or of its formatter.
      const ending = calls.filter((id) => lastOf.get(id) === step);
      const isNamed = names(named, path);
      return (ending.length > 0 ? ending : calls).filter((id) =>
        isNamed ? names(firstOf.get(id)?.named, path) : !firstOf.get(id)?.namedOnly,
      );
    }
    const changedAt = evidence.changed.find((it) => it.path === path)?.at;
    const running = evidence.own.calls.filter((call) => claimOfCall(call, changedAt) !== "none");
    const naming = running.filter(({ paths }) => names(paths, path));
    const writers = naming.length > 0 ? naming : running.filter(({ paths }) => !paths);
    // A sub-agent's call is listed under one of the agent's own.
    return writers.flatMap(({ id }) => (calls.includes(id) ? [id] : calls));
  };
}

interface Share {
  step: Step;
  changes: Change[];
}

/** Steps that play the shares in their order from `start`. They are stored, but nothing refers to them. */
function replayed(objects: ObjectStore, start: string, shares: readonly Share[]): Step[] {
  let from = start;
  return shares.map(({ step, changes }) => {
    const { snapshot } = afterWrites(objects, SnapshotView.of(objects, from), changes);
    const note = { calls: step.calls, named: step.named, marks: step.marks };
    const to = writeStep(objects, snapshot, note).id;
    const played = { ...step, from, to };
    from = to;
    return played;
  });
}

/** `steps` are those of one span. The ones from `end` on hold none of the `earlier` calls. */
export function cutSteps(objects: ObjectStore, steps: readonly Step[], end: number, earlier: ReadonlySet<string>): Cut {
  const isEarlier = (id: string) => earlier.has(id);
  const start = steps.slice(0, end).findIndex(({ calls }) => !calls.every(isEarlier));
  const shared = start < 0 ? [] : steps.slice(start, end);
  const [first] = shared;
  if (!first) return { before: steps.slice(0, end), after: steps.slice(end), tangled: [] };

  const writersOf = writerFinder(steps);
  const early: Share[] = [];
  const late: Share[] = [];
  const changedLate = new Set<string>();
  const tangled = new Set<string>();
  for (const step of shared) {
    const callsFor = (path: string) => {
      const writers = writersOf(step, path);
      return writers.length > 0 ? writers : step.calls;
    };
    const isLate = (path: string) => step.calls.length > 0 && !callsFor(path).some(isEarlier);
    const others = new Set(step.marks.filter(({ mark }) => mark !== "unknown").map(({ path }) => path));
    const { changes } = knownChanges(SnapshotView.of(objects, step.from), SnapshotView.of(objects, step.to));
    const sides = Object.groupBy(changes, ({ path }) =>
      isLate(path) || (others.has(path) && changedLate.has(path)) ? "late" : "early",
    );
    for (const { path } of sides.early?.filter(touchesContent) ?? []) {
      if (!others.has(path) && (changedLate.has(path) || !callsFor(path).every(isEarlier))) tangled.add(path);
    }
    for (const { path } of sides.late ?? []) changedLate.add(path);
    const earlyStep = { ...step, calls: step.calls.filter(isEarlier), named: step.named.filter((it) => !isLate(it)) };
    early.push({ step: earlyStep, changes: sides.early ?? [] });
    if (step.calls.every(isEarlier) && !sides.late) continue;
    late.push({ step: { ...step, named: step.named.filter(isLate) }, changes: sides.late ?? [] });
  }
  const played = replayed(objects, first.from, [...early, ...late]);
  // The real snapshot also says what happened to the paths that are not captured.
  const last = played.at(-1);
  if (last) last.to = shared.at(-1)?.to ?? last.to;
  return {
    before: [...steps.slice(0, start), ...played.slice(0, early.length)],
    after: [...played.slice(early.length), ...steps.slice(end)],
    tangled: [...tangled],
  };
}
