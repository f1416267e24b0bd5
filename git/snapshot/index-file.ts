import { lstatIfPresent, readIfPresent } from "../base/disk";
import { GitError } from "../base/errors";
import { compareText } from "../base/paths";
import { HASH_BYTES } from "../objects/object";

const STAT_BYTES = 40;
const EXTENDED = 0x4000;
const SKIP_WORKTREE = 0x4000;
const INTENT_TO_ADD = 0x2000;

/** One entry of the user's index. `record` and `at` locate its stat data and id, which few callers need. */
export interface IndexEntry {
  /** A byte string. A folder left out of a sparse index ends in `/`. */
  path: string;
  record: Buffer;
  at: number;
  /** Its place among all the entries. */
  position: number;
  /** Left out of a sparse checkout. */
  skipped: boolean;
  /** The id is that of the file when it had this stat data. False for a side of a conflict, and after `git add -N`. */
  isStaged: boolean;
}

interface Parsed {
  entries: IndexEntry[];
  /** The `link` extension of a split index. */
  link?: Buffer;
}

function parse(data: Buffer, hashBytes: number): Parsed {
  const version = data.readUInt32BE(4);
  if (data.toString("latin1", 0, 4) !== "DIRC" || version < 2 || version > 4) throw new Error("unknown version");
  const checksum = data.subarray(-hashBytes);
  // `index.skipHash` leaves zeros.
  if (checksum.some(Boolean)) {
    const hashName = hashBytes === HASH_BYTES.sha1 ? "sha1" : "sha256";
    if (!Bun.CryptoHasher.hash(hashName, data.subarray(0, -hashBytes)).equals(checksum))
      throw new Error("bad checksum");
  }
  const text = data.toString("latin1");
  const entries: IndexEntry[] = [];
  let at = 12;
  let path = "";
  for (let remaining = data.readUInt32BE(8); remaining > 0; remaining--) {
    let nameAt = at + STAT_BYTES + hashBytes + 2;
    const flags = data.readUInt16BE(nameAt - 2);
    const more = flags & EXTENDED ? data.readUInt16BE(nameAt) : 0;
    if (flags & EXTENDED) nameAt += 2;
    let dropped = path.length;
    if (version === 4) {
      dropped = -1;
      for (let byte = 0x80; byte >= 0x80; dropped = (dropped + 1) * 128 + (byte & 0x7f))
        byte = data.readUInt8(nameAt++);
    }
    const end = text.indexOf("\0", nameAt);
    if (end < 0 || dropped > path.length) throw new Error("bad path");
    path = path.slice(0, path.length - dropped) + text.slice(nameAt, end);
    const isStaged = (flags & 0x3000) === 0 && !(more & INTENT_TO_ADD);
    entries.push({ path, record: data, at, position: entries.length, skipped: (more & SKIP_WORKTREE) !== 0, isStaged });
    at = version === 4 ? end + 1 : at + ((end - at + 8) & ~7);
  }
  let link: Buffer | undefined;
  while (at + 8 <= data.length - hashBytes) {
    const name = text.slice(at, at + 4);
    const end = at + 8 + data.readUInt32BE(at + 4);
    // A name in capitals marks an extension that readers may pass over.
    if (name === "link") link = data.subarray(at + 8, end);
    else if (name !== "sdir" && !/^[A-Z]/.test(name)) throw new Error(`unknown extension ${JSON.stringify(name)}`);
    at = end;
  }
  if (at !== data.length - hashBytes) throw new Error("wrong length");
  return { entries, link };
}

/** The set bits below `limit` of the run-length-compressed (EWAH) bitmap at `start`, and its end. */
function readBitmap(data: Buffer, start: number, limit: number): { bits: number[]; end: number } {
  const wordsEnd = start + 8 + data.readUInt32BE(start + 4) * 8;
  const bits: number[] = [];
  let bit = 0;
  for (let at = start + 8; at < wordsEnd; ) {
    const marker = data.readBigUInt64BE(at);
    at += 8;
    const runEnd = bit + Number((marker >> 1n) & 0xffffffffn) * 64;
    if (marker & 1n) for (; bit < Math.min(runEnd, limit); bit++) bits.push(bit);
    bit = runEnd;
    for (let literals = Number(marker >> 33n); literals > 0; literals--, at += 8) {
      const word = data.readBigUInt64BE(at);
      for (let shift = 0n; shift < 64n; shift++, bit++) if ((word >> shift) & 1n && bit < limit) bits.push(bit);
    }
  }
  return { bits, end: wordsEnd + 4 };
}

function joinSplitIndex(gitDir: string, own: IndexEntry[], link: Buffer, hashBytes: number): IndexEntry[] {
  const sharedId = link.toString("hex", 0, hashBytes);
  if (/^0+$/.test(sharedId)) return own;
  const sharedFile = readIfPresent(`${gitDir}/sharedindex.${sharedId}`);
  if (!sharedFile) throw new Error("its shared part is missing");
  const shared = parse(sharedFile, hashBytes).entries;
  let replacements = 0;
  let deleted = new Set<number>();
  if (link.length > hashBytes) {
    const deletions = readBitmap(link, hashBytes, shared.length);
    deleted = new Set(deletions.bits);
    for (const position of readBitmap(link, deletions.end, shared.length).bits) {
      const replacement = own[replacements++];
      if (replacement) shared[position] = { ...replacement, path: shared[position]?.path ?? "" };
    }
  }
  const joined = [...shared.filter((_, position) => !deleted.has(position)), ...own.slice(replacements)];
  return joined.sort((a, b) => compareText(a.path, b.path)).map((entry, position) => ({ ...entry, position }));
}

/** The user's index in any version, split or sparse. It is only ever read. */
export class IndexFile {
  readonly entries: IndexEntry[] = [];
  /** When the index was written. Stat data that is not older than this proves nothing. */
  readonly writtenAt: number;
  private lastFound = -1;

  constructor(
    gitDir: string,
    private readonly hashBytes: number,
  ) {
    this.writtenAt = lstatIfPresent(`${gitDir}/index`)?.mtimeMs ?? 0;
    const data = readIfPresent(`${gitDir}/index`);
    if (!data) return;
    try {
      const { entries, link } = parse(data, hashBytes);
      this.entries = link ? joinSplitIndex(gitDir, entries, link, hashBytes) : entries;
    } catch (error) {
      const reason = error instanceof RangeError || !(error instanceof Error) ? "it is cut short" : error.message;
      const hint = "If `git status` fails too, remove the index and run `git reset`; staged changes become unstaged.";
      throw new GitError("damaged", `Git's index in ${gitDir} cannot be read: ${reason}.`, hint);
    }
  }

  find(path: string): IndexEntry | undefined {
    const entry = this.firstFrom(path);
    return entry?.path === path ? entry : undefined;
  }

  /** Whether the path is tracked, or is a folder that holds something tracked. */
  tracks(path: string): boolean {
    return this.find(path) !== undefined || (this.firstFrom(`${path}/`)?.path.startsWith(`${path}/`) ?? false);
  }

  idOf({ record, at }: IndexEntry): string {
    return record.toString("hex", at + STAT_BYTES, at + STAT_BYTES + this.hashBytes);
  }

  modeOf({ record, at }: IndexEntry): number {
    return record.readUInt32BE(at + 24);
  }

  /** Every entry's id, one after another. */
  ids(): Uint8Array {
    const ids = new Uint8Array(new SharedArrayBuffer(this.entries.length * this.hashBytes));
    let end = 0;
    for (const { record, at } of this.entries)
      for (let byte = 0; byte < this.hashBytes; byte++) ids[end++] = record[at + STAT_BYTES + byte] ?? 0;
    return ids;
  }

  statOf({ record, at }: IndexEntry): { ctimeMs: number; mtimeMs: number; ino: number; size: number } {
    const time = (offset: number) =>
      record.readUInt32BE(at + offset) * 1000 + record.readUInt32BE(at + offset + 4) / 1e6;
    return {
      ctimeMs: time(0),
      mtimeMs: time(8),
      ino: record.readUInt32BE(at + 20),
      size: record.readUInt32BE(at + 36),
    };
  }

  private firstFrom(path: string): IndexEntry | undefined {
    // A scan asks for paths nearly in the index's own order.
    if (this.entries[this.lastFound + 1]?.path === path) return this.entries[++this.lastFound];
    let low = 0;
    let high = this.entries.length;
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.entries[middle]?.path ?? "") < path) low = middle + 1;
      else high = middle;
    }
    this.lastFound = low;
    return this.entries[low];
  }
}
