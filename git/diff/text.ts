/** Which lines differ between two texts. A line's end is part of it, as in git. */
import { collectIfLarge, discard } from "../objects/memory";
import { countLines } from "./lines";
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
