import {
  chmodSync,
  closeSync,
  fchmodSync,
  lchownSync,
  mkdirSync,
  openSync,
  rmdirSync,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import { lstatIfPresent, removeIfPresent } from "../base/disk";
import { errno, GitError } from "../base/errors";
import { isWithin, onDisk, parentPath } from "../base/paths";
import { collectIfLarge } from "../objects/memory";
import { platform } from "../platform/current";
import type { Repository } from "../repository/repository";
import type { Change } from "../snapshot/compare";
import { sameEntry } from "../snapshot/view";
import { requireSafeWrites, unsafeWrite } from "./safe-paths";
import { type ContentStep, reversedStep, type Step, type Steps, stepsOf, temporariesOf, temporaryFor } from "./steps";
import { changedMeanwhile, WorktreeReader } from "./worktree-reader";

/** Sets the permissions in the same call. A crash before a separate chmod would look like a change by the user. */
function makeFolder(path: string | Buffer, mode: number): void {
  using _umask = platform.setUmask(0);
  mkdirSync(path, mode);
}

/** The disk is known to make links, unless it is another than the repository's. */
function makeLink(target: Buffer, link: string | Buffer, path: string): void {
  try {
    platform.makeLink(target, link);
  } catch (error) {
    if (!["ENOSYS", "ENOTSUP", "EPERM"].includes(errno(error) ?? "")) throw error;
    throw new GitError(
      "unsupported",
      `${path} is a link, and no link can be made there.`,
      "Use another disk, or run `git config core.symlinks false` to get each link as a plain file.",
    );
  }
}

/** Carries out a plan's writes in one worktree, or takes back as many of them as were made. */
export class WorktreeWriter {
  private readonly reader: WorktreeReader;
  private readonly busyFolders: string[] = [];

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
    const { preparing, batches, closing } = this.stepsOf(writes);
    const take = (step: Step) => {
      if (!this.isReady(step)) throw this.whyNotReady(step);
      this.perform(step);
    };
    preparing.forEach(take);
    for (const batch of batches) this.writeBatch(batch);
    closing.forEach(take);
  }

  /** Safe to repeat. A path that someone has changed since `apply` is left alone. */
  rollBack(writes: readonly Change[]): void {
    // `apply` refuses unsafe writes before it makes any, so there is nothing to take back.
    if (unsafeWrite(writes) !== undefined) return;
    for (const temporary of temporariesOf(writes)) {
      if (this.reader.stat(temporary)) removeIfPresent(onDisk(this.root, temporary));
    }
    const { preparing, batches, closing } = this.stepsOf(writes);
    for (const step of [...preparing, ...batches.flat(), ...closing].reverse().map(reversedStep)) {
      try {
        if (this.isReady(step)) this.perform(step);
      } catch (error) {
        if (errno(error) !== "ENOTEMPTY") throw error;
      }
    }
  }

  private stepsOf(writes: readonly Change[]): Steps {
    return stepsOf(
      writes.map((write) => this.reader.fitted(write)),
      (a, b) => this.reader.isOneFolder(a, b),
    );
  }

  private whyNotReady({ path, from }: Change): GitError {
    const twin = from ? undefined : this.reader.twinOf(path);
    if (twin === undefined) return changedMeanwhile(path);
    return new GitError(
      "conflict",
      `${path} and ${twin} cannot both exist, since this disk takes their names for one.`,
      "Rename one of them, or work on a disk that keeps them apart.",
    );
  }

  private isReady({ path, from, to, renamedFrom }: Step): boolean {
    if (renamedFrom) return this.reader.stat(renamedFrom)?.isDirectory() === true && !this.reader.stat(path);
    if (!from) return this.reader.isReachable(path) && !lstatIfPresent(onDisk(this.root, path));
    const found = this.reader.entry(path);
    if (found?.type === "folder" && from.type === "folder" && !to) return true;
    return found?.type !== "unsaveable" && sameEntry(found, from);
  }

  private perform({ path, from, to, renamedFrom }: Step): void {
    const target = onDisk(this.root, path);
    if (renamedFrom) {
      platform.rename(onDisk(this.root, renamedFrom), target);
      this.reader.noteWrite(renamedFrom, false);
    } else if (!to && from?.type === "folder") {
      if (!this.removeFolder(path)) return;
    } else if (!to) platform.outwaitHolders(() => unlinkSync(target));
    else if (to.type === "folder") {
      if (!from) {
        makeFolder(target, to.mode);
        this.copyOwner(target, parentPath(path));
      }
      const hasMode = !from && ((lstatIfPresent(target)?.mode ?? 0) & 0o7777) === to.mode;
      if (!hasMode && this.reader.keeps === "modes") chmodSync(target, to.mode);
    } else this.writeBatch([{ path, from, to }]);
    this.reader.noteWrite(path, to !== undefined);
  }

  /** Windows cannot remove a folder that a shell is in. It then stays, empty, with the folders above it. */
  private removeFolder(path: string): boolean {
    if (this.busyFolders.some((busy) => isWithin(busy, path))) return false;
    try {
      platform.outwaitHolders(() => rmdirSync(onDisk(this.root, path)));
      return true;
    } catch (error) {
      if (errno(error) !== "EBUSY") throw error;
      this.busyFolders.push(path);
      return false;
    }
  }

  /** All of the batch is on the disk under temporary names before any of it takes a file's place. */
  private writeBatch(batch: readonly ContentStep[]): void {
    const temporaries = batch.map(({ path }, place) => onDisk(this.root, temporaryFor(path, place)));
    const fds: number[] = [];
    try {
      for (const [place, step] of batch.entries()) this.writeTemporary(step, temporaries[place] ?? "", fds);
      if (this.sync) platform.syncAll(fds);
    } finally {
      for (const fd of fds) closeSync(fd);
    }
    for (const [place, step] of batch.entries()) {
      if (!this.isReady(step)) throw this.whyNotReady(step);
      platform.rename(temporaries[place] ?? "", onDisk(this.root, step.path));
      this.reader.noteWrite(step.path, true);
    }
  }

  /** A file is left open, and added to `fds`. */
  private writeTemporary({ path, from, to }: ContentStep, temporary: string | Buffer, fds: number[]): void {
    if (!this.reader.isReachable(path)) throw changedMeanwhile(path);
    const content = this.repository.objects.read(to.id, "blob");
    const ownedLike = from ? path : parentPath(path);
    if (to.type === "link" && !this.reader.needsStandIn(path)) {
      makeLink(content, temporary, path);
      this.copyOwner(temporary, ownedLike);
      return;
    }
    const fd = openSync(temporary, "wx", this.reader.keeps === "nothing" && to.type === "file" ? to.mode : 0o600);
    fds.push(fd);
    writeFileSync(fd, content);
    this.copyOwner(temporary, ownedLike);
    if (this.reader.keeps !== "nothing") fchmodSync(fd, to.type === "link" ? 0o644 : to.mode);
    if (this.sync) platform.startSync(fd);
    collectIfLarge(content.length);
  }

  /** When run as root, as in a container, gives `file` the owner of `ownedLike`, so that the user can still edit it. */
  private copyOwner(file: string | Buffer, ownedLike: string): void {
    const owner = platform.isRootUser() ? lstatIfPresent(onDisk(this.root, ownedLike)) : undefined;
    if (owner?.uid) lchownSync(file, owner.uid, owner.gid);
  }
}
