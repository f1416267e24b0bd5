import { readFileSync } from "node:fs";

const MAGIC = 0xff744f63;
const FANOUT_BYTES = 256 * 4;

/** A pack's `.idx` file, version 1 or 2, mapped into memory so that only the pages searched are read. */
export class PackIndex {
  readonly count: number;
  private readonly data: Buffer;
  private readonly fanoutAt: number;
  private readonly idsAt: number;
  private readonly stride: number;

  constructor(
    file: string,
    private readonly hashBytes: number,
  ) {
    const mapped = mapFile(file);
    this.data = Buffer.from(mapped.buffer, mapped.byteOffset, mapped.length);
    const isVersion2 = this.data.readUInt32BE(0) === MAGIC;
    this.fanoutAt = isVersion2 ? 8 : 0;
    this.idsAt = this.fanoutAt + FANOUT_BYTES + (isVersion2 ? 0 : 4);
    this.stride = hashBytes + (isVersion2 ? 0 : 4);
    this.count = this.data.readUInt32BE(this.fanoutAt + FANOUT_BYTES - 4);
    const rowBytes = hashBytes + (isVersion2 ? 8 : 4);
    if (this.idsAt + this.count * rowBytes > this.data.length) throw new Error("pack index is cut short");
  }

  /** The object's offset in the pack. */
  find(id: Buffer): number | undefined {
    const first = id.readUInt8(0);
    const leading = id.readUInt32BE(0);
    let low = first === 0 ? 0 : this.data.readUInt32BE(this.fanoutAt + (first - 1) * 4);
    let high = Math.min(this.count, this.data.readUInt32BE(this.fanoutAt + first * 4));
    while (low < high) {
      const middle = (low + high) >>> 1;
      const at = this.idsAt + middle * this.stride;
      const order = leading - this.data.readUInt32BE(at) || id.compare(this.data, at, at + this.hashBytes);
      if (order === 0) return this.offsetOf(middle);
      if (order < 0) high = middle;
      else low = middle + 1;
    }
    return undefined;
  }

  *ids(): Generator<string> {
    for (let position = 0; position < this.count; position++) {
      const at = this.idsAt + position * this.stride;
      yield this.data.toString("hex", at, at + this.hashBytes);
    }
  }

  private offsetOf(position: number): number | undefined {
    if (this.fanoutAt === 0) return this.data.readUInt32BE(FANOUT_BYTES + position * this.stride);
    const offsetsAt = this.idsAt + this.count * (this.hashBytes + 4);
    const offset = this.data.readUInt32BE(offsetsAt + position * 4);
    if (offset < 0x80000000) return offset;
    const largeAt = offsetsAt + this.count * 4 + (offset - 0x80000000) * 8;
    return largeAt + 8 <= this.data.length ? Number(this.data.readBigUInt64BE(largeAt)) : undefined;
  }
}

function mapFile(file: string): Uint8Array {
  try {
    return Bun.mmap(file, { shared: false });
  } catch {
    // Bun may open the file for writing, which git's read-only packs do not allow.
    return readFileSync(file);
  }
}
