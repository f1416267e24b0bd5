/**
 * A span's steps are one tree, with a subtree for each step: its snapshot, and a note on whose its changes were.
 * Format 1 has a chain of commits in its place, which is read here too.
 */
import { damaged } from "../../git/base/errors";
import * as is from "../../git/base/schema";
import { FORMAT, parseStored } from "../../git/base/stored-json";
import { readCommit } from "../../git/objects/commit";
import type { ObjectStore } from "../../git/objects/store";
import { blobEntry, readTree, writeTree } from "../../git/objects/tree";
import { type Snapshot, snapshotEntries } from "../../git/snapshot/snapshot";
import { snapshotOf } from "../../git/snapshot/view";
import { DatedPath, MarkedPath, Worker } from "../model/authorship";
import type { Span } from "../model/state";
import { bodyOf, decodeMessage, STEP_FILE } from "./commit-format";
import { type ListedStep, readStepList, writeStepList } from "./step-list";

export const LinkedTurn = is.object({ session: is.string(), turn: is.number(), turnId: is.string() });
export type LinkedTurn = is.Infer<typeof LinkedTurn>;

/** What is known about the change from the snapshot before a step to its own. */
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

/** `from` and `to` are ids that `snapshotOf` reads: of a commit, or of a step. */
export interface Step extends StepNote {
  from: string;
  to: string;
}

/** A span, or a running turn. */
type Stepped = Pick<Span, "base" | "steps">;

/** Whether these steps are format 1's chain of commits. */
export function isChain(objects: ObjectStore, steps: string): boolean {
  return objects.find(steps)?.type === "commit";
}

function writeNoted(objects: ObjectStore, snapshot: Snapshot, note: object): ListedStep {
  const file = blobEntry(objects.write("blob", `${JSON.stringify(note)}\n`));
  const id = writeTree(objects, [...snapshotEntries(snapshot), [STEP_FILE, file]]);
  return { id, isProvisional: "evidence" in note && note.evidence !== undefined };
}

/** One step, which no list holds yet. */
export function writeStep(objects: ObjectStore, snapshot: Snapshot, note: StepNote): ListedStep {
  return writeNoted(objects, snapshot, { format: FORMAT, ...note });
}

function noteText(objects: ObjectStore, step: string): Buffer {
  const file = readTree(objects, step).get(STEP_FILE);
  if (!file) throw damaged(`The step ${step} has no note.`);
  return objects.read(file.id, "blob");
}

function readNote(objects: ObjectStore, step: string): StepNote {
  return parseStored(StepNote, noteText(objects, step), `The step ${step}`);
}

const AnyNote = is.looseObject({});

/** Oldest first. A chain's commits are written again as trees. */
function listedSteps(objects: ObjectStore, steps: string | undefined): ListedStep[] {
  if (steps === undefined) return [];
  if (!isChain(objects, steps)) return readStepList(objects, steps);
  const listed: ListedStep[] = [];
  for (let id: string | undefined = steps; id; ) {
    const { parents, message } = readCommit(objects, id);
    const decoded = decodeMessage(message);
    if (decoded?.type !== "step") break;
    listed.push(writeNoted(objects, snapshotOf(objects, id), parseStored(AnyNote, decoded.json, `The step ${id}`)));
    id = parents[0];
  }
  return listed.reverse();
}

/** The same steps as a tree, if they are a chain. */
export function asStepTree(objects: ObjectStore, steps: string): string {
  return isChain(objects, steps) ? writeStepList(objects, listedSteps(objects, steps)) : steps;
}

/** Returns the steps with one more. */
export function addStep(objects: ObjectStore, steps: string | undefined, snapshot: Snapshot, note: StepNote): string {
  return writeStepList(objects, [...listedSteps(objects, steps), writeStep(objects, snapshot, note)]);
}

/** The id of the newest step, if there is one. It reads no step's note. */
export function latestStep(objects: ObjectStore, { steps }: Stepped): string | undefined {
  return steps && (isChain(objects, steps) ? steps : readStepList(objects, steps).at(-1)?.id);
}

/** The files as the newest step has them. */
export function latestSnapshot(objects: ObjectStore, stepped: Stepped): Snapshot {
  return snapshotOf(objects, latestStep(objects, stepped) ?? stepped.base);
}

function readChain(objects: ObjectStore, base: string, tip: string): Step[] {
  const steps: Step[] = [];
  for (let to = tip; to !== base; ) {
    const { parents, message } = readCommit(objects, to);
    const [from] = parents;
    if (!from) throw damaged(`The steps in ${tip} do not lead back to ${base}.`);
    steps.push({ from, to, ...parseStored(StepNote, bodyOf(message), `The step ${to}`) });
    to = from;
  }
  return steps.reverse();
}

/** Oldest first. */
export function readSteps(objects: ObjectStore, base: string, steps: string | undefined): Step[] {
  if (steps === undefined) return [];
  if (isChain(objects, steps)) return readChain(objects, base, steps);
  const listed = readStepList(objects, steps);
  return listed.map(({ id }, position) => ({
    from: listed[position - 1]?.id ?? base,
    to: id,
    ...readNote(objects, id),
  }));
}

/** The same snapshots, with the provisional notes revised. `revise` gives undefined for a note that stays. */
export function reviseSteps(
  objects: ObjectStore,
  steps: string,
  revise: (note: StepNote) => StepNote | undefined,
): string {
  const revised = listedSteps(objects, steps).map((step) => {
    const note = step.isProvisional ? revise(readNote(objects, step.id)) : undefined;
    return note ? writeStep(objects, snapshotOf(objects, step.id), note) : step;
  });
  return writeStepList(objects, revised);
}

export interface StepMapping {
  snapshot(old: Snapshot): Snapshot;
  /** Gets the whole note, with the fields that a later version has added. */
  note(old: object): object;
}

/** A tree of steps, with each snapshot and note mapped. */
export function mapSteps(objects: ObjectStore, steps: string, mapping: StepMapping): string {
  const mapped = readStepList(objects, steps).map(({ id }) => {
    const note = parseStored(AnyNote, noteText(objects, id), `The step ${id}`);
    return writeNoted(objects, mapping.snapshot(snapshotOf(objects, id)), mapping.note(note));
  });
  return writeStepList(objects, mapped);
}
