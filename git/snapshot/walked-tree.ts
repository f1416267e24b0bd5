import { lstatSync, type Stats } from "node:fs";
import { errno, isAbsent } from "../base/errors";
import { baseName, childPath, lineage, onDisk, parentPath } from "../base/paths";
import { CachedFolder } from "./cache-block";
import type { Visit } from "./walk";

/** A captured file, by path and blob id. */
export interface FileVersion {
  path: string;
  id: string;
}

/** Looks up paths in a finished walk, without decoding the folders that it took from the cache. */
export class WalkedTree {
  readonly visits = new Map<string, Visit>();
  private readonly untouchedFolders = new Set<string>();

  constructor(
    private readonly root: string,
    top: Visit,
  ) {
    this.add(top);
  }

  private add(visit: Visit): void {
    const { path, subfolders } = visit.folder;
    this.visits.set(path, visit);
    for (const [position, { name }] of subfolders.entries()) {
      const child = visit.children[position];
      if (child instanceof CachedFolder) this.untouchedFolders.add(childPath(path, name));
      else if (child) this.add(child);
    }
  }

  /** Whether the path lies in a folder that has not changed since the last scan. */
  isUntouched(path: string): boolean {
    return [...lineage(parentPath(path))].some((folder) => this.untouchedFolders.has(folder));
  }

  /** The blob that this scan found at the path, if it entered the path's folder. */
  visitedId(path: string): string | undefined {
    return this.visits.get(parentPath(path))?.folder.files.get(baseName(path))?.id;
  }

  /** The blob that a file of the last scan has now. Undefined if the file is no longer captured. */
  currentId({ path, id }: FileVersion): string | undefined {
    return this.isUntouched(path) ? id : this.visitedId(path);
  }

  stat(path: string): Stats | "absent" | "unreadable" {
    try {
      return lstatSync(onDisk(this.root, path));
    } catch (error) {
      if (!errno(error)) throw error;
      return isAbsent(error) ? "absent" : "unreadable";
    }
  }
}
