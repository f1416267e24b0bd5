/**
 * The tree that lists a span's steps, as `1`, `2` and so on. It is written again for each new step, so every full
 * hundred moves to a folder of its own, such as `1-100`.
 */
import { damaged } from "../../git/base/errors";
import type { ObjectStore } from "../../git/objects/store";
import { FOLDER, folderEntry, readTree, type TreeEntry, writeTree } from "../../git/objects/tree";

const PAGE = 100;
const PROVISIONAL = ".provisional";

export interface ListedStep {
  id: string;
  /** Its marks may still be revised. The name says so, which spares a hook the reading of every other step. */
  isProvisional: boolean;
}

function nameOf({ isProvisional }: ListedStep, number: number): string {
  return isProvisional ? `${number}${PROVISIONAL}` : String(number);
}

export function writeStepList(objects: ObjectStore, steps: readonly ListedStep[]): string {
  const entries = steps.map((step, position): [string, TreeEntry] => [
    nameOf(step, position + 1),
    folderEntry(step.id),
  ]);
  const pages = Array.from({ length: Math.floor(steps.length / PAGE) }, (_, page): [string, TreeEntry] => {
    const first = page * PAGE;
    return [`${first + 1}-${first + PAGE}`, folderEntry(writeTree(objects, entries.slice(first, first + PAGE)))];
  });
  return writeTree(objects, [...pages, ...entries.slice(pages.length * PAGE)]);
}

/** Oldest first. The numbers have to count up, so a few small trees cannot stand for millions of steps. */
export function readStepList(objects: ObjectStore, list: string): ListedStep[] {
  const steps: ListedStep[] = [];
  const read = (tree: string) => {
    const entries = [...readTree(objects, tree)].sort(([a], [b]) => Number.parseInt(a, 10) - Number.parseInt(b, 10));
    for (const [name, { mode, id }] of entries) {
      const step = { id, isProvisional: name.endsWith(PROVISIONAL) };
      const number = steps.length + 1;
      if (mode === FOLDER && name === nameOf(step, number)) steps.push(step);
      else if (tree === list && name === `${number}-${number + PAGE - 1}`) read(id);
      else throw damaged(`The steps in ${list} are out of order.`);
    }
  };
  read(list);
  return steps;
}
