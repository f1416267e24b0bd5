/** Finds what a large file's new version shares with an old one, and writes git's copy-and-insert instructions. */

/** The shortest run of bytes that is looked for in the base. */
const WINDOW = 32;
/** The base is sampled at no more than this many places, so the table's size does not depend on the file's. */
const MAX_SAMPLES = 1 << 17;
const TABLE_BITS = 18;
const MULTIPLIER = 0x01000193;
/** What the oldest byte of a window has been multiplied by when it leaves. */
const LEAVING = Number(BigInt.asIntN(32, BigInt(MULTIPLIER) ** BigInt(WINDOW)));
/** A shorter match may be chance, and says nothing of where the rest of the file has moved. */
const TELLING_MATCH = 256;
const COMPARED_AT_ONCE = 4096;
const MAX_COPY = 0x10000;
const MAX_INSERT = 0x7f;

function hashWindow(data: Buffer, at: number): number {
  let hash = 0;
  for (let next = at; next < at + WINDOW; next++) hash = (Math.imul(hash, MULTIPLIER) + (data[next] ?? 0)) | 0;
  return hash;
}

/** A slot of the table is two numbers: a window's hash, and its position in the base plus one. */
function slotOf(hash: number): number {
  return (Math.imul(hash, 0x9e3779b1) >>> (32 - TABLE_BITS)) * 2;
}

function sample(base: Buffer): Int32Array {
  const table = new Int32Array(2 << TABLE_BITS);
  const stride = Math.max(WINDOW, Math.ceil(base.length / MAX_SAMPLES));
  for (let at = 0; at + WINDOW <= base.length; at += stride) {
    const hash = hashWindow(base, at);
    const slot = slotOf(hash);
    // The first of equal windows stays, since the longest match can follow it.
    if (table[slot + 1] !== 0) continue;
    table[slot] = hash;
    table[slot + 1] = at + 1;
  }
  return table;
}

function commonLength(base: Buffer, from: number, target: Buffer, at: number): number {
  const most = Math.min(base.length - from, target.length - at);
  let length = 0;
  for (; length + COMPARED_AT_ONCE <= most; length += COMPARED_AT_ONCE) {
    const end = length + COMPARED_AT_ONCE;
    if (base.compare(target, at + length, at + end, from + length, from + end) !== 0) break;
  }
  while (length < most && base[from + length] === target[at + length]) length++;
  return length;
}

/** Bytes from `at` in the target that the base has at `from`. */
interface Match {
  at: number;
  from: number;
  length: number;
}

/**
 * The first match that begins between `start` and `end`. It is looked for `shift` bytes further on in the base, which
 * finds the end of an edit made in place, and among the samples, which finds what has moved.
 */
function nextMatch(
  base: Buffer,
  table: Int32Array,
  target: Buffer,
  { start, end, shift }: { start: number; end: number; shift: number },
): Match | undefined {
  const stop = Math.min(end + WINDOW, target.length);
  let hash = 0;
  let equalBytes = 0;
  for (let last = start; last < stop; last++) {
    const byte = target[last] ?? 0;
    let at = last - WINDOW + 1;
    hash = (Math.imul(hash, MULTIPLIER) + byte - (at > start ? Math.imul(target[at - 1] ?? 0, LEAVING) : 0)) | 0;
    equalBytes = last + shift < base.length && base[last + shift] === byte ? equalBytes + 1 : 0;
    if (at < start) continue;
    let from = at + shift;
    if (equalBytes < WINDOW) {
      const slot = slotOf(hash);
      if (table[slot] !== hash || table[slot + 1] === 0) continue;
      from = (table[slot + 1] ?? 0) - 1;
      if (base.compare(target, at, at + WINDOW, from, from + WINDOW) !== 0) continue;
    }
    for (; at > start && from > 0 && base[from - 1] === target[at - 1]; at--) from--;
    return { at, from, length: commonLength(base, from, target, at) };
  }
  return undefined;
}

/** Instructions, in a buffer of a fixed size. What does not fit is counted and dropped. */
class Instructions {
  length = 0;

  constructor(readonly bytes: Buffer) {}

  size(value: number): void {
    let rest = value;
    for (; rest >= 0x80; rest = Math.floor(rest / 0x80)) this.bytes[this.length++] = 0x80 | (rest % 0x80);
    this.bytes[this.length++] = rest;
  }

  insert(data: Buffer, start: number, end: number): void {
    for (let at = start; at < end && this.length <= this.bytes.length; at += MAX_INSERT) {
      const length = Math.min(MAX_INSERT, end - at);
      this.bytes[this.length++] = length;
      if (this.length < this.bytes.length) data.copy(this.bytes, this.length, at, at + length);
      this.length += length;
    }
  }

  copy({ from, length }: Match): void {
    for (let done = 0; done < length; done += MAX_COPY) {
      // Four bytes of offset and two of length. The command has a bit for each that is not zero.
      const offset = from + done;
      const count = Math.min(MAX_COPY, length - done);
      const commandAt = this.length++;
      let command = 0x80;
      for (let field = 0; field < 6; field++) {
        const byte = (field < 4 ? offset >>> (field * 8) : count >>> ((field - 4) * 8)) & 0xff;
        if (byte === 0) continue;
        command |= 1 << field;
        this.bytes[this.length++] = byte;
      }
      this.bytes[commandAt] = command;
    }
  }
}

/** The delta that builds `target` from `base`. Undefined as soon as it proves longer than `maxBytes`. */
export function makeDelta(base: Buffer, target: Buffer, maxBytes: number): Buffer<ArrayBuffer> | undefined {
  const table = sample(base);
  const room = Buffer.allocUnsafe(maxBytes);
  const delta = new Instructions(room);
  delta.size(base.length);
  delta.size(target.length);
  let shift = 0;
  for (let start = 0; start < target.length && delta.length <= maxBytes; ) {
    const match = nextMatch(base, table, target, { start, end: start + maxBytes - delta.length, shift });
    delta.insert(target, start, match?.at ?? target.length);
    if (!match) break;
    delta.copy(match);
    if (match.length >= TELLING_MATCH) shift = match.from - match.at;
    start = match.at + match.length;
  }
  return delta.length <= maxBytes ? room.subarray(0, delta.length) : undefined;
}
