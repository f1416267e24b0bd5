import { childPath, compareText, isWithin, lineage, parentPath } from "../base/paths";
import { isBinary } from "../base/text";
import { mergeFiles } from "../merge/files";
import { platform } from "../platform/current";
import type { RepositoryLock } from "../repository/lock";
import type { Repository } from "../repository/repository";
import { type Change, isContent, type Skipped, touchesContent } from "../snapshot/compare";
import type { SnapshotPolicy } from "../snapshot/policy";
import { takeSnapshot } from "../snapshot/scan";
import { type SnapshotEntry, SnapshotView, sameEntry } from "../snapshot/view";
import { Respelling } from "./respelling";
import { requireWritablePath } from "./safe-paths";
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
  /** The changes that the files had already, and so needed no write. */
  needless: Change[];
  /** The paths of those among them that the files had amid other edits. */
  mergedAlready: string[];
}

/** What is at a path. Undefined if nothing is. */
type PathContent = SnapshotEntry | Unsaveable | undefined;

const NEW_FOLDER: SnapshotEntry = { type: "folder", id: "", mode: 0o777 & ~platform.umask() };

/** Any two folders match, so that a folder's changed permissions do not block the file that replaces it. */
function matches(current: PathContent, entry: SnapshotEntry | undefined): boolean {
  return (
    current?.type !== "unsaveable" &&
    (sameEntry(current, entry) || (current?.type === "folder" && entry?.type === "folder"))
  );
}

/** Plays changes, in order, on a model of the worktree. It reads only the paths that they name, and writes none. */
class Planner {
  private readonly reader: WorktreeReader;
  private readonly respelling: Respelling;
  private readonly found = new Map<string, PathContent>();
  private readonly wanted = new Map<string, SnapshotEntry | undefined>();
  private readonly conflicts = new Set<string>();
  private readonly resolved = new Set<string>();
  private readonly skipped = new Map<string, string>();
  private readonly needless: Change[] = [];
  private readonly mergedAlready: string[] = [];
  /** The results of merges, by id. They hold the user's edits, so only those that will be written are stored. */
  private readonly merged = new Map<string, Buffer>();
  private readonly protectedPaths = new Set<string>();
  private present: SnapshotView | undefined;

  constructor(
    private readonly repository: Repository,
    private readonly lock: RepositoryLock,
    private readonly policy: SnapshotPolicy,
    private readonly onConflict: OnConflict,
    changes: readonly Change[],
  ) {
    this.reader = new WorktreeReader(repository);
    this.respelling = new Respelling(this.reader, changes);
    for (const change of changes) this.play(change);
  }

  private play(recorded: Change): void {
    requireWritablePath(recorded.path);
    const change = this.reader.fitted({ ...recorded, path: this.respelling.reachedBy(recorded.path) });
    const { path, from, to } = change;
    if (change.isProtected) this.protectedPaths.add(path);
    const current = this.plannedAt(path);
    if (!touchesContent(change)) {
      // A folder never conflicts. If the user has removed it, replaced it or changed its permissions, that stays.
      const onlyPermissions = to && from;
      const isAsExpected = onlyPermissions
        ? current?.type === "folder" && current.mode === from.mode
        : matches(current, from);
      if (isAsExpected) this.wanted.set(path, to);
    } else if (matches(current, to)) this.needless.push(recorded);
    else if (matches(current, from) || this.isConvertedByGit(path, current, from)) this.wanted.set(path, to);
    else if (this.hasLinesOf(change, current)) {
      this.needless.push(recorded);
      this.mergedAlready.push(path);
    } else this.resolveConflict(change, current);
  }

  finish(): Plan {
    for (const [path, entry] of [...this.wanted]) if (entry && !matches(this.onDiskAt(path), entry)) this.makeWay(path);
    const renamed = this.respeltFolders();
    for (const [path, entry] of [...this.wanted])
      if (isContent(entry) && !this.onDiskAt(path)) this.clearTwin(path, entry);
    // Deepest first, so that a folder is judged after those inside it.
    for (const path of [...this.wanted.keys()].sort().reverse()) {
      const goes = this.onDiskAt(path)?.type === "folder" && this.plannedAt(path)?.type !== "folder";
      if (goes && !renamed.has(path)) this.clearFolder(path);
    }
    const writes = [...this.wanted].flatMap(([path, to]): Change[] => {
      const from = this.onDiskAt(path);
      if (from?.type === "unsaveable" || sameEntry(from, to)) return [];
      return [this.protectedPaths.has(path) ? { path, from, to, isProtected: true } : { path, from, to }];
    });
    const { objects, local } = this.repository;
    for (const { to, isProtected } of writes) {
      const content = to && this.merged.get(to.id);
      if (content) (isProtected ? local.writableProtectedObjects(this.lock) : objects).write("blob", content);
    }
    return {
      writes: [...writes, ...this.readOnlyParents(writes)].sort((a, b) => compareText(a.path, b.path)),
      conflicts: [...this.conflicts].sort(),
      resolved: [...this.resolved].filter((path) => !this.skipped.has(path)).sort(),
      needless: this.needless,
      mergedAlready: this.mergedAlready,
      skipped: Array.from(this.skipped, ([path, reason]) => ({ path, reason })),
    };
  }

  /** The folders that a new one needs the place of, on a disk that folds names. They are renamed, with all they hold. */
  private respeltFolders(): Set<string> {
    const made = [...this.wanted].filter(([path, entry]) => entry?.type === "folder" && !this.onDiskAt(path));
    return new Set(made.map(([path]) => this.respelling.asItIs(path)));
  }

  /** A file that stays in a respelt folder comes along with it, and may take the place of one that is to be written. */
  private clearTwin(path: string, entry: SnapshotEntry): void {
    const twin = this.respelling.asItIs(path);
    const staying = twin === path ? undefined : this.plannedAt(twin);
    if (!staying) return;
    if (matches(staying, entry) || !this.resolveConflict({ path: twin }, staying)) this.wanted.delete(path);
  }

  /** Read-only folders that hold a write. Listing one, unchanged, makes the writer give it write access meanwhile. */
  private readOnlyParents(writes: readonly Change[]): Change[] {
    const written = new Set(writes.map(({ path }) => path));
    return [...new Set(writes.map(({ path }) => parentPath(path)))].flatMap((path) => {
      const folder = path && !written.has(path) ? this.onDiskAt(path) : undefined;
      return folder?.type === "folder" && !(folder.mode & 0o200) ? [{ path, from: folder, to: folder }] : [];
    });
  }

  private onDiskAt(path: string): PathContent {
    if (!this.found.has(path)) {
      let entry = this.reader.entry(path);
      if (entry?.type === "unsaveable" && entry.reason === "unreadable") {
        this.reader.outwaitHolder(path);
        entry = this.reader.entry(path);
      }
      const tooLarge =
        entry?.type === "file" &&
        !this.protectedPaths.has(path) &&
        !this.repository.objects.has(entry.id) &&
        (this.reader.stat(path)?.size ?? 0) > this.policy.maxFileBytes;
      this.found.set(path, tooLarge ? { type: "unsaveable", reason: "too_large" } : entry);
    }
    return this.found.get(path);
  }

  private plannedAt(path: string): PathContent {
    return this.wanted.has(path) ? this.wanted.get(path) : this.onDiskAt(path);
  }

  /** Merges or forces the change, as `onConflict` says. False if the path has to stay as it is. */
  private resolveConflict({ path, from, to }: Change, current: PathContent): boolean {
    const merged = this.onConflict === "merge" ? this.merge(path, from, current, to) : undefined;
    if (!merged && this.onConflict !== "force") {
      this.conflicts.add(path);
      return false;
    }
    if (current?.type === "unsaveable") {
      this.skipped.set(path, current.reason);
      return false;
    }
    this.wanted.set(path, merged ?? to);
    this.resolved.add(path);
    return true;
  }

  /** With `core.autocrlf`, a stash or a checkout rewrites the line ends of a file that nobody has edited. */
  private isConvertedByGit(path: string, current: PathContent, expected: SnapshotEntry | undefined): boolean {
    const { config, objects } = this.repository;
    const converts = config.flag("core.autocrlf") || config.get("core.autocrlf") === "input";
    if (!converts || current?.type !== "file" || expected?.type !== "file" || current.mode !== expected.mode)
      return false;
    const found =
      this.merged.get(current.id) ?? objects.find(current.id)?.content ?? this.reader.content(path, current);
    const withLf = (content: Buffer) => content.toString("latin1").replaceAll("\r\n", "\n");
    return !isBinary(found) && withLf(found) === withLf(objects.read(expected.id, "blob"));
  }

  /** Whether a file that differs in other lines has this change already. */
  private hasLinesOf({ path, from, to }: Change, state: PathContent): boolean {
    const merged = this.onConflict === "force" ? undefined : this.merge(path, from, state, to);
    return merged !== undefined && matches(state, merged);
  }

  private merge(
    path: string,
    base: SnapshotEntry | undefined,
    ours: PathContent,
    theirs: SnapshotEntry | undefined,
  ): SnapshotEntry | undefined {
    if (base?.type !== "file" || ours?.type !== "file" || theirs?.type !== "file") return undefined;
    const { objects } = this.repository;
    const stored = (id: string) => this.merged.get(id) ?? objects.find(id)?.content;
    const readOurs = () => stored(ours.id) ?? this.reader.content(path, ours);
    const trial = {
      read: (id: string) => stored(id) ?? objects.read(id, "blob"),
      write: (_type: unknown, data: Buffer | string) => {
        const content = Buffer.from(data);
        const id = objects.hash("blob", content);
        this.merged.set(id, content);
        return id;
      },
    };
    const { entry, conflict } = mergeFiles(trial, base, ours, theirs, undefined, readOurs);
    return conflict ? undefined : entry;
  }

  /** Makes sure that every folder above a path to be written will be a real folder. */
  private makeWay(path: string): void {
    for (const folder of [...lineage(parentPath(path))].reverse()) {
      const current = this.plannedAt(folder);
      if (current?.type === "folder") continue;
      const existing = this.onDiskAt(folder);
      if (!current) this.wanted.set(folder, existing?.type === "folder" ? existing : NEW_FOLDER);
      else if (!this.resolveConflict({ path: folder, to: NEW_FOLDER }, current)) {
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
        if (this.onDiskAt(path)?.type === "folder") left.push(...inside(path));
        this.wanted.set(path, undefined);
      }
      this.resolved.add(folder);
    }
  }

  private holdsUncaptured(folder: string): boolean {
    this.present ??= new SnapshotView(this.repository.objects, takeSnapshot(this.repository, this.lock, this.policy));
    const kept = [...this.present.uncaptured.keys(), ...this.present.repositories];
    return kept.some((path) => isWithin(path, folder) || isWithin(folder, path));
  }
}

export function planRestore(
  repository: Repository,
  lock: RepositoryLock,
  policy: SnapshotPolicy,
  changes: Iterable<Change>,
  onConflict: OnConflict,
): Plan {
  return new Planner(repository, lock, policy, onConflict, [...changes]).finish();
}
