import { readdirSync, type Stats } from "node:fs";
import { lstatIfPresent } from "../base/disk";
import { errno, GitError } from "../base/errors";
import { baseName, childPath, fromByteString, isWithin, onDisk, parentPath } from "../base/paths";
import type { Repository } from "../repository/repository";
import { hashFile, readContent } from "../snapshot/file-content";
import type { SnapshotEntry } from "../snapshot/view";
import { leavesWorktree, unsafePath } from "./safe-paths";
import { Spellings } from "./spellings";

/** Something on disk that no safety copy could hold, such as a socket. It is never replaced. */
export interface Unsaveable {
  type: "unsaveable";
  reason: "special" | "too_large" | "unreadable";
}

/** No blob above this size is stored or restored, so a larger file need not be hashed to know that it differs. */
const MAX_BLOB_BYTES = 2 ** 31;

function isDenied(error: unknown): boolean {
  return errno(error) === "EACCES" || errno(error) === "EPERM";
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

  constructor(
    private readonly repository: Repository,
    readonly root: string = repository.root,
  ) {
    this.spellings = new Spellings(root);
  }

  /** Whether every folder above the path is a real one. A path that could leave the worktree is refused. */
  isReachable(path: string): boolean {
    if (leavesWorktree(path)) throw unsafePath(path);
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
    return name === baseName(path) ? undefined : childPath(parentPath(path), name);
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
    return readdirSync(onDisk(this.root, folder), "latin1").map(fromByteString);
  }

  entry(path: string): SnapshotEntry | Unsaveable | undefined {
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
      if (!isDenied(error)) throw error;
      return { type: "unsaveable", reason: "unreadable" };
    }
  }

  /** The bytes behind an entry that was read from this path. */
  content(path: string, entry: SnapshotEntry): Buffer {
    const content = readContent(onDisk(this.root, path), entry.type === "link", MAX_BLOB_BYTES);
    if (!content || this.repository.objects.hash("blob", content) !== entry.id) throw changedMeanwhile(path);
    return content;
  }

  /** Where `Readme` and `README` are one file, only the spelling that the folder lists counts as present. */
  private statExactSpelling(path: string): Stats | undefined {
    const stat = lstatIfPresent(onDisk(this.root, path));
    return stat && this.spellings.listedName(path) === baseName(path) ? stat : undefined;
  }
}
