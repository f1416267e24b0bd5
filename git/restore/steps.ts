/** The order in which a restore's writes are made, and the temporary names that they use. */
import { childPath, parentPath } from "../base/paths";
import { type Change, isContent } from "../snapshot/compare";
import { type SnapshotEntry, sameEntry } from "../snapshot/view";

const TEMPORARY = ".mendcode-restore.tmp";

/** A restore of this many files syncs them in batches, since each sync waits for the disk. */
const BATCH_FROM = 100;
const BATCH_FILES = 64;

/** A step that puts a file or link in place. */
export interface ContentStep extends Change {
  to: SnapshotEntry;
}

/** Steps that are each one atomic call, in an order that works backwards too. */
export interface Steps {
  /** Make folders writable, remove (deepest first), and create folders. */
  preparing: Change[];
  /** Files and links, in the batches in which they are synced. */
  batches: ContentStep[][];
  /** Set folders' permissions. */
  closing: Change[];
}

function withOwnerAccess(folder: SnapshotEntry): SnapshotEntry {
  return { ...folder, mode: folder.mode | 0o700 };
}

function inBatches(steps: readonly ContentStep[]): ContentStep[][] {
  const size = steps.length < BATCH_FROM ? 1 : BATCH_FILES;
  return Array.from({ length: Math.ceil(steps.length / size) }, (_, at) => steps.slice(at * size, (at + 1) * size));
}

/** `writes` are sorted. */
export function stepsOf(writes: readonly Change[]): Steps {
  const opening: Change[] = [];
  const removing: Change[] = [];
  const creating: Change[] = [];
  const writing: ContentStep[] = [];
  const closing: Change[] = [];
  for (const { path, from, to } of writes) {
    const old = from?.type === "folder" ? withOwnerAccess(from) : from;
    const stays = from && to && isContent(from) === isContent(to);
    if (from?.type === "folder") opening.push({ path, from, to: old });
    if (from && !stays) removing.push({ path, from: old });
    if (to && isContent(to)) writing.push({ path, from: stays ? from : undefined, to });
    if (to?.type !== "folder") continue;
    if (!stays) creating.push({ path, to: withOwnerAccess(to) });
    closing.push({ path, from: stays ? old : withOwnerAccess(to), to });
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
