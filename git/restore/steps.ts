/** The order in which a restore's writes are made, and the temporary names that they use. */
import { foldedName } from "../base/name-folding";
import { baseName, childPath, parentPath } from "../base/paths";
import { type Change, isContent, reversed } from "../snapshot/compare";
import { type SnapshotEntry, sameEntry } from "../snapshot/view";

const TEMPORARY = ".mendcode-restore.tmp";

/** A restore of this many files syncs them in batches, since each sync waits for the disk. */
const BATCH_FROM = 100;
const BATCH_FILES = 64;

/** A step that puts a file or link in place. */
export interface ContentStep extends Change {
  to: SnapshotEntry;
}

export interface Step extends Change {
  /** The folder is not made, but renamed from this other spelling. */
  renamedFrom?: string;
}

/** Steps that are each one atomic call, in an order that works backwards too. */
export interface Steps {
  /** Make folders writable, remove (deepest first), and create or rename folders. */
  preparing: Step[];
  /** Files and links, in the batches in which they are synced. */
  batches: ContentStep[][];
  /** Set folders' permissions. */
  closing: Change[];
}

type IsOneFolder = (a: string, b: string) => boolean;

function withOwnerAccess(folder: SnapshotEntry): SnapshotEntry {
  return { ...folder, mode: folder.mode | 0o700 };
}

function inBatches(steps: readonly ContentStep[]): ContentStep[][] {
  const size = steps.length < BATCH_FROM ? 1 : BATCH_FILES;
  return Array.from({ length: Math.ceil(steps.length / size) }, (_, at) => steps.slice(at * size, (at + 1) * size));
}

/**
 * For each folder that is made, the removed one that the disk takes it for. That may hold files that are not ours to
 * remove.
 */
function respeltFolders(writes: readonly Change[], isOneFolder: IsOneFolder): Map<string, Change> {
  const keyOf = (folder: string, path: string) => `${folder}/${foldedName(baseName(path))}`;
  const gone = writes.filter(({ from, to }) => from?.type === "folder" && !to);
  const removed = new Map(gone.map((write) => [keyOf(parentPath(write.path), write.path), write]));
  const respelt = new Map<string, Change>();
  for (const { path, from, to } of removed.size > 0 ? writes : []) {
    const key = keyOf(respelt.get(parentPath(path))?.path ?? parentPath(path), path);
    const twin = !from && to?.type === "folder" ? removed.get(key) : undefined;
    if (!twin || !isOneFolder(twin.path, path)) continue;
    respelt.set(path, twin);
    removed.delete(key);
  }
  return respelt;
}

export function reversedStep(step: Step): Step {
  return step.renamedFrom === undefined ? reversed(step) : { ...step, path: step.renamedFrom, renamedFrom: step.path };
}

/** `writes` are sorted. */
export function stepsOf(writes: readonly Change[], isOneFolder: IsOneFolder = () => false): Steps {
  const opening: Change[] = [];
  const removing: Change[] = [];
  const creating: Step[] = [];
  const writing: ContentStep[] = [];
  const closing: Change[] = [];
  const respelt = respeltFolders(writes, isOneFolder);
  const renamed = new Set(respelt.values().map(({ path }) => path));
  for (const { path, from, to } of writes) {
    const old = from?.type === "folder" ? withOwnerAccess(from) : from;
    const stays = from && to && isContent(from) === isContent(to);
    if (from?.type === "folder") opening.push({ path, from, to: old });
    if (from && !stays && !renamed.has(path)) removing.push({ path, from: old });
    if (to && isContent(to)) writing.push({ path, from: stays ? from : undefined, to });
    if (to?.type !== "folder") continue;
    const twin = respelt.get(path);
    const open = stays ? old : withOwnerAccess(twin?.from ?? to);
    // By now its parent has the new spelling, so a folder with the same name in a renamed one is in place.
    const renamedFrom = twin && childPath(parentPath(path), baseName(twin.path));
    if (!stays && renamedFrom !== path) creating.push({ path, to: open, renamedFrom });
    closing.push({ path, from: open, to });
  }
  const isNeeded = ({ from, to }: Change) => !sameEntry(from, to);
  return {
    preparing: [...opening, ...removing.reverse(), ...creating].filter(isNeeded),
    batches: inBatches(writing.filter(isNeeded)),
    closing: closing.reverse().filter(isNeeded),
  };
}

export function temporaryFor(path: string, placeInBatch: number): string {
  return childPath(parentPath(path), `${TEMPORARY}${placeInBatch || ""}`);
}

/** Every temporary file that these writes, or taking them back, may leave if they are cut short. */
export function temporariesOf(writes: readonly Change[]): Set<string> {
  return new Set([
    ...writes.map(({ path }) => temporaryFor(path, 0)),
    ...stepsOf(writes).batches.flatMap((batch) => batch.map(({ path }, place) => temporaryFor(path, place))),
  ]);
}
