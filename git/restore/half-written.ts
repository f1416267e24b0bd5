import type { ObjectStore } from "../objects/store";
import { type Change, isContent } from "../snapshot/compare";
import { afterWrites } from "../snapshot/edit";
import type { Snapshot } from "../snapshot/snapshot";
import { SnapshotView, sameEntry } from "../snapshot/view";
import { temporariesOf } from "./steps";

/**
 * What a snapshot that was taken before or during these writes would hold, had they all been made first. A path that
 * someone else has changed stays as it is.
 */
export function withWritesFinished(objects: ObjectStore, snapshot: Snapshot, writes: readonly Change[]): Snapshot {
  const view = new SnapshotView(objects, snapshot);
  const toCome = writes.flatMap(({ path, from, to, isProtected }): Change[] => {
    if (isProtected) return [];
    const found = view.entry(path);
    // A folder and a file take each other's place in two steps, with nothing there in between.
    const isHalfWay = !found && from && to && isContent(from) !== isContent(to);
    return sameEntry(found, from) || isHalfWay ? [{ path, from: found, to }] : [];
  });
  for (const path of temporariesOf(writes)) {
    const from = view.entry(path);
    if (from) toCome.push({ path, from });
  }
  return toCome.length > 0 ? afterWrites(objects, view, toCome).snapshot : snapshot;
}
