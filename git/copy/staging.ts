/**
 * Copies are made in a folder of their own inside the new checkout, and each part is then renamed into its place. So
 * after a crash there is never half a `node_modules` that passes for a whole one.
 */

import { constants, copyFileSync, lstatSync, mkdirSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { copyFile } from "node:fs/promises";
import { removeIfPresent } from "../base/disk";
import { errno, isAbsent } from "../base/errors";
import { baseName, decodeName, forSystem, onDisk, parentPath, toByteString } from "../base/paths";
import { platform } from "../platform/current";
import { type Checkouts, retarget } from "./links";
import type { Selection } from "./selection";
import { type Stamps, sizeAndTimeOf } from "./stamps";
import type { Entry, Part } from "./survey";

export const STAGING_FOLDER = ".mendcode-copying";

/** The system calls run on Bun's threads. More than this was no faster. */
const AT_ONCE = 8;
/** Each worker takes a run of files, since two that create files in one folder wait for each other. */
const IN_A_ROW = 32;

const MAX_SHIM_BYTES = 64 << 10;

export interface Staged {
  stamps: Stamps;
  place(): void;
}

export class Staging implements Disposable {
  private readonly folder: string;
  /** By the device that holds the original. */
  private readonly clones = new Map<number, boolean>();
  private parts = 0;

  constructor(
    private readonly checkouts: Checkouts,
    private readonly selection: Selection,
  ) {
    this.folder = `${checkouts.to}/${STAGING_FOLDER}`;
    // Recorded files may have anything under that name, such as a link.
    platform.removeTree(this.folder);
    mkdirSync(this.folder, { mode: 0o700 });
    writeFileSync(`${this.folder}/.gitignore`, "*\n");
  }

  /** Finds out by trying, once for each file system. */
  canClone({ path, stat }: Entry): boolean {
    const known = this.clones.get(stat.dev);
    if (known !== undefined) return known;
    const trial = `${this.folder}/trial`;
    try {
      copyFileSync(onDisk(this.checkouts.from, path), trial, constants.COPYFILE_FICLONE_FORCE);
      this.clones.set(stat.dev, true);
    } catch (error) {
      if (!errno(error)) throw error;
      // A file that cannot be read says nothing about the others, and will not be copied anyway.
      if (isAbsent(error) || errno(error) === "EACCES") return true;
      this.clones.set(stat.dev, false);
    }
    removeIfPresent(trial);
    return this.canClone({ path, stat });
  }

  /** `onCopied` is called for each file, and stops the work if it throws. A part that fails leaves nothing behind. */
  async stage(part: Part, onCopied: (entry: Entry) => void): Promise<Staged> {
    const top = `${this.folder}/${this.parts++}`;
    const stagedPath = ({ path }: Entry) => forSystem<string>(top + path.slice(part.path.length));
    const stamps: Stamps = new Map();
    const others = part.entries.filter(({ stat }) => !stat.isDirectory());
    const work = async () => {
      try {
        while (others.length > 0) {
          for (const entry of others.splice(-IN_A_ROW)) {
            const copy = stagedPath(entry);
            if (await this.copy(entry, copy, part.isCloned)) stamps.set(entry.path, sizeAndTimeOf(lstatSync(copy)));
            onCopied(entry);
          }
        }
      } finally {
        // Stops the other workers, if this one has failed.
        others.length = 0;
      }
    };
    try {
      // The owner may always write, or the worktree could not be removed again.
      for (const entry of part.entries)
        if (entry.stat.isDirectory()) mkdirSync(stagedPath(entry), { mode: entry.stat.mode | 0o700 });
      const workers = await Promise.allSettled(Array.from({ length: AT_ONCE }, work));
      for (const worker of workers) if (worker.status === "rejected") throw worker.reason;
    } catch (error) {
      platform.removeTree(top);
      throw error;
    }
    const { to } = this.checkouts;
    return {
      stamps,
      place() {
        mkdirSync(onDisk(to, parentPath(part.path)), { recursive: true });
        platform.rename(top, onDisk(to, part.path));
      },
    };
  }

  [Symbol.dispose](): void {
    platform.removeTree(this.folder);
  }

  /** In place of a link, pnpm puts a script in `.bin` that looks for modules by the checkout's absolute path. */
  private retargetShim(copy: string | Buffer): void {
    const [from, to] = [this.checkouts.from, this.checkouts.to].map((root) => `${toByteString(root)}/`);
    const script = readFileSync(copy, "latin1");
    if (from && to && script.startsWith("#!") && script.includes(from))
      writeFileSync(copy, script.split(from).join(to), "latin1");
  }

  /** False if the original has gone, or cannot be read. */
  private async copy({ path, stat }: Entry, copy: string | Buffer, isCloned: boolean): Promise<boolean> {
    const original = onDisk(this.checkouts.from, path);
    try {
      if (stat.isSymbolicLink()) {
        const target = retarget(this.checkouts, path, decodeName(platform.readLink(original)));
        platform.makeLink(forSystem<string>(target), copy);
        return true;
      }
      await copyFile(original, copy, constants.COPYFILE_EXCL | (isCloned ? constants.COPYFILE_FICLONE : 0));
    } catch (error) {
      this.selection.noteUnreadable(path, error);
      return false;
    }
    if (baseName(parentPath(path)) === ".bin" && stat.size <= MAX_SHIM_BYTES) this.retargetShim(copy);
    // With its old time, a build's output is older than the sources that were just checked out, and is built again.
    utimesSync(copy, stat.atime, stat.mtime);
    return true;
  }
}
