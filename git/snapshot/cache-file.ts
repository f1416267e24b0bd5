/**
 * The stat cache is a log: each scan adds the blocks that have changed, then a summary that names the root's block, and
 * last writes the prefix, which names the summary. Nothing is synced. Each part is checked by the one that names it, so
 * whatever a crash has torn reads as damaged.
 */
import { closeSync, constants, openSync, readSync, writeSync } from "node:fs";
import { inFolderOf, lstatIfPresent, READ_IN_PLACE, readIfPresent, removeIfPresent } from "../base/disk";
import { errno } from "../base/errors";
import { type Block, type BlockPlace, CachedFolder, DamagedCache, withOffsets } from "./cache-block";
import type { DiskTraits } from "./disk-traits";
import type { MoveMemory } from "./moved-in";
import type { DefaultModes, Snapshot } from "./snapshot";
import type { WatchMemory } from "./suspects";

/** Seeds the checksum, so that a cache in another layout reads as damaged. Change it with the layout. */
const LAYOUT = 3n;
/** The summary's checksum (u64), offset and size (u32 each). */
const PREFIX_BYTES = 16;
/** The log is written anew once the blocks that nothing names take this share of the rest, and this much. */
const MAX_DEAD_SHARE = 0.25;
const MAX_DEAD_BYTES = 64 << 10;

export interface CacheSummary {
  /** A hash of the settings that the scan ran under, and of this summary's version. */
  policy: string;
  root: BlockPlace;
  snapshot: Snapshot;
  defaults: DefaultModes;
  /** The hashes of the folders' parts of `meta/`, combined. If this is unchanged, so is `meta/`. A stored key. */
  notes: string;
  moves: MoveMemory;
  disk: DiskTraits;
  /** Absent if the scan went without a watcher. */
  watch?: WatchMemory;
}

/** The summary, and where the log ends. */
export interface CacheHead {
  summary: CacheSummary;
  end: number;
}

export interface StatCache extends CacheHead {
  data: Buffer;
  root: CachedFolder;
}

/** Undefined if the cache is missing or damaged: the scan then starts afresh. */
function unlessUnusable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (errno(error) || error instanceof DamagedCache) return undefined;
    throw error;
  }
}

function readInto(file: string, buffer: Buffer, position = 0): Buffer {
  const fd = openSync(file, READ_IN_PLACE);
  try {
    return buffer.subarray(0, readSync(fd, buffer, 0, buffer.length, position));
  } finally {
    closeSync(fd);
  }
}

export function readHead(file: string): CacheHead | undefined {
  return unlessUnusable(() => {
    const stat = lstatIfPresent(file);
    const prefix = stat?.isFile() ? readInto(file, Buffer.alloc(PREFIX_BYTES)) : undefined;
    if (!stat || prefix?.length !== PREFIX_BYTES) return undefined;
    const [at, size] = [prefix.readUInt32LE(8), prefix.readUInt32LE(12)];
    const text = at + size <= stat.size ? readInto(file, Buffer.alloc(size), at) : undefined;
    if (!text || Bun.hash.xxHash3(text, LAYOUT) !== prefix.readBigUInt64LE(0)) return undefined;
    return { summary: JSON.parse(text.toString()), end: at + size };
  });
}

export function readSummary(file: string): CacheSummary | undefined {
  return readHead(file)?.summary;
}

function cacheIn(data: Buffer, head: CacheHead): StatCache {
  const view = new DataView(data.buffer, data.byteOffset, data.length);
  return { ...head, data, root: new CachedFolder(data, view, head.summary.root) };
}

/** Reads and checks all of it, into memory that a second thread can see without a copy. */
export function readCache(file: string, head = readHead(file)): StatCache | undefined {
  return unlessUnusable(() => {
    const cache = head && cacheIn(readInto(file, Buffer.from(new SharedArrayBuffer(head.end))), head);
    cache?.root.inOrder();
    return cache;
  });
}

/** Release 0.1.0 wrote one checksum over the whole file. Such a cache is of no use, but it is not damaged. */
export function hasEarlierLayout(file: string): boolean {
  const data = unlessUnusable(() => readIfPresent(file));
  if (!data || data.length < PREFIX_BYTES) return false;
  const end = PREFIX_BYTES + data.readUInt32LE(8) + data.readUInt32LE(12);
  return Bun.hash.xxHash3(data.subarray(8, end), 2n) === data.readBigUInt64LE(0);
}

/** Reads and checks a block only when it is asked for, which may throw `DamagedCache`. Only for the lock's holder. */
export function mapCache(file: string, head: CacheHead): StatCache | undefined {
  return unlessUnusable(() => {
    const { buffer, byteOffset, length } = Bun.mmap(file, { shared: false });
    return cacheIn(Buffer.from(buffer, byteOffset, length), head);
  });
}

/** Collects one scan's additions to the log, or a whole new log. */
export class CacheWriter {
  private readonly parts: Buffer[] = [];
  private readonly start: number;
  private end: number;

  constructor(earlier: StatCache | undefined) {
    const dead = earlier ? earlier.end - earlier.root.liveBytes : 0;
    const goesOn = earlier && dead <= Math.max(MAX_DEAD_BYTES, earlier.root.liveBytes * MAX_DEAD_SHARE);
    this.start = goesOn ? earlier.end : PREFIX_BYTES;
    this.end = this.start;
  }

  add({ bytes, block }: { bytes: Buffer; block: Omit<Block, "at"> }): Block {
    return { ...block, at: this.append(bytes) };
  }

  /** For a folder in which nothing has changed, nor below it. */
  keep(folder: CachedFolder): Block {
    if (this.start !== PREFIX_BYTES) return folder;
    const { checksum, pathCount, liveBytes, flags, metaHash } = folder;
    const modes = folder.modes();
    return { ...this.copy(folder), checksum, pathCount, liveBytes, flags, metaHash, modes: () => modes };
  }

  /**
   * Writes in place, since a replacing rename would make some file systems flush megabytes. No block that was read may
   * be used after this. A cache that cannot be written only costs time.
   */
  write(file: string, summary: CacheSummary): void {
    const text = Buffer.from(JSON.stringify(summary));
    const prefix = Buffer.alloc(PREFIX_BYTES);
    prefix.writeBigUInt64LE(Bun.hash.xxHash3(text, LAYOUT));
    prefix.writeUInt32LE(this.append(text), 8);
    prefix.writeUInt32LE(text.length, 12);
    const data = Buffer.concat(this.parts);
    try {
      const fd = inFolderOf(file, () => openSync(file, constants.O_WRONLY | constants.O_CREAT));
      try {
        for (let done = 0; done < data.length; )
          done += writeSync(fd, data, done, data.length - done, this.start + done);
        writeSync(fd, prefix, 0, PREFIX_BYTES, 0);
      } catch (error) {
        // If its worktree goes next, no later scan would replace the half-written file.
        removeIfPresent(file);
        throw error;
      } finally {
        closeSync(fd);
      }
    } catch (error) {
      if (!errno(error)) throw error;
    }
  }

  private copy(folder: CachedFolder): BlockPlace {
    const children = folder.children.map((child) => this.copy(child));
    const bytes = children.length > 0 ? withOffsets(Buffer.from(folder.bytes()), children) : folder.bytes();
    return { at: this.append(bytes), checksum: folder.checksum };
  }

  private append(bytes: Buffer): number {
    this.parts.push(bytes);
    this.end += bytes.length;
    return this.end - bytes.length;
  }
}
