/** `fstatat` through FFI. Against `lstat`, it resolves no folder twice and allocates nothing. */
import { type Pointer, ptr } from "bun:ffi";
import { constants } from "node:fs";
import { bindLibc } from "../platform/libc";
import { HEADER_BYTES, layoutOf } from "./cache-block";
import { STAMP_BYTES, type Stamp, sameTime } from "./stamp";

const AT_FDCWD = -100;
const AT_SYMLINK_NOFOLLOW = 0x100;
const AT_EMPTY_PATH = 0x1000;
const FOLDER = constants.O_RDONLY | constants.O_DIRECTORY | constants.O_NOFOLLOW;
/** Where `st_mode` lies in Linux's `struct stat`, in 32-bit words. The other fields agree on both. */
const MODE_WORD = process.platform !== "linux" ? undefined : { x64: 6, arm64: 4 }[process.arch as string];

function bind() {
  return bindLibc({
    openat: { args: ["i32", "ptr", "i32"], returns: "i32" },
    fstatat: { args: ["i32", "ptr", "ptr", "i32"], returns: "i32" },
    close: { args: ["i32"], returns: "i32" },
  });
}

export class NativeStat {
  private readonly words = new Uint32Array(new ArrayBuffer(256));
  private readonly result = ptr(this.words);

  private constructor(
    private readonly libc: NonNullable<ReturnType<typeof bind>>,
    private readonly modeWord: number,
  ) {}

  /** Undefined where the system's layout is not known. */
  static bind(): NativeStat | undefined {
    const libc = MODE_WORD === undefined ? undefined : bind();
    return libc && MODE_WORD ? new NativeStat(libc, MODE_WORD) : undefined;
  }

  /** Whether the folder whose cache block starts at `at`, and all its files, still have the stat data in it. */
  checker(rootFd: number, data: Uint8Array): (at: number) => boolean {
    const view = new DataView(data.buffer, data.byteOffset, data.length);
    const base = ptr(data);
    const holds = (fd: number, name: number, flags: number, stamp: number) =>
      this.libc.fstatat(fd, (base + name) as Pointer, this.result, flags) === 0 &&
      sameTime(this.time(22), view.getFloat64(stamp, true)) &&
      sameTime(this.time(26), view.getFloat64(stamp + 8, true)) &&
      this.size() === view.getFloat64(stamp + 16, true) &&
      this.word(2) === view.getUint32(stamp + 24, true) &&
      this.word(this.modeWord) === view.getUint32(stamp + 28, true);
    return (at) => {
      const { fileCount, namesAt } = layoutOf(view, at);
      const fd = this.libc.openat(rootFd, (base + namesAt) as Pointer, FOLDER);
      if (fd < 0) return false;
      let name = namesAt;
      while (data[name] !== 0) name++;
      let stamp = at + HEADER_BYTES;
      let same = holds(fd, name, AT_EMPTY_PATH, stamp);
      for (let remaining = fileCount; same && remaining > 0; remaining--) {
        stamp += STAMP_BYTES;
        same = holds(fd, ++name, AT_SYMLINK_NOFOLLOW, stamp);
        while (data[name] !== 0) name++;
      }
      this.libc.close(fd);
      return same;
    };
  }

  /** The stat data of paths in a folder, all given as byte strings. Undefined for any that this way fails to get. */
  stamps(folder: string, names: readonly string[]): (Stamp | undefined)[] {
    const data = Buffer.from(`${folder}\0${names.join("\0")}\0`, "latin1");
    const fd = this.libc.openat(AT_FDCWD, data, FOLDER);
    if (fd < 0) return [];
    let at = folder.length + 1;
    const stamps = names.map((name) => {
      const isThere = this.libc.fstatat(fd, ptr(data, at), this.result, AT_SYMLINK_NOFOLLOW) === 0;
      at += name.length + 1;
      if (!isThere) return undefined;
      const [mtimeMs, ctimeMs] = [this.time(22), this.time(26)];
      return { mtimeMs, ctimeMs, size: this.size(), ino: this.word(2), mode: this.word(this.modeWord) };
    });
    this.libc.close(fd);
    return stamps;
  }

  private word(index: number): number {
    return this.words[index] ?? 0;
  }

  private time(index: number): number {
    return this.word(index) * 1000 + this.word(index + 2) / 1e6;
  }

  private size(): number {
    return this.word(12) + this.word(13) * 2 ** 32;
  }
}
