import { closeSync, fsyncSync, ftruncateSync, openSync, readSync, renameSync, writeFileSync, writeSync } from "node:fs";
import { inFolderOf, removeIfPresent } from "../disk";
import { compareText } from "../paths";
import { compress, decompress, type GitObject, HASH_BYTES, type HashName, type ObjectType } from "./object";

const KINDS: Record<ObjectType, number> = { commit: 1, tree: 2, blob: 3, tag: 4 };
const HEADER_BYTES = 12;
const CHUNK_BYTES = 1 << 20;
const FIRST_LARGE_OFFSET = 0x80000000;

interface Entry {
  type: ObjectType;
  offset: number;
  dataAt: number;
  end: number;
  crc: number;
}

function entryHeader({ type, content }: GitObject): number[] {
  const bytes: number[] = [];
  let byte = (KINDS[type] << 4) | (content.length % 16);
  for (let rest = Math.floor(content.length / 16); rest > 0; rest = Math.floor(rest / 128)) {
    bytes.push(byte | 0x80);
    byte = rest % 128;
  }
  return [...bytes, byte];
}

function words(values: readonly number[]): Buffer {
  return Buffer.from(Uint32Array.from(values).buffer).swap32();
}

function createAnew(path: string): number {
  removeIfPresent(path);
  return inFolderOf(path, () => openSync(path, "wx+", 0o444));
}

/**
 * Streams objects into one pack, without deltas. Nobody else sees them before `publish`, and disposing of the writer
 * first leaves nothing. The caller makes sure that only one writer at a time uses a `name`.
 */
export class PackWriter {
  private readonly entries = new Map<string, Entry>();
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
    const header = entryHeader(object);
    const data = compress(object.content as Buffer<ArrayBuffer>, header);
    const offset = this.size;
    this.writeAt(offset, data);
    this.size += data.length;
    const crc = Bun.hash.crc32(data);
    this.entries.set(id, { type: object.type, offset, dataAt: offset + header.length, end: this.size, crc });
  }

  find(id: string): GitObject | undefined {
    const entry = this.entries.get(id);
    return entry && { type: entry.type, content: decompress(this.readAt(entry.dataAt, entry.end)) };
  }

  /** Takes back what was added since the pack had this `size`. */
  truncate(size: number): void {
    for (const [id, { offset }] of this.entries) if (offset >= size) this.entries.delete(id);
    ftruncateSync(this.fd, size);
    this.size = size;
  }

  /** Completes the pack and its index on disk, still under their temporary names. */
  seal(): void {
    if (this.entries.size === 0) return;
    this.writeAt(0, Buffer.concat([Buffer.from("PACK"), words([2, this.entries.size])]));
    const hasher = new Bun.CryptoHasher(this.hashName);
    for (let at = 0; at < this.size; at += CHUNK_BYTES)
      hasher.update(this.readAt(at, Math.min(at + CHUNK_BYTES, this.size)));
    const checksum = hasher.digest();
    this.writeAt(this.size, checksum);
    fsyncSync(this.fd);
    const fd = createAnew(this.temporary.idx);
    try {
      writeFileSync(fd, this.index(checksum));
      fsyncSync(fd);
    } finally {
      closeSync(fd);
    }
    this.checksum = checksum.toHex();
  }

  /** Names a sealed pack. The index comes last: it is what makes a pack visible. */
  publish(prefix: string): void {
    if (!this.checksum) return;
    for (const kind of ["pack", "idx"] as const)
      renameSync(this.temporary[kind], `${this.folder}/${prefix}-${this.checksum}.${kind}`);
  }

  [Symbol.dispose](): void {
    closeSync(this.fd);
    for (const path of Object.values(this.temporary)) removeIfPresent(path);
  }

  /** Version 2 of git's format. */
  private index(checksum: Buffer): Buffer {
    const sorted = [...this.entries].sort(([a], [b]) => compareText(a, b));
    const ids = Buffer.from(sorted.map(([id]) => id).join(""), "hex");
    let below = 0;
    const fanout = Array.from({ length: 256 }, (_, byte) => {
      while (ids[below * HASH_BYTES[this.hashName]] === byte) below++;
      return below;
    });
    const large: number[] = [];
    const offsets = sorted.map(([, { offset }]) =>
      offset < FIRST_LARGE_OFFSET ? offset : FIRST_LARGE_OFFSET + large.push(offset) - 1,
    );
    const body = Buffer.concat([
      words([0xff744f63, 2, ...fanout]),
      ids,
      words(sorted.map(([, { crc }]) => crc)),
      words(offsets),
      words(large.flatMap((offset) => [Math.floor(offset / 2 ** 32), offset % 2 ** 32])),
      checksum,
    ]);
    return Buffer.concat([body, Bun.CryptoHasher.hash(this.hashName, body)]);
  }

  private writeAt(position: number, data: Buffer): void {
    for (let done = 0; done < data.length; )
      done += writeSync(this.fd, data, done, data.length - done, position + done);
  }

  private readAt(start: number, end: number): Buffer {
    const data = Buffer.allocUnsafe(end - start);
    if (readSync(this.fd, data, 0, data.length, start) < data.length) throw new Error("the new pack is cut short");
    return data;
  }
}
