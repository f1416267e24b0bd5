/** What each tool call of a turn did to the files. It is read from the steps, so it holds for any tool of any agent. */
import type { ObjectStore } from "../../git/objects/store";
import type { Change } from "../../git/snapshot/compare";
import type { TurnRecord } from "../model/state";
import type { Step } from "../store/steps";
import { writerFinder } from "./cut-steps";
import { changesBetween, netChanges } from "./diff";
import { selectSteps } from "./steps";

/**
 * By the call's id, with undone calls included. What was surely not the turn's is left out. A change that may be that
 * of several calls which overlapped goes to the last of them.
 */
export function changesByCall(objects: ObjectStore, turn: TurnRecord): Map<string, Change[]> {
  const steps = selectSteps(objects, turn, { toCall: undefined }).flatMap((span) => span.steps);
  return changesByCallIn(objects, steps);
}

/** The same for the steps that a running turn has so far. */
export function changesByCallIn(objects: ObjectStore, steps: readonly Step[]): Map<string, Change[]> {
  const writersOf = writerFinder(steps);
  const made = steps
    .filter(({ calls }) => calls.length > 0)
    .flatMap((step) => {
      const others = new Set(step.marks.filter(({ mark }) => mark !== "unknown").map(({ path }) => path));
      return changesBetween(objects, step.from, step.to)
        .filter(({ path }) => !others.has(path))
        .map((change) => ({ change, call: writersOf(step, change.path).at(-1) ?? step.calls.at(-1) ?? "" }));
    });
  const byCall = Map.groupBy(made, ({ call }) => call);
  return new Map(Array.from(byCall, ([call, all]) => [call, netChanges(all.map(({ change }) => change)).changes]));
}
