import { childPath, compareText, lineage } from "../base/paths";
import { FOLDER, type TreeEntry } from "../objects/tree";
import { type SnapshotEntry, type SnapshotView, sameEntry } from "./view";

/** An undefined side is absent. */
export interface Change {
  path: string;
  from?: SnapshotEntry;
  to?: SnapshotEntry;
  /** Its content belongs among the protected copies, and must reach no other objects. */
  isProtected?: boolean;
}

export interface Skipped {
  path: string;
  reason: string;
}

export function reversed({ path, from, to, isProtected }: Change): Change {
  return isProtected ? { path, from: to, to: from, isProtected } : { path, from: to, to: from };
}

export function isContent(entry: SnapshotEntry | undefined): entry is SnapshotEntry {
  return entry !== undefined && entry.type !== "folder";
}

/** Whether a file or link is involved, and not just folders. */
export function touchesContent({ from, to }: Change): boolean {
  return isContent(from) || isContent(to);
}

/** Every path whose entry differs, sorted. Subtrees with the same id are not read. */
export function compareSnapshots(before: SnapshotView, after: SnapshotView): Change[] {
  const changes = new Map<string, Change>();
  const addIfChanged = (path: string, from: SnapshotEntry | undefined, to: SnapshotEntry | undefined) => {
    if (!sameEntry(from, to)) changes.set(path, { path, from, to });
  };
  const sameDefaults = Bun.deepEquals(before.defaults, after.defaults);
  const descend = (folder: string, a: TreeEntry | undefined, b: TreeEntry | undefined): void => {
    if (sameDefaults && a?.id === b?.id) return;
    const older = a?.mode === FOLDER ? before.trees.list(a.id) : undefined;
    const newer = b?.mode === FOLDER ? after.trees.list(b.id) : undefined;
    for (const name of new Set([...(older?.keys() ?? []), ...(newer?.keys() ?? [])])) {
      const from = older?.get(name);
      const to = newer?.get(name);
      if (sameDefaults && from?.id === to?.id && from?.mode === to?.mode) continue;
      const path = childPath(folder, name);
      addIfChanged(path, before.entry(path, from), after.entry(path, to));
      if (from?.mode === FOLDER || to?.mode === FOLDER) descend(path, from, to);
    }
  };
  descend("", { mode: FOLDER, id: before.snapshot.files }, { mode: FOLDER, id: after.snapshot.files });
  if (before.snapshot.meta !== after.snapshot.meta) {
    for (const view of [before, after]) {
      for (const path of [...view.emptyFolders, ...view.permissions.keys()])
        addIfChanged(path, before.entry(path), after.entry(path));
    }
  }
  return [...changes.values()].sort((a, b) => compareText(a.path, b.path));
}

export interface KnownChanges {
  changes: Change[];
  /** Paths that changed, or may have, but cannot be put back. */
  skipped: Skipped[];
  /** Uncaptured paths that were there before and are gone. */
  vanished: string[];
}

export function vanishedPaths(before: SnapshotView, after: SnapshotView): string[] {
  return [...before.uncaptured].flatMap(([path, reason]) =>
    reason === "sparse" || after.entry(path) || after.blindSpot(path) ? [] : [path],
  );
}

/** The changes of which both sides are known. A path that one side did not capture is skipped, not taken for absent. */
export function knownChanges(before: SnapshotView, after: SnapshotView): KnownChanges {
  const skipped = new Map<string, string>();
  const vanished = vanishedPaths(before, after);
  for (const path of vanished) skipped.set(path, before.uncaptured.get(path) ?? "");
  for (const [path, reason] of after.uncaptured) {
    if (reason !== "sparse" && !before.blindSpot(path)) skipped.set(path, reason);
  }
  for (const path of before.repositories) {
    if (!after.repositories.has(path) && !after.blindSpot(path)) skipped.set(`${path}/.git`, "repository");
  }
  // A new nested repository is skipped whole. Undoing its files would leave a `.git` that shows them all as deleted.
  const hadFiles = (path: string) => before.trees.find(before.snapshot.files, path) !== undefined;
  const arrived = new Set([...after.repositories].filter((path) => !before.repositories.has(path) && !hadFiles(path)));
  const changes = compareSnapshots(before, after).filter(({ path, from, to }) => {
    const blind = (from ? undefined : before.blindSpot(path)) ?? (to ? undefined : after.blindSpot(path));
    const repository = arrived.size > 0 ? [...lineage(path)].findLast((folder) => arrived.has(folder)) : undefined;
    if (blind) skipped.set(blind.path, blind.reason);
    else if (repository) skipped.set(repository, "repository");
    return !blind && !repository;
  });
  return { changes, skipped: Array.from(skipped, ([path, reason]) => ({ path, reason })), vanished };
}
