import { closeSync, fstatSync, openSync, readSync } from "node:fs";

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
  private fd: number | undefined;

  constructor(private readonly path: string) {
    this.fd = openSync(path, "r");
    this.size = fstatSync(this.fd).size;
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
      this.fd ??= openSync(this.path, "r");
      if (bytes <= 0 || readSync(this.fd, this.data, start, bytes, start) < bytes) throw new Error("file is cut short");
      this.isLoaded[page] = 1;
    }
    return this.data;
  }

  /** A later `load` opens it again. */
  close(): void {
    if (this.fd !== undefined) closeSync(this.fd);
    this.fd = undefined;
  }
}
