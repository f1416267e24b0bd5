/** Gives each line the number, counted from 1, of the first old line that equals it. */
import { discard } from "../objects/memory";
import { countLines, NEWLINE } from "./lines";
import { type Numbered, ONLY_NEW } from "./sequences";

/** No result depends on it. It only keeps a file from being made so that all its lines collide. */
const HASH_SEED = (Math.random() * 2 ** 32) | 0;

/** The old text's lines, with a hash table of the distinct ones. */
class OldLines {
  readonly numbers: Int32Array;
  /** Where each line begins, and after them the text's length. */
  private readonly starts: Uint32Array;
  /** A line's number in the low bits, and above it some of its hash, which saves most looks at the text. */
  private readonly slots: Int32Array;
  private readonly numberMask: number;
  /** Where the line that was last looked up ends. */
  private end = 0;

  constructor(private readonly text: Buffer) {
    const count = countLines(text);
    // Few distinct lines are shorter than four bytes.
    const mostDistinct = Math.min(count, text.length / 4 + 2 ** 17);
    this.slots = new Int32Array(Math.ceil(mostDistinct * 1.5) + 1);
    this.numberMask = -1 >>> Math.clz32(count + 1);
    this.starts = new Uint32Array(count + 1);
    this.numbers = new Int32Array(count);
    for (let line = 0; line < count; line++) {
      this.numbers[line] = this.lookUp(text, this.end, line + 1);
      this.starts[line + 1] = this.end;
    }
  }

  /** Most lines of an edited text follow each other as they did before, and need no look in the table. */
  numbersIn(edited: Buffer): Int32Array {
    const { starts, numbers: oldNumbers } = this;
    const numbers = new Int32Array(countLines(edited));
    for (let line = 0, start = 0, expected = 0; line < numbers.length; line++) {
      if (expected < oldNumbers.length && this.standsAt(expected, edited, start)) {
        numbers[line] = oldNumbers[expected] ?? ONLY_NEW;
        start += (starts[expected + 1] ?? 0) - (starts[expected] ?? 0);
        expected++;
      } else {
        const number = this.lookUp(edited, start, ONLY_NEW);
        numbers[line] = number;
        start = this.end;
        expected = number === ONLY_NEW ? expected + 1 : number;
      }
    }
    return numbers;
  }

  [Symbol.dispose](): void {
    discard(this.starts, this.slots);
  }

  /** The number of the line at `start`. One that is not known gets `otherwise`, and is known from then on by that. */
  private lookUp(source: Buffer, start: number, otherwise: number): number {
    const { slots, numberMask } = this;
    let hash = HASH_SEED;
    let end = start;
    for (let byte = 0; byte !== NEWLINE && end < source.length; end++) {
      byte = source[end] ?? 0;
      hash = Math.imul(hash ^ byte, 0x5bd1e995);
      hash ^= hash >>> 15;
    }
    this.end = end;
    const tag = hash & ~numberMask;
    let slot = (hash & 0x7fffffff) % slots.length;
    for (let entry = slots[slot] ?? 0; entry !== 0; entry = slots[slot] ?? 0) {
      const number = entry & numberMask;
      if (entry - number === tag && this.standsAt(number - 1, source, start)) return number;
      slot = slot + 1 < slots.length ? slot + 1 : 0;
    }
    if (otherwise !== ONLY_NEW) slots[slot] = tag | otherwise;
    return otherwise;
  }

  /** Whether the line of `source` that begins at `start` equals this old line. */
  private standsAt(line: number, source: Buffer, start: number): boolean {
    const { text } = this;
    const from = this.starts[line] ?? 0;
    const length = (this.starts[line + 1] ?? 0) - from;
    if (start + length > source.length) return false;
    for (let at = 0; at < length; at++) if (text[from + at] !== source[start + at]) return false;
    return text[from + length - 1] === NEWLINE || start + length === source.length;
  }
}

export function numberLines(before: Buffer, after: Buffer): Numbered {
  using old = new OldLines(before);
  return { older: old.numbers, newer: old.numbersIn(after), range: old.numbers.length + 1 };
}
