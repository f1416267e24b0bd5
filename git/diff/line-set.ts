/** The distinct lines of a text, as a sorted list of hashes. A set of strings would take 30 times a large file's size. */
import { isBinary } from "../base/text";
import { collectIfLarge, discard } from "../objects/memory";
import { countLines, NEWLINE } from "./lines";

const RETURN = 13;

const IS_WORD_BYTE = Uint8Array.from({ length: 256 }, (_, byte) =>
  Number(/[\w\x80-\xff]/.test(String.fromCharCode(byte))),
);

/** 53 bits, which is what a number holds. */
function hashOf(text: Buffer, start: number, end: number): number {
  let low = 1;
  let high = 1;
  for (let at = start; at < end; at++) {
    low = Math.imul(low ^ (text[at] ?? 0), 0x5bd1e995);
    low ^= low >>> 15;
    high = Math.imul(high ^ low, 0x01000193);
  }
  return (high >>> 11) * 2 ** 32 + (low >>> 0);
}

export class LineSet {
  private constructor(private readonly hashes: Float64Array) {}

  /** Without line ends. Blank lines and lone brackets are in any file and tell nothing, so they are left out. */
  static ofTelling(content: Buffer | undefined): LineSet {
    if (!content || isBinary(content)) return new LineSet(new Float64Array());
    collectIfLarge(content.length);
    const hashes = new Float64Array(countLines(content));
    let count = 0;
    for (let start = 0, end = 0; start < content.length; start = ++end) {
      let hasWord = 0;
      for (; end < content.length && content[end] !== NEWLINE; end++) hasWord |= IS_WORD_BYTE[content[end] ?? 0] ?? 0;
      if (hasWord) hashes[count++] = hashOf(content, start, content[end - 1] === RETURN ? end - 1 : end);
    }
    return new LineSet(hashes.subarray(0, count).sort());
  }

  /** A line that is there several times counts each time. */
  get size(): number {
    return this.hashes.length;
  }

  difference(other: LineSet): LineSet {
    return this.where(other, false);
  }

  intersection(other: LineSet): LineSet {
    return this.where(other, true);
  }

  private where({ hashes: others }: LineSet, isInOther: boolean): LineSet {
    const { hashes } = this;
    const kept = new Float64Array(hashes.length);
    let count = 0;
    for (let at = 0, otherAt = 0; at < hashes.length; at++) {
      const hash = hashes[at] ?? 0;
      while (otherAt < others.length && (others[otherAt] ?? 0) < hash) otherAt++;
      if ((others[otherAt] === hash) === isInOther) kept[count++] = hash;
    }
    const result = new LineSet(kept.slice(0, count));
    discard(kept);
    return result;
  }
}
