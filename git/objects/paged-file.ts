import { fstatSync, readSync } from "node:fs";
import { OpenFile } from "./open-file";

const PAGE_BYTES = 16 << 10;

/**
 * A file that never changes, read as its parts are needed. `Bun.mmap` would do, but it opens a file for writing, which
 * git's read-only files allow only to root.
 */
export class PagedFile {
  readonly size: number;
  /** The system gives it memory only where it is filled. */
  private readonly data: Buffer;
  private readonly isLoaded: Uint8Array;
  private readonly file: OpenFile;

  constructor(path: string) {
    this.file = new OpenFile(path);
    this.size = fstatSync(this.file.fd).size;
    this.data = Buffer.allocUnsafe(this.size);
    this.isLoaded = new Uint8Array(Math.ceil(this.size / PAGE_BYTES));
    if (this.size > PAGE_BYTES) return;
    this.load(0, this.size);
    this.close();
  }

  /** A buffer as long as the file, in which at least this range has been filled. */
  load(at: number, length: number): Buffer {
    for (let page = Math.floor(at / PAGE_BYTES); page * PAGE_BYTES < at + length; page++) {
      if (this.isLoaded[page] === 1) continue;
      const start = page * PAGE_BYTES;
      const bytes = Math.min(PAGE_BYTES, this.size - start);
      if (bytes <= 0 || readSync(this.file.fd, this.data, start, bytes, start) < bytes)
        throw new Error("file is cut short");
      this.isLoaded[page] = 1;
    }
    return this.data;
  }

  /** A later `load` opens it again. */
  close(): void {
    this.file.close();
  }
}
