/** Lines of text, kept as bytes. A string for each line would take many times a large file's size. */
import { collectIfLarge } from "../objects/memory";
import type { Marks } from "./myers";
import { diffSequences, type Numbered, ONLY_NEW } from "./sequences";

export const NEWLINE = 10;

/** No result depends on it. It only keeps a file from being made so that all its lines collide. */
const HASH_SEED = (Math.random() * 2 ** 32) | 0;

/** A last line without a line end counts. */
export function countLines(text: Uint8Array): number {
  let count = text.length > 0 && text.at(-1) !== NEWLINE ? 1 : 0;
  for (let at = 0; at < text.length; at++) if (text[at] === NEWLINE) count++;
  return count;
}

/** Finds where lines begin, for a reader that only moves forward. */
export class LineCursor {
  private line = 0;
  private offset = 0;

  constructor(readonly text: Buffer) {}

  offsetOf(line: number): number {
    const { text } = this;
    let { offset } = this;
    for (; this.line < line; this.line++) while (offset < text.length && text[offset++] !== NEWLINE);
    this.offset = offset;
    return offset;
  }

  /** The lines from `start` up to `end`, with their line ends. */
  slice(start: number, end: number): Buffer {
    return this.text.subarray(this.offsetOf(start), this.offsetOf(end));
  }
}

/** A hash table of the old text's distinct lines. A line's number is its slot. */
class LineTable {
  /** For each slot, one more than the offset at which its line begins. Slot 0 stays free for `ONLY_NEW`. */
  readonly slots: Uint32Array;

  constructor(
    private readonly older: Buffer,
    lines: number,
  ) {
    // Few distinct lines are shorter than four bytes.
    const mostDistinct = Math.min(lines, older.length / 4 + 2 ** 17);
    this.slots = new Uint32Array(Math.ceil(mostDistinct * 1.5) + 2);
  }

  /** The numbers of a text's lines. Only the old text adds lines to the table. */
  number(text: Buffer, lines: number, isOlder: boolean): Int32Array {
    const { slots } = this;
    const numbers = new Int32Array(lines);
    for (let line = 0, end = 0; line < lines; line++) {
      const start = end;
      let hash = HASH_SEED;
      for (let byte = 0; byte !== NEWLINE && end < text.length; end++) {
        byte = text[end] ?? 0;
        hash = Math.imul(hash ^ byte, 0x5bd1e995);
        hash ^= hash >>> 15;
      }
      let slot = 1 + ((hash >>> 1) % (slots.length - 1));
      while (slots[slot] && !this.holds(slot, text, start, end)) slot = slot + 1 < slots.length ? slot + 1 : 1;
      if (isOlder && !slots[slot]) slots[slot] = start + 1;
      numbers[line] = slots[slot] ? slot : ONLY_NEW;
    }
    return numbers;
  }

  private holds(slot: number, text: Buffer, start: number, end: number): boolean {
    const { older } = this;
    const shift = (this.slots[slot] ?? 0) - 1 - start;
    if (end + shift > older.length) return false;
    for (let at = start; at < end; at++) if (text[at] !== older[at + shift]) return false;
    return text[end - 1] === NEWLINE || end + shift === older.length;
  }
}

/** A line's end is part of it, as in git. */
function numberLines(before: Buffer, after: Buffer): Numbered {
  const oldLines = countLines(before);
  const table = new LineTable(before, oldLines);
  const older = table.number(before, oldLines, true);
  return { older, newer: table.number(after, countLines(after), false), range: table.slots.length };
}

function diffBy(before: Buffer, after: Buffer, diff: (lines: Numbered) => Marks): Marks {
  if (before.length === 0 || after.length === 0)
    return { removed: new Uint8Array(countLines(before)).fill(1), added: new Uint8Array(countLines(after)).fill(1) };
  collectIfLarge(before.length + after.length);
  const lines = numberLines(before, after);
  collectIfLarge(before.length + after.length);
  return diff(lines);
}

export function diffLines(before: Buffer, after: Buffer): Marks {
  return diffBy(before, after, diffSequences);
}

/** A diff that reads from the last line upwards, and so makes the opposite choices among equal lines. */
export function diffLinesUpwards(before: Buffer, after: Buffer): Marks {
  return diffBy(before, after, ({ older, newer, range }) => {
    const { removed, added } = diffSequences({ older: older.reverse(), newer: newer.reverse(), range });
    return { removed: removed.reverse(), added: added.reverse() };
  });
}
