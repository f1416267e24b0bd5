import { closeSync, ftruncateSync, openSync, readSync, writeFileSync, writeSync } from "node:fs";
import { inFolderOf, removeIfPresent } from "../base/disk";
import { platform } from "../platform/current";
import { compress, decompress, type GitObject, HASH_BYTES, type HashName, type ObjectType } from "./object";
import { OFFSET_DELTA } from "./pack";

/** A type's number in a pack is its position here, counted from 1. */
const TYPES: readonly ObjectType[] = ["commit", "tree", "blob", "tag"];
const HEADER_BYTES = 12;
const CHUNK_BYTES = 1 << 20;
/** Smaller objects, such as commits, are stored uncompressed: setting deflate up costs more than it saves. */
const WORTH_DEFLATING = 512;
const FIRST_LARGE_OFFSET = 0x80000000;

function entryHeader(kind: number, size: number): number[] {
  const bytes: number[] = [];
  let byte = (kind << 4) | (size % 16);
  for (let rest = Math.floor(size / 16); rest > 0; rest = Math.floor(rest / 128)) {
    bytes.push(byte | 0x80);
    byte = rest % 128;
  }
  return [...bytes, byte];
}

/** How a delta says how far before it its base lies. */
function encodeDistance(distance: number): number[] {
  const bytes = [distance % 128];
  for (let rest = Math.floor(distance / 128); rest > 0; rest = Math.floor((rest - 1) / 128))
    bytes.unshift(0x80 | ((rest - 1) % 128));
  return bytes;
}

/** A zlib stream of one stored block, after `prefix`. */
function wrapUncompressed(data: Buffer, prefix: readonly number[]): Buffer {
  const stream = Buffer.allocUnsafe(prefix.length + data.length + 11);
  stream.set([...prefix, 0x78, 0x01, 0x01]);
  const start = stream.writeUInt16LE(data.length ^ 0xffff, stream.writeUInt16LE(data.length, prefix.length + 3));
  stream.writeUInt32BE(Bun.hash.adler32(data), start + data.copy(stream, start));
  return stream;
}

function words(values: readonly number[]): Buffer {
  return Buffer.from(Uint32Array.from(values).buffer).swap32();
}

function createAnew(path: string): number {
  removeIfPresent(path);
  return inFolderOf(path, () => openSync(path, "wx+", 0o444));
}

/**
 * Streams objects into one pack. Nobody else sees them before `publish`, and disposing of the writer
 * first leaves nothing. The caller makes sure that only one writer at a time uses a `name`.
 */
export class PackWriter {
  /** Each object's position in `offsets` and `checksums`, which take less memory than a record for each. */
  private readonly entries = new Map<string, number>();
  private readonly offsets: number[] = [];
  private readonly checksums: number[] = [];
  /** The last bytes of the pack, not yet written. */
  private readonly tail = Buffer.allocUnsafe(CHUNK_BYTES);
  private tailBytes = 0;
  private readonly temporary: { pack: string; idx: string };
  private readonly fd: number;
  private checksum: string | undefined;
  /** The end of the last object. */
  size = HEADER_BYTES;

  constructor(
    private readonly folder: string,
    private readonly hashName: HashName,
    name: string,
  ) {
    this.temporary = { pack: `${folder}/tmp_pack_${name}`, idx: `${folder}/tmp_idx_${name}` };
    this.fd = createAnew(this.temporary.pack);
  }

  add(id: string, object: GitObject): void {
    if (this.entries.has(id)) return;
    const content = object.content as Buffer<ArrayBuffer>;
    const header = entryHeader(TYPES.indexOf(object.type) + 1, content.length);
    this.addRaw(id, (content.length < WORTH_DEFLATING ? wrapUncompressed : compress)(content, header));
  }

  /** Adds an object as a compressed delta of `size` bytes against the entry at `baseOffset`. `find` cannot read it. */
  addDelta(id: string, baseOffset: number, size: number, compressed: Buffer): void {
    const header = [...entryHeader(OFFSET_DELTA, size), ...encodeDistance(this.size - baseOffset)];
    this.addRaw(id, Buffer.concat([Buffer.from(header), compressed]));
  }

  /** Adds an entry that is encoded already. A delta of another pack stays valid if all before it is copied too. */
  addRaw(id: string, data: Buffer): void {
    if (this.tailBytes + data.length > CHUNK_BYTES) this.flush();
    if (data.length > CHUNK_BYTES) this.writeAt(this.size, data);
    else this.tailBytes += data.copy(this.tail, this.tailBytes);
    this.entries.set(id, this.offsets.push(this.size) - 1);
    this.checksums.push(Bun.hash.crc32(data));
    this.size += data.length;
  }

  has(id: string): boolean {
    return this.entries.has(id);
  }

  find(id: string): GitObject | undefined {
    const position = this.entries.get(id);
    if (position === undefined) return undefined;
    this.flush();
    const data = this.readAt(this.offsets[position] ?? 0, this.offsets[position + 1] ?? this.size);
    const type = TYPES[((data.readUInt8(0) >> 4) & 7) - 1];
    return type && { type, content: decompress(data.subarray(data.findIndex((byte) => byte < 0x80) + 1)) };
  }

  /** Takes back what was added since the pack had this `size`. */
  truncate(size: number): void {
    this.flush();
    const kept = this.offsets.findLastIndex((offset) => offset < size) + 1;
    for (const [id, position] of this.entries) if (position >= kept) this.entries.delete(id);
    this.offsets.length = kept;
    this.checksums.length = kept;
    ftruncateSync(this.fd, size);
    this.size = size;
  }

  /** Completes the pack and its index on disk, still under their temporary names. */
  seal(): void {
    if (this.entries.size === 0) return;
    this.flush();
    this.writeAt(0, Buffer.concat([Buffer.from("PACK"), words([2, this.entries.size])]));
    const hasher = new Bun.CryptoHasher(this.hashName);
    for (let at = 0; at < this.size; at += CHUNK_BYTES)
      hasher.update(this.readAt(at, Math.min(at + CHUNK_BYTES, this.size), this.tail));
    const checksum = hasher.digest();
    this.writeAt(this.size, checksum);
    platform.sync(this.fd);
    const fd = createAnew(this.temporary.idx);
    try {
      writeFileSync(fd, this.index(checksum));
      platform.sync(fd);
    } finally {
      closeSync(fd);
    }
    this.checksum = checksum.toHex();
  }

  /** Gives a sealed pack its final path, and returns that. The index comes last: it is what makes a pack visible. */
  publish(prefix: string): string | undefined {
    if (!this.checksum) return undefined;
    const path = `${this.folder}/${prefix}-${this.checksum}`;
    for (const kind of ["pack", "idx"] as const) platform.rename(this.temporary[kind], `${path}.${kind}`);
    return path;
  }

  [Symbol.dispose](): void {
    closeSync(this.fd);
    for (const path of Object.values(this.temporary)) removeIfPresent(path);
  }

  /** Version 2 of git's format. */
  private index(checksum: Buffer): Buffer {
    const sorted = [...this.entries.keys()].sort();
    const positions = sorted.map((id) => this.entries.get(id) ?? 0);
    const ids = Buffer.from(sorted.join(""), "hex");
    let below = 0;
    const fanout = Array.from({ length: 256 }, (_, byte) => {
      while (ids[below * HASH_BYTES[this.hashName]] === byte) below++;
      return below;
    });
    const large: number[] = [];
    const offsets = positions
      .map((position) => this.offsets[position] ?? 0)
      .map((offset) => (offset < FIRST_LARGE_OFFSET ? offset : FIRST_LARGE_OFFSET + large.push(offset) - 1));
    const body = Buffer.concat([
      words([0xff744f63, 2, ...fanout]),
      ids,
      words(positions.map((position) => this.checksums[position] ?? 0)),
      words(offsets),
      words(large.flatMap((offset) => [Math.floor(offset / 2 ** 32), offset % 2 ** 32])),
      checksum,
    ]);
    return Buffer.concat([body, Bun.CryptoHasher.hash(this.hashName, body)]);
  }

  private flush(): void {
    this.writeAt(this.size - this.tailBytes, this.tail.subarray(0, this.tailBytes));
    this.tailBytes = 0;
  }

  private writeAt(position: number, data: Buffer): void {
    for (let done = 0; done < data.length; )
      done += writeSync(this.fd, data, done, data.length - done, position + done);
  }

  private readAt(start: number, end: number, room = Buffer.allocUnsafe(end - start)): Buffer {
    const data = room.subarray(0, end - start);
    if (readSync(this.fd, data, 0, data.length, start) < data.length) throw new Error("the new pack is cut short");
    return data;
  }
}
