import { childPath, compareText, isWithin, lineage, parentPath } from "../base/paths";
import { mergeFiles } from "../merge/files";
import { platform } from "../platform/current";
import type { Repository } from "../repository/repository";
import { type Change, isContent, type Skipped, touchesContent } from "../snapshot/compare";
import type { SnapshotPolicy } from "../snapshot/policy";
import { takeSnapshot } from "../snapshot/scan";
import { type SnapshotEntry, SnapshotView, sameEntry } from "../snapshot/view";
import { type Unsaveable, WorktreeReader } from "./worktree-reader";

/** What to do with a path that is not as a change expects it. */
export type OnConflict = "refuse" | "merge" | "force";

export interface Plan {
  /** From what is on disk to what should be, sorted. */
  writes: Change[];
  conflicts: string[];
  skipped: Skipped[];
  /** Conflicts that were resolved by merging or by force. */
  resolved: string[];
}

type State = SnapshotEntry | Unsaveable | undefined;

const NEW_FOLDER: SnapshotEntry = { type: "folder", id: "", mode: 0o777 & ~platform.umask() };

/** A folder's permissions are no reason to hold up the file that takes its place. */
function matches(state: State, entry: SnapshotEntry | undefined): boolean {
  return (
    state?.type !== "unsaveable" && (sameEntry(state, entry) || (state?.type === "folder" && entry?.type === "folder"))
  );
}

/** Plays changes, in order, on a picture of the worktree. It reads only the paths that they name, and writes none. */
class Planner {
  private readonly reader: WorktreeReader;
  private readonly found = new Map<string, State>();
  private readonly wanted = new Map<string, SnapshotEntry | undefined>();
  private readonly conflicts = new Set<string>();
  private readonly resolved = new Set<string>();
  private readonly skipped = new Map<string, string>();
  private present: SnapshotView | undefined;

  constructor(
    private readonly repository: Repository,
    private readonly policy: SnapshotPolicy,
    private readonly onConflict: OnConflict,
  ) {
    this.reader = new WorktreeReader(repository);
  }

  play(change: Change): void {
    const { path, from, to } = change;
    const state = this.state(path);
    if (!touchesContent(change)) {
      // Folders give way: one that the user has removed, replaced or given other permissions stays so.
      if (to && from ? state?.type === "folder" && state.mode === from.mode : matches(state, from))
        this.wanted.set(path, to);
    } else if (matches(state, to)) return;
    else if (matches(state, from)) this.wanted.set(path, to);
    else this.settle(change, state);
  }

  finish(): Plan {
    for (const [path, entry] of [...this.wanted]) if (entry && !matches(this.disk(path), entry)) this.makeWay(path);
    // Deepest first, so that a folder is judged after those inside it.
    for (const path of [...this.wanted.keys()].sort().reverse()) {
      if (this.disk(path)?.type === "folder" && this.state(path)?.type !== "folder") this.clearFolder(path);
    }
    const writes = [...this.wanted].flatMap(([path, to]): Change[] => {
      const from = this.disk(path);
      return from?.type === "unsaveable" || sameEntry(from, to) ? [] : [{ path, from, to }];
    });
    return {
      writes: [...writes, ...this.readOnlyParents(writes)].sort((a, b) => compareText(a.path, b.path)),
      conflicts: [...this.conflicts].sort(),
      resolved: [...this.resolved].filter((path) => !this.skipped.has(path)).sort(),
      skipped: Array.from(this.skipped, ([path, reason]) => ({ path, reason })),
    };
  }

  /** A folder that is among the writes, even unchanged, is opened up while they are made. */
  private readOnlyParents(writes: readonly Change[]): Change[] {
    const written = new Set(writes.map(({ path }) => path));
    return [...new Set(writes.map(({ path }) => parentPath(path)))].flatMap((path) => {
      const folder = path && !written.has(path) ? this.disk(path) : undefined;
      return folder?.type === "folder" && !(folder.mode & 0o200) ? [{ path, from: folder, to: folder }] : [];
    });
  }

  private disk(path: string): State {
    if (!this.found.has(path)) {
      const entry = this.reader.entry(path);
      const tooLarge =
        entry?.type === "file" &&
        !this.repository.objects.has(entry.id) &&
        (this.reader.stat(path)?.size ?? 0) > this.policy.maxFileBytes;
      this.found.set(path, tooLarge ? { type: "unsaveable", reason: "too_large" } : entry);
    }
    return this.found.get(path);
  }

  private state(path: string): State {
    return this.wanted.has(path) ? this.wanted.get(path) : this.disk(path);
  }

  /** Whether the path is now as the change wants it, or merged. */
  private settle({ path, from, to }: Change, state: State): boolean {
    const merged = this.onConflict === "merge" ? this.merge(path, from, state, to) : undefined;
    if (!merged && this.onConflict !== "force") {
      this.conflicts.add(path);
      return false;
    }
    if (state?.type === "unsaveable") {
      this.skipped.set(path, state.reason);
      return false;
    }
    this.wanted.set(path, merged ?? to);
    this.resolved.add(path);
    return true;
  }

  private merge(
    path: string,
    base: SnapshotEntry | undefined,
    ours: State,
    theirs: SnapshotEntry | undefined,
  ): SnapshotEntry | undefined {
    if (base?.type !== "file" || ours?.type !== "file" || theirs?.type !== "file") return undefined;
    const { objects } = this.repository;
    const readOurs = () => objects.find(ours.id)?.content ?? this.reader.content(path, ours);
    const { entry, conflict } = mergeFiles(objects, base, ours, theirs, undefined, readOurs);
    return conflict ? undefined : entry;
  }

  /** Sees to it that every folder above a path to be written will be a real folder. */
  private makeWay(path: string): void {
    for (const folder of [...lineage(parentPath(path))].reverse()) {
      const state = this.state(folder);
      if (state?.type === "folder") continue;
      const disk = this.disk(folder);
      if (!state) this.wanted.set(folder, disk?.type === "folder" ? disk : NEW_FOLDER);
      else if (!this.settle({ path: folder, to: NEW_FOLDER }, state)) {
        this.wanted.delete(path);
        return;
      }
    }
  }

  /** A folder goes only once it is empty. If a file needs its place, whatever is left inside is a conflict. */
  private clearFolder(folder: string): void {
    const inside = (path: string) => this.reader.list(path).map((name) => childPath(path, name));
    const stays = (path: string) => !this.wanted.has(path) || this.wanted.get(path) !== undefined;
    const left = inside(folder).filter(stays);
    if (left.length === 0) return;
    if (!isContent(this.wanted.get(folder))) this.wanted.delete(folder);
    else if (this.onConflict !== "force") for (const path of left) this.conflicts.add(path);
    else if (this.holdsUncaptured(folder)) {
      this.wanted.delete(folder);
      this.skipped.set(folder, "occupied");
    } else {
      for (const path of left) {
        if (this.disk(path)?.type === "folder") left.push(...inside(path));
        this.wanted.set(path, undefined);
      }
      this.resolved.add(folder);
    }
  }

  private holdsUncaptured(folder: string): boolean {
    this.present ??= new SnapshotView(this.repository.objects, takeSnapshot(this.repository, this.policy));
    const kept = [...this.present.uncaptured.keys(), ...this.present.repositories];
    return kept.some((path) => isWithin(path, folder) || isWithin(folder, path));
  }
}

export function planRestore(
  repository: Repository,
  policy: SnapshotPolicy,
  changes: Iterable<Change>,
  onConflict: OnConflict,
): Plan {
  const planner = new Planner(repository, policy, onConflict);
  for (const change of changes) planner.play(change);
  return planner.finish();
}
