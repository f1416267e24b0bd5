/** Saves folders in memory and puts them back, which takes a fraction of the time of `find -delete` and `cp -a`. */
import {
  chmodSync,
  existsSync,
  lstatSync,
  lutimesSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  type Stats,
  symlinkSync,
  writeFileSync,
} from "node:fs";

interface Entry {
  path: string;
  stat: Stats;
  /** A file's bytes or a link's target. A folder has none. */
  content?: Buffer;
}

interface FingerprintOptions {
  /** The paths that count, if not all do. */
  only?: RegExp;
  /** What counts in place of a file's bytes. */
  contentOf?(path: string, content: Buffer): Buffer | string;
}

/** A path and all that is below it, each folder before what it holds. */
function entriesAt(base: string, path: string): Entry[] {
  const full = `${base}/${path}`;
  const stat = lstatSync(full, { throwIfNoEntry: false });
  if (!stat) return [];
  if (stat.isSymbolicLink()) return [{ path, stat, content: readlinkSync(full, "buffer") }];
  if (!stat.isDirectory()) return [{ path, stat, content: readFileSync(full) }];
  const names = readdirSync(full).sort();
  return [{ path, stat }, ...names.flatMap((name) => entriesAt(base, `${path}/${name}`))];
}

export class DiskState {
  constructor(
    private readonly entries: Entry[],
    private readonly kept: Set<string>,
    private readonly savedAt: number,
  ) {}

  /**
   * A hash of every name, type, permission and byte, and of the time of each file that is older than the image.
   * Inodes and times of change count only for kept files. All others are new after each `restore`, so two runs have
   * the same note of them only if it holds in neither.
   */
  fingerprint({ only, contentOf }: FingerprintOptions = {}): string {
    const hasher = new Bun.CryptoHasher("sha256");
    for (const { path, stat, content } of this.entries) {
      if (only && !only.test(path)) continue;
      hasher.update(`${path}\0${stat.mode}\0`);
      if (!content) continue;
      const age = stat.mtimeMs <= this.savedAt ? stat.mtimeMs : "new";
      const identity = this.kept.has(path) ? `${stat.ino} ${stat.ctimeMs}` : "";
      const counted = contentOf?.(path, content) ?? content;
      hasher.update(`${age} ${identity} ${counted.length}\0`).update(counted);
    }
    return hasher.digest("hex");
  }
}

export class DiskImage {
  private readonly entries: Entry[];
  private readonly kept: Set<string>;
  private readonly savedAt = Date.now();

  /**
   * @param covers Which of the names in `base` belong to the image, now or later.
   * @param kept Paths that, if they exist now, are never removed or overwritten, since they are known by their inodes.
   */
  constructor(
    private readonly base: string,
    private readonly covers: (name: string) => boolean,
    kept: string[],
  ) {
    this.entries = this.read();
    this.kept = new Set(this.entries.map(({ path }) => path).filter((path) => kept.includes(path)));
  }

  restore(): void {
    for (const name of this.names()) this.clear(name);
    for (const entry of this.entries) this.create(entry);
    // Last, since a new file changes the time of its folder.
    for (const { path, stat } of this.entries) {
      if (!this.kept.has(path)) lutimesSync(`${this.base}/${path}`, stat.atimeMs / 1000, stat.mtimeMs / 1000);
    }
  }

  /** What is on disk now. */
  state(): DiskState {
    return new DiskState(this.read(), this.kept, this.savedAt);
  }

  private names(): string[] {
    return readdirSync(this.base).filter(this.covers).sort();
  }

  private read(): Entry[] {
    return this.names().flatMap((name) => entriesAt(this.base, name));
  }

  private clear(path: string): void {
    const full = `${this.base}/${path}`;
    if (!this.kept.has(path)) rmSync(full, { recursive: true });
    else if (lstatSync(full).isDirectory()) for (const name of readdirSync(full)) this.clear(`${path}/${name}`);
  }

  private create({ path, stat, content }: Entry): void {
    const full = `${this.base}/${path}`;
    if (this.kept.has(path) && existsSync(full)) return;
    if (!content) mkdirSync(full);
    else if (stat.isSymbolicLink()) symlinkSync(content, full);
    else writeFileSync(full, content);
    if (!stat.isSymbolicLink()) chmodSync(full, stat.mode);
  }
}
