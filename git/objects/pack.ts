import { fstatSync, readSync } from "node:fs";
import { applyDelta, readDeltaHeader } from "./delta";
import { decompress, type GitObject, type ObjectType } from "./object";
import { OpenFile } from "./open-file";
import { PackIndex } from "./pack-index";

const TYPES: Record<number, ObjectType> = { 1: "commit", 2: "tree", 3: "blob", 4: "tag" };
export const OFFSET_DELTA = 6;
const REF_DELTA = 7;
/** Git builds chains of at most 4,095 deltas; a longer one is a loop. */
const MAX_CHAIN = 4096;
/** Read along with an entry's header. Most deltas and commits fit, and then cost one read. */
const READ_AHEAD = 512;
/** A first snapshot asks for the size of every file. It keeps no entry, so all can be read into the same memory. */
const SCRATCH = Buffer.allocUnsafe(2048);
const BASE_CACHE_BYTES = 16 << 20;
/** A larger object is not cached, and its chain of deltas is played in two buffers. */
const CACHED_OBJECT_BYTES = 2 << 20;

interface PackEntry {
  kind: number;
  size: number;
  dataAt: number;
  baseAt?: number;
  /** The start of its compressed data. */
  ahead: Buffer;
}

/** Reads single objects from a pack without loading it. Damage is thrown as a plain error. */
export class Pack {
  readonly index: PackIndex;
  private readonly file: OpenFile;
  private readonly recent = new Map<number, GitObject>();
  private recentBytes = 0;

  /** `path` is the path of the pack and its index, without `.pack` or `.idx`. */
  constructor(
    readonly path: string,
    private readonly hashBytes: number,
  ) {
    this.index = new PackIndex(`${path}.idx`, hashBytes);
    this.file = new OpenFile(`${path}.pack`);
  }

  read(offset: number): GitObject {
    const deltas: [number, PackEntry][] = [];
    let at = offset;
    let object = this.recent.get(at);
    while (!object) {
      const entry = this.entryAt(at);
      if (entry.baseAt === undefined) {
        const type = TYPES[entry.kind];
        if (!type) throw new Error("unknown object type");
        object = this.remember(at, { type, content: this.inflate(entry) });
      } else {
        if (deltas.push([at, entry]) > MAX_CHAIN) throw new Error("delta chain loops");
        at = entry.baseAt;
        object = this.recent.get(at);
      }
    }
    let spare: Buffer | undefined;
    const allocate = (size: number) => {
      if (size <= CACHED_OBJECT_BYTES) return Buffer.allocUnsafe(size);
      // With some room, since the next version is often a little longer.
      if (!spare || spare.length < size) spare = Buffer.allocUnsafe(size + (size >> 3));
      return spare.subarray(0, size);
    };
    for (const [position, entry] of deltas.reverse()) {
      const base: Buffer = object.content;
      object = this.remember(position, { type: object.type, content: applyDelta(base, this.inflate(entry), allocate) });
      spare = base.length > CACHED_OBJECT_BYTES ? Buffer.from(base.buffer, base.byteOffset) : undefined;
    }
    return object;
  }

  /** The entries from which an object is built, its whole base first, each with its size before compression. */
  chainOf(offset: number): { offset: number; size: number }[] {
    const chain = [];
    for (let at: number | undefined = offset; at !== undefined; ) {
      const { size, baseAt } = this.entryAt(at);
      if (chain.push({ offset: at, size }) > MAX_CHAIN) throw new Error("delta chain loops");
      at = baseAt;
    }
    return chain.reverse();
  }

  /** Every entry's bytes as they lie in the pack, in order. */
  *rawEntries(): Generator<{ id: string; data: Buffer }> {
    const entries = Array.from(this.index.ids(), (id) => ({ id, at: this.offsetOf(id) }));
    entries.sort((a, b) => a.at - b.at);
    for (const [position, { id, at }] of entries.entries()) {
      const end = entries[position + 1]?.at ?? this.fileSize() - this.hashBytes;
      yield { id, data: this.bytes(at, end - at) };
    }
  }

  hasDeltas(): boolean {
    return this.index.ids().some((id) => this.entryAt(this.offsetOf(id)).baseAt !== undefined);
  }

  fileSize(): number {
    return fstatSync(this.file.fd).size;
  }

  /** An object's size, without building it. */
  sizeAt(offset: number): number {
    const entry = this.entryAt(offset, SCRATCH);
    return entry.baseAt === undefined ? entry.size : readDeltaHeader(this.inflate(entry)).resultSize;
  }

  close(): void {
    this.file.close();
    this.index.close();
  }

  offsetOf(listedId: string): number {
    const offset = this.index.find(Buffer.from(listedId, "hex"));
    if (offset === undefined) throw new Error("pack index is out of order");
    return offset;
  }

  /** Neighbours in history share most of their delta chain, which a walk would otherwise rebuild for each of them. */
  private remember(offset: number, object: GitObject): GitObject {
    if (object.content.length > CACHED_OBJECT_BYTES) return object;
    this.recentBytes += object.content.length;
    if (this.recentBytes > BASE_CACHE_BYTES) {
      this.recent.clear();
      this.recentBytes = 0;
    } else this.recent.set(offset, object);
    return object;
  }

  private bytes(position: number, length: number, buffer: Buffer = Buffer.allocUnsafe(length)): Buffer {
    return buffer.subarray(0, readSync(this.file.fd, buffer, 0, length, position));
  }

  private entryAt(offset: number, into?: Buffer): PackEntry {
    const header = this.bytes(offset, into?.length ?? READ_AHEAD, into);
    let at = 0;
    let byte = header.readUInt8(at++);
    const kind = (byte >> 4) & 7;
    let size = byte & 15;
    for (let scale = 16; byte >= 0x80; scale *= 128) {
      byte = header.readUInt8(at++);
      size += (byte & 0x7f) * scale;
    }
    let baseAt: number | undefined;
    if (kind === OFFSET_DELTA) {
      let distance = -1;
      do {
        byte = header.readUInt8(at++);
        distance = (distance + 1) * 128 + (byte & 0x7f);
      } while (byte >= 0x80);
      baseAt = offset - distance;
      if (baseAt < 0) throw new Error("delta base is outside the pack");
    } else if (kind === REF_DELTA) {
      baseAt = this.index.find(header.subarray(at, at + this.hashBytes));
      if (baseAt === undefined) throw new Error("delta base is not in the pack");
      at += this.hashBytes;
    }
    return { kind, size, dataAt: offset + at, baseAt, ahead: header.subarray(at) };
  }

  private inflate({ dataAt, size, ahead }: PackEntry): Buffer {
    // The compressed length is not stored, but deflate never grows data by more than this.
    const most = size + Math.ceil(size / 7) + 128;
    const content = decompress(most <= ahead.length ? ahead : this.bytes(dataAt, most));
    if (content.length !== size) throw new Error("object has the wrong size");
    return content;
  }
}
