import { PagedFile } from "./paged-file";

const MAGIC = 0xff744f63;
const FANOUT_BYTES = 256 * 4;

/** A pack's `.idx` file, version 1 or 2. Only the pages searched are read. */
export class PackIndex {
  readonly count: number;
  private readonly file: PagedFile;
  private readonly fanoutAt: number;
  private readonly idsAt: number;
  private readonly stride: number;

  constructor(
    path: string,
    private readonly hashBytes: number,
  ) {
    this.file = new PagedFile(path);
    const isVersion2 = this.word(0) === MAGIC;
    this.fanoutAt = isVersion2 ? 8 : 0;
    this.idsAt = this.fanoutAt + FANOUT_BYTES + (isVersion2 ? 0 : 4);
    this.stride = hashBytes + (isVersion2 ? 0 : 4);
    this.count = this.word(this.fanoutAt + FANOUT_BYTES - 4);
    const rowBytes = hashBytes + (isVersion2 ? 8 : 4);
    if (this.idsAt + this.count * rowBytes > this.file.size) throw new Error("pack index is cut short");
  }

  /** The object's offset in the pack. */
  find(id: Buffer): number | undefined {
    const first = id.readUInt8(0);
    const leading = id.readUInt32BE(0);
    let low = first === 0 ? 0 : this.word(this.fanoutAt + (first - 1) * 4);
    let high = Math.min(this.count, this.word(this.fanoutAt + first * 4));
    while (low < high) {
      const middle = (low + high) >>> 1;
      const at = this.idsAt + middle * this.stride;
      const order = leading - this.word(at) || id.compare(this.file.load(at, this.hashBytes), at, at + this.hashBytes);
      if (order === 0) return this.offsetOf(middle);
      if (order < 0) high = middle;
      else low = middle + 1;
    }
    return undefined;
  }

  *ids(): Generator<string> {
    for (let position = 0; position < this.count; position++) {
      const at = this.idsAt + position * this.stride;
      yield this.file.load(at, this.hashBytes).toString("hex", at, at + this.hashBytes);
    }
  }

  close(): void {
    this.file.close();
  }

  private word(at: number): number {
    return this.file.load(at, 4).readUInt32BE(at);
  }

  private offsetOf(position: number): number | undefined {
    if (this.fanoutAt === 0) return this.word(FANOUT_BYTES + position * this.stride);
    const offsetsAt = this.idsAt + this.count * (this.hashBytes + 4);
    const offset = this.word(offsetsAt + position * 4);
    if (offset < 0x80000000) return offset;
    const largeAt = offsetsAt + this.count * 4 + (offset - 0x80000000) * 8;
    return largeAt + 8 <= this.file.size ? Number(this.file.load(largeAt, 8).readBigUInt64BE(largeAt)) : undefined;
  }
}
