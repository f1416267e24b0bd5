/**
 * One folder in the stat cache. Blocks follow each other in pre-order, so a subtree is one run of bytes.
 *
 *   header   block size, files, subfolders, flags, names size (u32 each), hash of the folder's part of `meta/` (u64)
 *   stamps   the folder's own, then one per file
 *   names    the folder's path, then each file's name, each ending in NUL so that it can go straight to libc
 *   ids      one per file
 *   details  JSON, read only when the folder has changed
 */
import { fromByteString, toByteString } from "../base/paths";
import type { Folder, WatchedFile } from "./folder";
import type { SkipReason, SnapshotMeta } from "./snapshot";
import { distrusted, isRacy, readRecordedMode, readStamp, STAMP_BYTES, type Stamp, writeStamp } from "./stamp";

export const HEADER_BYTES = 28;
const USES_INDEX = 1;
const HAS_SCOPE = 2;

type Details = Omit<Folder, "stamp" | "files"> & { unsaved: [string, SkipReason][] };

export function hashMeta(meta: SnapshotMeta): bigint {
  return Bun.hash.wyhash(JSON.stringify(meta));
}

export function encodeBlock(
  folder: Folder,
  meta: SnapshotMeta | undefined,
  hashBytes: number,
  scanBeganAt: number,
): Buffer {
  const { stamp, files, ...rest } = folder;
  const unsaved = [...files].flatMap(([name, { skip }]): Details["unsaved"] => (skip ? [[name, skip]] : []));
  const details = JSON.stringify({ ...rest, unsaved } satisfies Details);
  const names = `${[folder.path || ".", ...files.keys()].map(toByteString).join("\0")}\0`;
  const namesAt = HEADER_BYTES + (files.size + 1) * STAMP_BYTES;
  const idsAt = namesAt + names.length;
  const detailsAt = idsAt + files.size * hashBytes;
  const block = Buffer.alloc(detailsAt + Buffer.byteLength(details));
  const view = new DataView(block.buffer, block.byteOffset, block.length);
  const flags = (folder.usesIndex ? USES_INDEX : 0) | (folder.scope ? HAS_SCOPE : 0);
  for (const [field, value] of [block.length, files.size, folder.subfolders.length, flags, names.length].entries()) {
    view.setUint32(field * 4, value, true);
  }
  if (meta) view.setBigUint64(20, hashMeta(meta), true);
  const keep = (position: number, value: Stamp) =>
    writeStamp(view, HEADER_BYTES + position * STAMP_BYTES, isRacy(value, scanBeganAt) ? distrusted(value) : value);
  keep(0, stamp);
  let position = 0;
  for (const file of files.values()) {
    if (file.id) block.write(file.id, idsAt + position * hashBytes, "hex");
    keep(++position, file.stamp);
  }
  block.write(names, namesAt, "latin1");
  block.write(details, detailsAt);
  return block;
}

export function layoutOf(view: DataView, at: number): { fileCount: number; namesAt: number } {
  const fileCount = view.getUint32(at + 4, true);
  return { fileCount, namesAt: at + HEADER_BYTES + (fileCount + 1) * STAMP_BYTES };
}

/** A block and those below it, decoded no further than its header until someone asks. */
export class CachedFolder {
  readonly fileCount: number;
  readonly namesAt: number;
  readonly hasScope: boolean;
  readonly children: CachedFolder[] = [];
  /** Where the last block below this one ends. */
  readonly end: number;
  /** Files and folders at or below this folder. */
  readonly pathCount: number;
  readonly usesIndexBelow: boolean;
  /** The stat data of the folder or of one of its files no longer holds. */
  stale = false;
  /** This folder or one below it has to be visited. */
  dirty = false;

  constructor(
    private readonly data: Buffer,
    private readonly view: DataView,
    readonly at: number,
  ) {
    const { fileCount, namesAt } = layoutOf(view, at);
    this.fileCount = fileCount;
    this.namesAt = namesAt;
    const flags = view.getUint32(at + 12, true);
    this.hasScope = (flags & HAS_SCOPE) !== 0;
    this.usesIndexBelow = (flags & USES_INDEX) !== 0;
    this.pathCount = this.fileCount + 1;
    this.end = at + view.getUint32(at, true);
    for (let remaining = view.getUint32(at + 8, true); remaining > 0; remaining--) {
      const child = new CachedFolder(data, view, this.end);
      this.children.push(child);
      this.end = child.end;
      this.pathCount += child.pathCount;
      this.usesIndexBelow ||= child.usesIndexBelow;
    }
  }

  /** The blocks of the whole subtree. */
  bytes(): Buffer {
    return this.data.subarray(this.at, this.end);
  }

  /** This folder and all below it, each before its subfolders. */
  inOrder(list: CachedFolder[] = []): CachedFolder[] {
    list.push(this);
    for (const child of this.children) child.inOrder(list);
    return list;
  }

  /** Empty for the worktree's root. */
  path(): string {
    const path = fromByteString(this.data.toString("latin1", this.namesAt, this.data.indexOf(0, this.namesAt)));
    return path === "." ? "" : path;
  }

  /** The folder's path, then its files' names. */
  names(): string[] {
    return this.data
      .toString("latin1", this.namesAt, this.idsAt() - 1)
      .split("\0")
      .map(fromByteString);
  }

  stamp(position: number): Stamp {
    return readStamp(this.view, this.at + HEADER_BYTES + position * STAMP_BYTES);
  }

  mode(position: number): number {
    return readRecordedMode(this.view, this.at + HEADER_BYTES + position * STAMP_BYTES);
  }

  /** Visits each folder of the subtree that has a part in `meta/`. */
  eachWithMeta(visit: (folder: CachedFolder, metaHash: bigint) => void): void {
    if (this.view.getUint32(this.at + 20) || this.view.getUint32(this.at + 24)) {
      visit(this, this.view.getBigUint64(this.at + 20, true));
    }
    for (const child of this.children) child.eachWithMeta(visit);
  }

  decode(hashBytes: number): Folder {
    const idsAt = this.idsAt();
    const text = this.data.toString(
      "utf8",
      idsAt + this.fileCount * hashBytes,
      this.at + this.view.getUint32(this.at, true),
    );
    // The cache's checksum has been verified, so this needs no schema.
    const { unsaved, ...rest } = JSON.parse(text) as Details;
    const reasons = new Map(unsaved);
    const files = new Map<string, WatchedFile>();
    for (const [position, name] of this.names().slice(1).entries()) {
      const skip = reasons.get(name);
      const at = idsAt + position * hashBytes;
      files.set(name, {
        stamp: this.stamp(position + 1),
        skip,
        id: skip ? undefined : this.data.toString("hex", at, at + hashBytes),
      });
    }
    return { ...rest, stamp: this.stamp(0), files };
  }

  private idsAt(): number {
    return this.namesAt + this.view.getUint32(this.at + 16, true);
  }
}
