/**
 * One folder in the stat cache. A block names its subfolders' blocks and sums up all below it, so a scan reads only the
 * blocks on the way to a change, and writes only those anew.
 *
 *   header     the fields of `AT`
 *   stamps     the folder's own, then one per file
 *   names      the folder's path, then each file's name, each ending in NUL so that it can go straight to libc
 *   ids        one per file
 *   details    JSON, read only when the folder has changed
 *   modes      each mode at or below the folder (u32), and how often it occurs (u32)
 *   checksums  of each subfolder's block (u32)
 *   offsets    of each subfolder's block (u32). The checksum leaves these out, so that a block can be moved
 */
import { baseName, fromByteString, toByteString } from "../base/paths";
import type { Folder, WatchedFile } from "./folder";
import type { SkipReason, SnapshotMeta } from "./snapshot";
import { distrusted, isRacy, modeOf, readStamp, STAMP_BYTES, type Stamp, writeStamp } from "./stamp";

/** The header's fields. Each is a u32, but for the last. */
const AT = {
  size: 0,
  files: 4,
  subfolders: 8,
  flags: 12,
  namesSize: 16,
  modes: 20,
  paths: 24,
  bytes: 28,
  metaHash: 32,
};
export const HEADER_BYTES = 40;

/** These two are of the folder itself. */
const HAS_SCOPE = 1;
const HAS_META = 2;
/** These three hold if they do for the folder or for any below it. */
const USES_INDEX_BELOW = 4;
const SCOPE_BELOW = 8;
const META_BELOW = 16;
const BELOW = USES_INDEX_BELOW | SCOPE_BELOW | META_BELOW;

type Details = Omit<Folder, "stamp" | "files"> & { unsaved: [string, SkipReason][] };

export class DamagedCache extends Error {}

/** Where a block lies in the cache, and what it has to hash to. */
export interface BlockPlace {
  at: number;
  checksum: number;
}

/** A block, with what its parent's block sums up. */
export interface Block extends BlockPlace {
  /** Files and folders at or below this folder. */
  pathCount: number;
  /** Of this block and all below it. */
  liveBytes: number;
  flags: number;
  /** The hashes of the parts of `meta/` at or below this folder, combined. */
  metaHash: bigint;
  modes(): Iterable<[mode: number, count: number]>;
}

function checksumOf(block: Uint8Array, subfolders: number): number {
  return Bun.hash.xxHash32(block.subarray(0, block.length - 4 * subfolders));
}

export function withOffsets(block: Buffer, children: readonly BlockPlace[]): Buffer {
  for (const [position, { at }] of children.entries())
    block.writeUInt32LE(at, block.length - 4 * (children.length - position));
  return block;
}

function countModes({ stamp, files }: Folder, children: readonly Block[]): Map<number, number> {
  const counts = new Map([[modeOf(stamp), 1]]);
  const add = (mode: number, count: number) => counts.set(mode, (counts.get(mode) ?? 0) + count);
  for (const file of files.values()) add(modeOf(file.stamp), 1);
  for (const child of children) for (const [mode, count] of child.modes()) add(mode, count);
  return counts;
}

export function encodeBlock(
  folder: Folder,
  meta: SnapshotMeta | undefined,
  children: readonly Block[],
  { hashBytes, scanBeganAt }: { hashBytes: number; scanBeganAt: number },
): { bytes: Buffer; block: Omit<Block, "at"> } {
  const { stamp, files, ...rest } = folder;
  const unsaved = [...files].flatMap(([name, { skip }]): Details["unsaved"] => (skip ? [[name, skip]] : []));
  const details = JSON.stringify({ ...rest, unsaved } satisfies Details);
  const names = `${[folder.path || ".", ...files.keys()].map(toByteString).join("\0")}\0`;
  const modes = countModes(folder, children);
  const namesAt = HEADER_BYTES + (files.size + 1) * STAMP_BYTES;
  const idsAt = namesAt + names.length;
  const detailsAt = idsAt + files.size * hashBytes;
  const modesAt = detailsAt + Buffer.byteLength(details);
  const bytes = Buffer.alloc(modesAt + 8 * modes.size + 8 * children.length);
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

  let flags =
    (folder.usesIndex ? USES_INDEX_BELOW : 0) |
    (folder.scope ? HAS_SCOPE | SCOPE_BELOW : 0) |
    (meta ? HAS_META | META_BELOW : 0);
  let pathCount = files.size + 1;
  let liveBytes = bytes.length;
  let metaHash = meta ? Bun.hash.wyhash(JSON.stringify(meta)) : 0n;
  for (const child of children) {
    flags |= child.flags & BELOW;
    pathCount += child.pathCount;
    liveBytes += child.liveBytes;
    if (child.flags & META_BELOW) metaHash ^= child.metaHash;
  }
  const header = [bytes.length, files.size, children.length, flags, names.length, modes.size, pathCount, liveBytes];
  for (const [field, value] of header.entries()) view.setUint32(field * 4, value, true);
  view.setBigUint64(AT.metaHash, metaHash, true);

  const keep = (position: number, value: Stamp) =>
    writeStamp(view, HEADER_BYTES + position * STAMP_BYTES, isRacy(value, scanBeganAt) ? distrusted(value) : value);
  keep(0, stamp);
  let position = 0;
  for (const file of files.values()) {
    if (file.id) bytes.write(file.id, idsAt + position * hashBytes, "hex");
    keep(++position, file.stamp);
  }
  bytes.write(names, namesAt, "latin1");
  bytes.write(details, detailsAt);
  const trailer = [...[...modes].flat(), ...children.map(({ checksum }) => checksum)];
  for (const [field, value] of trailer.entries()) view.setUint32(modesAt + field * 4, value, true);
  const checksum = checksumOf(bytes, children.length);
  return {
    bytes: withOffsets(bytes, children),
    block: { checksum, pathCount, liveBytes, flags, metaHash, modes: () => modes },
  };
}

export function layoutOf(view: DataView, at: number): { fileCount: number; namesAt: number } {
  const fileCount = view.getUint32(at + AT.files, true);
  return { fileCount, namesAt: at + HEADER_BYTES + (fileCount + 1) * STAMP_BYTES };
}

/** A block that is checked against its checksum, and decoded no further than its header until someone asks. */
export class CachedFolder implements Block {
  readonly at: number;
  readonly checksum: number;
  readonly fileCount: number;
  readonly namesAt: number;
  /** The stat data of the folder or of one of its files no longer holds. */
  stale = false;
  /** This folder or one below it has to be visited. */
  dirty = false;
  private readonly end: number;
  private loaded: CachedFolder[] | undefined;
  private byName: Map<string, CachedFolder> | undefined;

  constructor(
    private readonly data: Buffer,
    private readonly view: DataView,
    { at, checksum }: BlockPlace,
    private readonly parent?: CachedFolder,
  ) {
    this.at = at;
    this.checksum = checksum;
    if (at + HEADER_BYTES > data.length) throw new DamagedCache();
    this.end = at + this.field(AT.size);
    const isWhole = this.end <= data.length && checksumOf(this.bytes(), this.field(AT.subfolders)) === checksum;
    if (!isWhole) throw new DamagedCache();
    const { fileCount, namesAt } = layoutOf(view, at);
    this.fileCount = fileCount;
    this.namesAt = namesAt;
  }

  get pathCount(): number {
    return this.field(AT.paths);
  }

  get liveBytes(): number {
    return this.field(AT.bytes);
  }

  get flags(): number {
    return this.field(AT.flags);
  }

  get usesIndexBelow(): boolean {
    return (this.flags & USES_INDEX_BELOW) !== 0;
  }

  get metaHash(): bigint {
    return this.view.getBigUint64(this.at + AT.metaHash, true);
  }

  get children(): CachedFolder[] {
    if (this.loaded) return this.loaded;
    const count = this.field(AT.subfolders);
    const children: CachedFolder[] = [];
    for (let field = this.end - 8 * count; children.length < count; field += 4) {
      const place = { checksum: this.view.getUint32(field, true), at: this.view.getUint32(field + 4 * count, true) };
      children.push(new CachedFolder(this.data, this.view, place, this));
    }
    this.loaded = children;
    return children;
  }

  modes(): [mode: number, count: number][] {
    return Array.from({ length: this.field(AT.modes) }, (_, position) => {
      const at = this.modesAt + 8 * position;
      return [this.view.getUint32(at, true), this.view.getUint32(at + 4, true)];
    });
  }

  /** This block alone. */
  bytes(): Buffer {
    return this.data.subarray(this.at, this.end);
  }

  /** This folder and all below it, each before its subfolders. */
  inOrder(list: CachedFolder[] = []): CachedFolder[] {
    list.push(this);
    for (const child of this.children) child.inOrder(list);
    return list;
  }

  /** The tops of repositories, at or below this folder. */
  withScope(): CachedFolder[] {
    return this.flagged(HAS_SCOPE, SCOPE_BELOW);
  }

  /** Those at or below this folder that have a part in `meta/`. */
  withMeta(): CachedFolder[] {
    return this.flagged(HAS_META, META_BELOW);
  }

  /** `path` starts at this folder. */
  find(path: string): CachedFolder | undefined {
    let folder: CachedFolder | undefined = this;
    for (const name of path ? path.split("/") : []) folder = folder?.child(name);
    return folder;
  }

  markDirty(): void {
    if (this.dirty) return;
    this.dirty = true;
    this.parent?.markDirty();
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

  decode(hashBytes: number): Folder {
    const idsAt = this.idsAt();
    const text = this.data.toString("utf8", idsAt + this.fileCount * hashBytes, this.modesAt);
    // The block's checksum has been verified, so this needs no schema.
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

  private child(name: string): CachedFolder | undefined {
    this.byName ??= new Map(this.children.map((child) => [baseName(child.path()), child]));
    return this.byName.get(name);
  }

  private flagged(own: number, below: number): CachedFolder[] {
    if (!(this.flags & below)) return [];
    return [...(this.flags & own ? [this] : []), ...this.children.flatMap((child) => child.flagged(own, below))];
  }

  private field(at: number): number {
    return this.view.getUint32(this.at + at, true);
  }

  private get modesAt(): number {
    return this.end - 8 * this.field(AT.subfolders) - 8 * this.field(AT.modes);
  }

  private idsAt(): number {
    return this.namesAt + this.field(AT.namesSize);
  }
}
