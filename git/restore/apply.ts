import {
  chmodSync,
  closeSync,
  fchmodSync,
  lchownSync,
  mkdirSync,
  openSync,
  renameSync,
  rmdirSync,
  symlinkSync,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import { lstatIfPresent, removeIfPresent } from "../base/disk";
import { errno } from "../base/errors";
import { childPath, onDisk, parentPath } from "../base/paths";
import { platform } from "../platform/current";
import type { Repository } from "../repository/repository";
import { type Change, isContent, reversed } from "../snapshot/compare";
import { type SnapshotEntry, sameEntry } from "../snapshot/view";
import { requireSafeWrites, unsafeWrite } from "./safe-paths";
import { changedMeanwhile, WorktreeReader } from "./worktree-reader";

export const TEMPORARY = ".mendcode-restore.tmp";

function withOwnerAccess(folder: SnapshotEntry): SnapshotEntry {
  return { ...folder, mode: folder.mode | 0o700 };
}

/** Sets the permissions in the same call. A crash before a separate chmod would look like a change by the user. */
function makeFolder(path: string | Buffer, mode: number): void {
  using _umask = platform.setUmask(0);
  mkdirSync(path, mode);
}

/**
 * Splits sorted writes into steps that are each one atomic call, in an order that works backwards too:
 * make folders writable, remove (deepest first), create and replace, then set folders' permissions.
 */
function atomicSteps(writes: readonly Change[]): Change[] {
  const opening: Change[] = [];
  const removing: Change[] = [];
  const writing: Change[] = [];
  const closing: Change[] = [];
  for (const { path, from, to } of writes) {
    const old = from?.type === "folder" ? withOwnerAccess(from) : from;
    const stays = from && to && isContent(from) === isContent(to);
    if (from?.type === "folder") opening.push({ path, from, to: old });
    if (from && !stays) removing.push({ path, from: old });
    if (isContent(to)) writing.push({ path, from: stays ? from : undefined, to });
    if (to?.type !== "folder") continue;
    if (!stays) writing.push({ path, to: withOwnerAccess(to) });
    closing.push({ path, from: stays ? old : withOwnerAccess(to), to });
  }
  return [...opening, ...removing.reverse(), ...writing, ...closing.reverse()].filter(
    ({ from, to }) => !sameEntry(from, to),
  );
}

/** Carries out a plan's writes in one worktree, or takes back as many of them as were made. */
export class WorktreeWriter {
  private readonly reader: WorktreeReader;

  /** Pass false for `sync` in a new worktree, which has nothing to lose in a power cut. */
  constructor(
    private readonly repository: Repository,
    private readonly root: string,
    private readonly sync = true,
  ) {
    this.reader = new WorktreeReader(repository, root);
  }

  apply(writes: readonly Change[]): void {
    requireSafeWrites(writes);
    for (const step of atomicSteps(writes)) {
      if (!this.isReady(step)) throw changedMeanwhile(step.path);
      this.perform(step);
    }
  }

  /** Safe to repeat. A path that someone has changed since `apply` is left alone. */
  rollBack(writes: readonly Change[]): void {
    // `apply` refuses unsafe writes before it makes any, so there is nothing to take back.
    if (unsafeWrite(writes) !== undefined) return;
    for (const folder of new Set(writes.map(({ path }) => parentPath(path)))) {
      const temporary = childPath(folder, TEMPORARY);
      if (this.reader.stat(temporary)) removeIfPresent(onDisk(this.root, temporary));
    }
    for (const step of atomicSteps(writes).reverse().map(reversed)) {
      try {
        if (this.isReady(step)) this.perform(step);
      } catch (error) {
        if (errno(error) !== "ENOTEMPTY") throw error;
      }
    }
  }

  private isReady({ path, from, to }: Change): boolean {
    if (!from) return this.reader.isReachable(path) && !lstatIfPresent(onDisk(this.root, path));
    const found = this.reader.entry(path);
    if (found?.type === "folder" && from.type === "folder" && !to) return true;
    return found?.type !== "unsaveable" && sameEntry(found, from);
  }

  private perform({ path, from, to }: Change): void {
    const target = onDisk(this.root, path);
    if (!to) (from?.type === "folder" ? rmdirSync : unlinkSync)(target);
    else if (to.type === "folder") {
      if (!from) {
        makeFolder(target, to.mode);
        this.copyOwner(target, parentPath(path));
      }
      if (from || ((lstatIfPresent(target)?.mode ?? 0) & 0o7777) !== to.mode) chmodSync(target, to.mode);
    } else {
      const content = this.repository.objects.read(to.id, "blob");
      const temporary = onDisk(this.root, childPath(parentPath(path), TEMPORARY));
      const ownedLike = from ? path : parentPath(path);
      if (to.type === "link") {
        symlinkSync(content, temporary);
        this.copyOwner(temporary, ownedLike);
      } else this.writeFile(temporary, content, to.mode, ownedLike);
      renameSync(temporary, target);
    }
  }

  /** When run as root, as in a container, gives `file` the owner of `ownedLike`, so that the user can still edit it. */
  private copyOwner(file: string | Buffer, ownedLike: string): void {
    const owner = platform.isRootUser() ? lstatIfPresent(onDisk(this.root, ownedLike)) : undefined;
    if (owner?.uid) lchownSync(file, owner.uid, owner.gid);
  }

  private writeFile(file: string | Buffer, content: Buffer, mode: number, ownedLike: string): void {
    const fd = openSync(file, "wx", 0o600);
    try {
      writeFileSync(fd, content);
      this.copyOwner(file, ownedLike);
      fchmodSync(fd, mode);
      if (this.sync) platform.sync(fd);
    } finally {
      closeSync(fd);
    }
  }
}
