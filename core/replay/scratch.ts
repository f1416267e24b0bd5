import { chmodSync, lstatSync, mkdtempSync, rmdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { makeFolders, namesIn, realPath } from "../../git/base/disk";
import type { Environment } from "../../git/base/environment";
import { errno } from "../../git/base/errors";
import { childPath, compareText, isWithin, onDisk, toByteString } from "../../git/base/paths";
import { platform } from "../../git/platform/current";
import { dirname } from "../../git/platform/paths";
import type { Repository } from "../../git/repository/repository";
import { WorktreeWriter } from "../../git/restore/apply";
import { WorktreeReader } from "../../git/restore/worktree-reader";
import { type Change, compareSnapshots } from "../../git/snapshot/compare";
import { isLink } from "../../git/snapshot/folder";
import { NativeStat } from "../../git/snapshot/native-stat";
import { emptySnapshot } from "../../git/snapshot/snapshot";
import { isRacy, type Stamp, sameStamp } from "../../git/snapshot/stamp";
import { type SnapshotEntry, SnapshotView, sameEntry } from "../../git/snapshot/view";

interface Shown {
  entry: SnapshotEntry;
  file: string | Buffer;
  /** Absent while the file is so new that it could change without its times moving. */
  stamp?: Stamp;
}

function statOf(file: string | Buffer) {
  try {
    return lstatSync(file);
  } catch {
    return undefined;
  }
}

/** Removes a path even if a command has left read-only folders in it, as Go does in its module cache. */
function removeAll(root: string, path: string): void {
  const open = (folder: string) => {
    const file = onDisk(root, folder);
    if (!statOf(file)?.isDirectory()) return;
    chmodSync(file, 0o700);
    for (const name of namesIn(file)) open(childPath(folder, name));
  };
  const remove = () => platform.removeTree(onDisk(root, path));
  try {
    remove();
  } catch {
    open(path);
    remove();
  }
}

/** For a command in a scratch checkout. */
export function scratchVariables(root: string): Environment {
  return {
    // The temporary folder may lie inside a repository, which the command must not take for its own.
    GIT_CEILING_DIRECTORIES: dirname(root),
    // Python knows a source by its size and its time in seconds, and two turns can agree in both.
    PYTHONDONTWRITEBYTECODE: "1",
  };
}

/**
 * A temporary folder that shows one snapshot after another, and in which the user's commands may do anything.
 * Recorded paths are always as recorded. Whatever else a command has made, such as dependencies, stays.
 */
export class ScratchCheckout implements Disposable {
  private readonly base = realPath(mkdtempSync(`${tmpdir()}/mendcode-scratch-`));
  readonly root = `${this.base}/files`;
  private readonly shown = new Map<string, Shown>();
  private readonly native = NativeStat.bind();
  private view: SnapshotView;

  constructor(private readonly repository: Repository) {
    this.view = new SnapshotView(repository.objects, emptySnapshot(repository.objects));
  }

  show(view: SnapshotView): void {
    this.mendRoot();
    const changes = compareSnapshots(this.view, view);
    this.view = view;
    for (const { path } of changes) this.shown.delete(path);
    const stale = new Map(this.disturbed());
    for (const { path, to } of changes) {
      if (to) stale.set(path, to.type === "folder" ? { ...to, mode: to.mode | 0o700 } : to);
    }
    // Parents first, so that nothing is reached through a link that a command has put in a folder's place.
    const writes = [...stale].sort(([a], [b]) => compareText(a, b)).flatMap(([path, to]) => this.makeWay(path, to));
    // Not captured is not absent: a file that has since become ignored is still needed.
    for (const change of changes.toReversed()) if (!change.to && !view.blindSpot(change.path)) this.remove(change);
    new WorktreeWriter(this.repository, this.root, false).apply(writes);
    for (const [path, entry] of stale) this.shown.set(path, { entry, file: onDisk(this.root, path) });
  }

  [Symbol.dispose](): void {
    removeAll(this.base, "");
  }

  /** A new one each time, since commands and `removeAll` change the folders behind a reader's back. */
  private get reader(): WorktreeReader {
    return new WorktreeReader(this.repository, this.root);
  }

  private mendRoot(): void {
    if (statOf(this.root)?.isDirectory()) chmodSync(this.root, 0o755);
    else {
      rmSync(this.root, { force: true });
      makeFolders(this.root);
    }
  }

  /** The recorded paths that a command has changed or removed. */
  private disturbed(): [string, SnapshotEntry][] {
    const now = Date.now();
    const lostFolders: string[] = [];
    const found: [string, SnapshotEntry][] = [];
    const stamps = this.native?.stamps(toByteString(this.root), Array.from(this.shown.keys(), toByteString));
    let position = 0;
    for (const [path, shown] of this.shown) {
      const { entry, file, stamp } = shown;
      const stat = stamps?.[position++] ?? statOf(file);
      if (stat && stamp && sameStamp(stat, stamp)) continue;
      const { reader } = this;
      const onDiskNow = stat && reader.entry(path);
      if (
        stat &&
        onDiskNow?.type !== "unsaveable" &&
        sameEntry(onDiskNow, reader.fitted<Change>({ path, to: entry }).to)
      ) {
        shown.stamp = isRacy(stat, now) ? undefined : stat;
        continue;
      }
      found.push([path, entry]);
      if (entry.type === "folder" && stat && isLink(stat.mode)) lostFolders.push(path);
    }
    // Seen through a link, a file that was moved away with its folder looks untouched.
    for (const [path, { entry }] of lostFolders.length > 0 ? this.shown : []) {
      if (lostFolders.some((folder) => isWithin(path, folder))) found.push([path, entry]);
    }
    return found;
  }

  /** Clears a path, and returns the write that is still needed. A folder keeps what is in it. */
  private makeWay(path: string, to: SnapshotEntry): Change[] {
    const stat = this.reader.stat(path);
    if (stat?.isDirectory() && to.type === "folder") {
      chmodSync(onDisk(this.root, path), to.mode);
      return [];
    }
    if (stat) removeAll(this.root, path);
    return [{ path, to }];
  }

  private remove({ path, from }: Change): void {
    const stat = this.reader.statIfReadable(path);
    try {
      if (stat?.isDirectory() && from?.type === "folder") rmdirSync(onDisk(this.root, path));
      else if (stat) removeAll(this.root, path);
    } catch (error) {
      if (errno(error) !== "ENOTEMPTY") throw error;
    }
  }
}
