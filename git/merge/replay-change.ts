import { isBinary } from "../base/text";
import type { ObjectStore } from "../objects/store";
import type { Change } from "../snapshot/compare";
import { type SnapshotEntry, sameEntry } from "../snapshot/view";
import { mergeFiles } from "./files";
import { mergeInTheirFavour } from "./text";

/**
 * What a path holds once a change is made to it, when it may no longer be as the change found it. A change that is
 * there already leaves it as it is. Undefined if the two collide.
 */
export function replayChange(
  objects: ObjectStore,
  current: SnapshotEntry | undefined,
  { from, to }: Pick<Change, "from" | "to">,
): { entry: SnapshotEntry | undefined } | undefined {
  if (sameEntry(current, from) || sameEntry(current, to)) return { entry: to };
  if (from?.type !== "file" || current?.type !== "file" || to?.type !== "file") return undefined;
  // A partial clone may lack the user's own blobs.
  if (![from, current, to].every(({ id }) => objects.has(id))) return undefined;
  const { entry, conflict } = mergeFiles(objects, from, current, to);
  return conflict ? undefined : { entry };
}

export function containsChange(
  objects: ObjectStore,
  current: SnapshotEntry | undefined,
  change: Pick<Change, "from" | "to">,
): boolean {
  const replayed = replayChange(objects, current, change);
  return replayed !== undefined && sameEntry(replayed.entry, current);
}

/** Like `replayChange`, but the change wins: in the lines that collide if the file is text, and else in all of it. */
export function forceChange(
  objects: ObjectStore,
  current: SnapshotEntry | undefined,
  change: Pick<Change, "from" | "to">,
): SnapshotEntry | undefined {
  const replayed = replayChange(objects, current, change);
  if (replayed) return replayed.entry;
  const { from, to } = change;
  if (from?.type !== "file" || current?.type !== "file" || to?.type !== "file") return to;
  const [base, ours, theirs] = [from, current, to].map(({ id }) => objects.find(id)?.content);
  if (!base || !ours || !theirs || [base, ours, theirs].some(isBinary)) return to;
  const mode = from.mode === to.mode ? current.mode : to.mode;
  return { type: "file", id: objects.write("blob", mergeInTheirFavour(base, ours, theirs)), mode };
}
