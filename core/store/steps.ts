import { damaged } from "../../git/base/errors";
import * as is from "../../git/base/schema";
import { parseStored } from "../../git/base/stored-json";
import { readCommit, writeCommit } from "../../git/objects/commit";
import type { ObjectStore } from "../../git/objects/store";
import { writeTree } from "../../git/objects/tree";
import { type Snapshot, snapshotEntries } from "../../git/snapshot/snapshot";
import { MARKS } from "../model/authorship";
import { bodyOf, encodeMessage } from "./commit-format";

/** The body of a step commit: what is known about the change from its parent to it. */
const StepNote = is.object({
  /** The tool calls of this turn that were running. */
  calls: is.array(is.string()),
  /** The paths that those calls named. */
  named: is.array(is.string()),
  /** Changed paths that are not surely this turn's. */
  marks: is.array(is.object({ path: is.string(), mark: is.oneOf(MARKS) })),
});
export type StepNote = is.Infer<typeof StepNote>;

export interface Step extends StepNote {
  from: string;
  to: string;
}

export function writeStep(
  objects: ObjectStore,
  parent: string,
  at: number,
  snapshot: Snapshot,
  note: StepNote,
): string {
  const message = encodeMessage({ type: "step", json: JSON.stringify(note) });
  return writeCommit(objects, { tree: writeTree(objects, snapshotEntries(snapshot)), parents: [parent], at, message });
}

/** The steps from `base` to `tip`, oldest first. */
export function readSteps(objects: ObjectStore, base: string, tip: string | undefined): Step[] {
  const steps: Step[] = [];
  for (let to = tip ?? base; to !== base; ) {
    const { parents, message } = readCommit(objects, to);
    const [from] = parents;
    if (!from) throw damaged(`The steps in ${tip} do not lead back to ${base}.`);
    steps.push({ from, to, ...parseStored(StepNote, bodyOf(message), `The step ${to}`) });
    to = from;
  }
  return steps.reverse();
}
