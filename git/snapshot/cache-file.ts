import { closeSync, constants, fstatSync, openSync, readSync, writeFileSync } from "node:fs";
import { inFolderOf, lstatIfPresent, READ_IN_PLACE, removeIfPresent } from "../base/disk";
import { errno } from "../base/errors";
import { CachedFolder } from "./cache-block";
import type { DiskTraits } from "./disk-traits";
import type { MoveMemory } from "./moved-in";
import type { DefaultModes, Snapshot } from "./snapshot";
import type { WatchMemory } from "./suspects";

/** Seeds the checksum, so that a cache in another layout reads as damaged. Change it with the layout. */
const LAYOUT = 2n;
/** A checksum of the rest (u64), then the sizes of the summary and of the blocks (u32 each). */
const PREFIX_BYTES = 16;

export interface CacheSummary {
  /** A hash of the settings that the scan ran under, and of this summary's version. */
  policy: string;
  snapshot: Snapshot;
  defaults: DefaultModes;
  /** The hashes of the folders' parts of `meta/`, combined. If this is unchanged, so is `meta/`. A stored key. */
  notes: string;
  moves: MoveMemory;
  /** Absent from a cache that an earlier release wrote. */
  disk?: DiskTraits;
  /** Absent if the scan went without a watcher. */
  watch?: WatchMemory;
}

export interface StatCache {
  summary: CacheSummary;
  data: Buffer;
  root: CachedFolder;
}

/** Reads a file into memory that a second thread can see without a copy. */
function readShared(file: string): Buffer | undefined {
  const stat = lstatIfPresent(file);
  if (!stat?.isFile()) return undefined;
  const data = Buffer.from(new SharedArrayBuffer(stat.size));
  const fd = openSync(file, READ_IN_PLACE);
  try {
    return data.subarray(0, readSync(fd, data));
  } finally {
    closeSync(fd);
  }
}

/** Undefined if the cache is missing or damaged: the scan then starts afresh. */
export function readCache(file: string): StatCache | undefined {
  let data: Buffer | undefined;
  try {
    data = readShared(file);
  } catch (error) {
    if (!errno(error)) throw error;
  }
  if (!data || data.length < PREFIX_BYTES) return undefined;
  const blocksAt = PREFIX_BYTES + data.readUInt32LE(8);
  const end = blocksAt + data.readUInt32LE(12);
  if (end > data.length || Bun.hash.xxHash3(data.subarray(8, end), LAYOUT) !== data.readBigUInt64LE(0))
    return undefined;
  const root = new CachedFolder(data, new DataView(data.buffer, data.byteOffset, data.length), blocksAt);
  return { summary: JSON.parse(data.toString("utf8", PREFIX_BYTES, blocksAt)), data, root };
}

/** Reads only the start of the cache, and so cannot check it. Undefined if that start is torn. */
export function readSummary(file: string): CacheSummary | undefined {
  try {
    const fd = openSync(file, READ_IN_PLACE);
    try {
      const prefix = Buffer.alloc(PREFIX_BYTES);
      readSync(fd, prefix);
      const text = Buffer.alloc(Math.min(prefix.readUInt32LE(8), fstatSync(fd).size));
      readSync(fd, text);
      return JSON.parse(text.toString()) ?? undefined;
    } finally {
      closeSync(fd);
    }
  } catch {
    return undefined;
  }
}

/**
 * Overwrites the cache in place and unsynced: a torn write fails the checksum, and a replacing rename
 * would make some file systems flush megabytes. A cache that cannot be written only costs time.
 */
export function writeCache(file: string, summary: CacheSummary, blocks: readonly Buffer[]): void {
  const text = Buffer.from(JSON.stringify(summary));
  const data = Buffer.concat([Buffer.alloc(PREFIX_BYTES), text, ...blocks]);
  data.writeUInt32LE(text.length, 8);
  data.writeUInt32LE(data.length - PREFIX_BYTES - text.length, 12);
  data.writeBigUInt64LE(Bun.hash.xxHash3(data.subarray(8), LAYOUT));
  try {
    const fd = inFolderOf(file, () => openSync(file, constants.O_WRONLY | constants.O_CREAT));
    try {
      writeFileSync(fd, data);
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
