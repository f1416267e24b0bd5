import { closeSync, openSync, writeFileSync } from "node:fs";
import { inFolderOf, lstatIfPresent, removeIfPresent } from "../base/disk";
import { platform } from "../platform/current";
import { UNFINISHED } from "./store";

/** Files that are written aside and synced together, which costs the disk one flush, and then renamed in order. */
export class StagedFiles implements Disposable {
  private readonly fds: number[] = [];
  private readonly waiting: { temporary: string; path: string }[] = [];

  /** For a file that only the holder of the repository's lock writes. */
  add(path: string, text: string): void {
    const temporary = path + UNFINISHED;
    // One that a crash left may be another user's, which we could not overwrite.
    if (lstatIfPresent(temporary)) removeIfPresent(temporary);
    const fd = inFolderOf(temporary, () => openSync(temporary, "wx"));
    this.addOpened(fd, temporary, path, () => text);
  }

  /** Takes over a temporary file that the caller has made, such as git's lock on a ref. */
  addOpened(fd: number, temporary: string, path: string, text: () => string | Buffer): void {
    const previous = this.fds.at(-1);
    if (previous !== undefined) platform.startSync(previous);
    this.fds.push(fd);
    this.waiting.push({ temporary, path });
    writeFileSync(fd, text());
  }

  commit(): void {
    platform.syncAll(this.fds);
    for (const { temporary, path } of [...this.waiting]) {
      platform.rename(temporary, path);
      this.waiting.shift();
    }
  }

  [Symbol.dispose](): void {
    for (const fd of this.fds) closeSync(fd);
    for (const { temporary } of this.waiting) removeIfPresent(temporary);
  }
}
