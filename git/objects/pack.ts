import { closeSync, openSync, readSync } from "node:fs";
import { applyDelta, readDeltaHeader } from "./delta";
import { decompress, type GitObject, type ObjectType } from "./object";
import { PackIndex } from "./pack-index";

const TYPES: Record<number, ObjectType> = { 1: "commit", 2: "tree", 3: "blob", 4: "tag" };
const OFFSET_DELTA = 6;
const REF_DELTA = 7;
/** Git builds chains of at most 4,095 deltas; a longer one is a loop. */
const MAX_CHAIN = 4096;
/** Read along with an entry's header. Most deltas and commits fit, and then cost one read. */
const READ_AHEAD = 512;
const BASE_CACHE_BYTES = 16 << 20;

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
  private fd: number | undefined;
  private readonly recent = new Map<number, GitObject>();
  private recentBytes = 0;

  /** `path` is the path of the pack and its index, without `.pack` or `.idx`. */
  constructor(
    readonly path: string,
    private readonly hashBytes: number,
  ) {
    this.index = new PackIndex(`${path}.idx`, hashBytes);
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
    for (const [position, entry] of deltas.reverse()) {
      object = this.remember(position, { type: object.type, content: applyDelta(object.content, this.inflate(entry)) });
    }
    return object;
  }

  /** An object's size, without building it. */
  sizeAt(offset: number): number {
    const entry = this.entryAt(offset);
    return entry.baseAt === undefined ? entry.size : readDeltaHeader(this.inflate(entry)).resultSize;
  }

  close(): void {
    if (this.fd !== undefined) closeSync(this.fd);
    this.fd = undefined;
  }

  /** Neighbours in history share most of their delta chain, which a walk would otherwise rebuild for each of them. */
  private remember(offset: number, object: GitObject): GitObject {
    this.recentBytes += object.content.length;
    if (this.recentBytes > BASE_CACHE_BYTES) {
      this.recent.clear();
      this.recentBytes = 0;
    } else this.recent.set(offset, object);
    return object;
  }

  private bytes(position: number, length: number): Buffer {
    this.fd ??= openSync(`${this.path}.pack`, "r");
    const buffer = Buffer.allocUnsafe(length);
    return buffer.subarray(0, readSync(this.fd, buffer, 0, length, position));
  }

  private entryAt(offset: number): PackEntry {
    const header = this.bytes(offset, READ_AHEAD);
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
