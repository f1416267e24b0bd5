import { damaged } from "../../git/base/errors";
import * as is from "../../git/base/schema";
import { FORMAT, parseStored } from "../../git/base/stored-json";
import { readCommit, writeCommit } from "../../git/objects/commit";
import type { ObjectStore } from "../../git/objects/store";
import { writeTree } from "../../git/objects/tree";
import { type Snapshot, snapshotEntries } from "../../git/snapshot/snapshot";
import { DatedPath, MarkedPath, Worker } from "../model/authorship";
import { bodyOf, encodeMessage } from "./commit-format";

export const LinkedTurn = is.object({ session: is.string(), turn: is.number(), turnId: is.string() });
export type LinkedTurn = is.Infer<typeof LinkedTurn>;

/** The body of a step commit: what is known about the change from its parent to it. */
const StepNote = is.object({
  /** The tool calls of this turn that were running. */
  calls: is.array(is.string()),
  /** The paths that those calls named. */
  named: is.array(is.string()),
  /** Changed paths that are not surely this turn's. */
  marks: is.array(MarkedPath),
  /** True or absent. Nothing of this turn could write any path but those in `named`. */
  namedOnly: is.optional(is.boolean()),
  /** Files outside the worktree that the calls wrote. */
  outsidePaths: is.optional(is.array(is.string())),
  /** The turns that hold the same prompt's work in other worktrees. */
  linked: is.optional(is.array(LinkedTurn)),
  /** Files whose only copy was moved here from a path that no snapshot held. */
  movedIn: is.optional(is.array(is.string())),
  /** Paths marked `git` that came from a stash, and so are uncommitted work. */
  unstashed: is.optional(is.array(is.string())),
  /**
   * What the marks were worked out from. It is kept only if a call was still open, since that call may yet turn out
   * to have been waiting, denied or in the background.
   */
  evidence: is.optional(is.object({ changed: is.array(DatedPath), own: Worker, rivals: is.array(Worker) })),
});
export type StepNote = is.Infer<typeof StepNote>;

export interface Step extends StepNote {
  from: string;
  to: string;
}

function noteMessage(note: StepNote): string {
  return encodeMessage({ type: "step", json: JSON.stringify({ format: FORMAT, ...note }) });
}

export function writeStep(
  objects: ObjectStore,
  parent: string,
  at: number,
  snapshot: Snapshot,
  note: StepNote,
): string {
  const tree = writeTree(objects, snapshotEntries(snapshot));
  return writeCommit(objects, { tree, parents: [parent], at, message: noteMessage(note) });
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

/** The same snapshots under revised notes. Returns the new tip. `revise` gives undefined for a note that stays. */
export function reviseSteps(
  objects: ObjectStore,
  base: string,
  tip: string,
  revise: (note: StepNote) => StepNote | undefined,
): string {
  let parent = base;
  for (const { from, to, ...note } of readSteps(objects, base, tip)) {
    const revised = revise(note);
    if (!revised && parent === from) parent = to;
    else {
      const message = noteMessage(revised ?? note);
      parent = writeCommit(objects, { ...readCommit(objects, to), parents: [parent], message });
    }
  }
  return parent;
}
