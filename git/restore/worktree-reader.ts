import { closeSync, openSync, type Stats } from "node:fs";
import { lstatIfPresent, namesIn, READ_IN_PLACE } from "../base/disk";
import { errno, GitError, isAbsent } from "../base/errors";
import { baseName, childPath, isWithin, onDisk, parentPath } from "../base/paths";
import { platform } from "../platform/current";
import type { Repository } from "../repository/repository";
import type { Change } from "../snapshot/compare";
import type { DiskTraits } from "../snapshot/disk-traits";
import { hashFile, readContent } from "../snapshot/file-content";
import { traitsOf } from "../snapshot/known-traits";
import { RecordedModes } from "../snapshot/recorded-modes";
import type { SnapshotEntry } from "../snapshot/view";
import { isWritablePath, leavesWorktree, unsafePath, unusablePath } from "./safe-paths";
import { Spellings } from "./spellings";

/** Something on disk that no safety copy could hold, such as a socket. It is never replaced. */
export interface Unsaveable {
  type: "unsaveable";
  reason: "special" | "too_large" | "unreadable";
}

/** No blob above this size is stored or restored, so a larger file need not be hashed to know that it differs. */
const MAX_BLOB_BYTES = 2 ** 31;

function isDenied(error: unknown): boolean {
  return ["EACCES", "EPERM", "EBUSY"].includes(errno(error) ?? "");
}

export function changedMeanwhile(path: string): GitError {
  return new GitError("conflict", `${path} changed while files were being restored.`, "Run the command again.");
}

/**
 * Reads single paths of a worktree, never through a link. A folder is checked once for the paths in it that are read
 * in a row, so take a new reader after other programs have had their turn.
 */
export class WorktreeReader {
  /** The folder in which the last path was looked for. It and those above it were real ones. */
  private entered = "";
  private readonly spellings: Spellings;
  private knownDisk: { traits: DiskTraits; modes: RecordedModes } | undefined;

  constructor(
    private readonly repository: Repository,
    readonly root: string = repository.root,
  ) {
    this.spellings = new Spellings(root);
  }

  private get disk(): { traits: DiskTraits; modes: RecordedModes } {
    if (this.knownDisk) return this.knownDisk;
    const traits = traitsOf(this.repository, this.root);
    this.knownDisk = { traits, modes: new RecordedModes(this.repository, this.root, traits) };
    return this.knownDisk;
  }

  /** The change with its modes and links as this worktree can hold them, and as `entry` would then read them. */
  fitted<Fitted extends Change>(change: Fitted): Fitted {
    const { path, from, to } = change;
    const { modes } = this.disk;
    return { ...change, from: from && modes.fitted(path, from), to: to && modes.fitted(path, to) };
  }

  /** Whether a link has to be written as a plain file that holds its target, as git would write it. */
  needsStandIn(path: string): boolean {
    const { traits, modes } = this.disk;
    return !traits.makesLinks || (modes.takesStandIn(path) && !this.stat(path)?.isSymbolicLink());
  }

  get keeps(): DiskTraits["keeps"] {
    return this.disk.traits.keeps;
  }

  /** Whether every folder above the path is a real one. A path that could leave the worktree is refused. */
  isReachable(path: string): boolean {
    if (leavesWorktree(path)) throw unsafePath(path);
    if (!isWritablePath(path)) return false;
    const folder = parentPath(path);
    while (!isWithin(folder, this.entered)) this.entered = parentPath(this.entered);
    while (this.entered !== folder) {
      const slash = folder.indexOf("/", this.entered.length + 1);
      const next = slash < 0 ? folder : folder.slice(0, slash);
      if (!this.statExactSpelling(next)?.isDirectory()) return false;
      this.entered = next;
    }
    return true;
  }

  /** Tells the reader that a path has been made, replaced or removed. */
  noteWrite(path: string, exists: boolean): void {
    if (isWithin(this.entered, path)) this.entered = parentPath(path);
    this.spellings.note(path, exists);
  }

  /** The path that takes this one's place, on a disk that folds names. Its folder has to be spelt as it is there. */
  twinOf(path: string): string | undefined {
    if (!this.isReachable(path) || !lstatIfPresent(onDisk(this.root, path))) return undefined;
    const name = this.spellings.listedName(path);
    if (name === undefined) throw unusablePath(path, "this disk takes it for the short name of another file");
    return name === baseName(path) ? undefined : childPath(parentPath(path), name);
  }

  /** Whether two spellings lead to one folder. */
  isOneFolder(a: string, b: string): boolean {
    const [first, second] = [a, b].map((path) => lstatIfPresent(onDisk(this.root, path)));
    return first?.isDirectory() === true && first.ino === second?.ino;
  }

  stat(path: string): Stats | undefined {
    return this.isReachable(path) ? this.statExactSpelling(path) : undefined;
  }

  statIfReadable(path: string): Stats | undefined {
    try {
      return this.stat(path);
    } catch (error) {
      if (!isDenied(error)) throw error;
      return undefined;
    }
  }

  list(folder: string): string[] {
    return namesIn(onDisk(this.root, folder));
  }

  /** As a snapshot would record it. */
  entry(path: string): SnapshotEntry | Unsaveable | undefined {
    const found = this.find(path);
    return found && found.type !== "unsaveable" ? this.disk.modes.fitted(path, found) : found;
  }

  private find(path: string): SnapshotEntry | Unsaveable | undefined {
    const { objects } = this.repository;
    try {
      const stat = this.stat(path);
      if (!stat) return undefined;
      const mode = stat.mode & 0o7777;
      if (stat.isDirectory()) return { type: "folder", id: "", mode };
      if (stat.size > MAX_BLOB_BYTES) return { type: "unsaveable", reason: "too_large" };
      const target = stat.isSymbolicLink() && readContent(onDisk(this.root, path), true, 0);
      if (target) return { type: "link", id: objects.hash("blob", target), mode: 0 };
      const id = stat.isFile() && hashFile(onDisk(this.root, path), objects.hashName);
      return id ? { type: "file", id, mode } : { type: "unsaveable", reason: "special" };
    } catch (error) {
      // It has gone since `lstat` found it, or a driver's cache still knew it under an old spelling.
      if (isAbsent(error)) return undefined;
      if (!isDenied(error)) throw error;
      return { type: "unsaveable", reason: "unreadable" };
    }
  }

  /** Waits a little for a program that lets nobody else read its file, as only Windows allows. Then it throws. */
  outwaitHolder(path: string): void {
    platform.outwaitHolders(() => {
      try {
        closeSync(openSync(onDisk(this.root, path), READ_IN_PLACE));
      } catch (error) {
        if (errno(error) === "EBUSY") throw error;
      }
    });
  }

  /** The bytes behind an entry that was read from this path. */
  content(path: string, entry: SnapshotEntry): Buffer {
    const isLink = lstatIfPresent(onDisk(this.root, path))?.isSymbolicLink() === true;
    const content = readContent(onDisk(this.root, path), isLink, MAX_BLOB_BYTES);
    if (!content || this.repository.objects.hash("blob", content) !== entry.id) throw changedMeanwhile(path);
    return content;
  }

  /** Where `Readme` and `README` are one file, only the spelling that the folder lists counts as present. */
  private statExactSpelling(path: string): Stats | undefined {
    const stat = lstatIfPresent(onDisk(this.root, path));
    return stat && this.spellings.listedName(path) === baseName(path) ? stat : undefined;
  }
}
