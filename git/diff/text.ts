/** Which lines differ between two texts. A line's end is part of it, as in git. */
import { collectIfLarge, discard } from "../objects/memory";
import { countLines, NEWLINE } from "./lines";
import type { Marks } from "./myers";
import { numberLines } from "./numbering";
import { diffSequences, type Numbered } from "./sequences";

function diffBy(before: Buffer, after: Buffer, diff: (lines: Numbered) => Marks): Marks {
  if (before.length === 0 || after.length === 0)
    return { removed: new Uint8Array(countLines(before)).fill(1), added: new Uint8Array(countLines(after)).fill(1) };
  collectIfLarge(before.length + after.length);
  const lines = numberLines(before, after);
  const marks = diff(lines);
  discard(lines.older, lines.newer);
  return marks;
}

/** The same number of lines, each with a line end and no other white space. */
function withoutSpace(text: Buffer): Buffer {
  const ending = text.length > 0 && text.at(-1) !== NEWLINE ? "\n" : "";
  return Buffer.from(text.toString("latin1").replace(/[ \t\r\v\f]+/g, "") + ending, "latin1");
}

export interface Comparison {
  /** Lines that differ only in white space are equal, as with `git diff -w`. */
  ignoreSpace?: boolean;
}

export function diffLines(before: Buffer, after: Buffer, { ignoreSpace }: Comparison = {}): Marks {
  if (ignoreSpace) return diffBy(withoutSpace(before), withoutSpace(after), diffSequences);
  return diffBy(before, after, diffSequences);
}

/** A diff that reads from the last line upwards, and so makes the opposite choices among equal lines. */
export function diffLinesUpwards(before: Buffer, after: Buffer): Marks {
  return diffBy(before, after, ({ older, newer, range }) => {
    const { removed, added } = diffSequences({ older: older.reverse(), newer: newer.reverse(), range });
    return { removed: removed.reverse(), added: added.reverse() };
  });
}

/** How many lines a diff of the two removes and adds. */
export function distance(a: Buffer, b: Buffer): number {
  const { removed, added } = diffLines(a, b);
  return [removed, added].reduce((sum, marks) => sum + marks.reduce((count, mark) => count + mark, 0), 0);
}
