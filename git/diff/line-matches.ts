import type { Marks } from "./myers";
import { diffSequences, ONLY_NEW } from "./sequences";

export const UNMATCHED = -1;

/** A turn that moves more lines than this, as by sorting a file, has rearranged them and not written them. */
const MANY_MOVED = 1000;

/** One character per byte, and without line ends, so that a turn gets no credit for converting LF to CRLF. */
export function linesOf(content: Buffer): string[] {
  const lines = content.toString("latin1").split(/\r?\n/);
  return lines.at(-1) === "" ? lines.slice(0, -1) : lines;
}

/** Pairs added lines with removed ones by their text alone: new position to old. */
function movedLines(
  newer: readonly string[],
  older: readonly string[],
  { removed, added }: Marks,
): Map<number, number> {
  const gone = [...older.keys().filter((at) => removed[at])];
  const places = Map.groupBy(gone.reverse(), (at) => older[at]);
  const moved = new Map<number, number>();
  for (let newAt = 0; newAt < newer.length; newAt++) {
    const oldAt = added[newAt] ? places.get(newer[newAt])?.pop() : undefined;
    if (oldAt !== undefined) moved.set(newAt, oldAt);
  }
  return moved;
}

/** For each line of `newer`, its position in `older`, or `UNMATCHED`. */
export function matchLines(newer: readonly string[], older: readonly string[]): Int32Array {
  const numbers = new Map<string, number>();
  for (const line of older) if (!numbers.has(line)) numbers.set(line, numbers.size + 1);
  const numbered = (lines: readonly string[]) => new Int32Array(lines.map((line) => numbers.get(line) ?? ONLY_NEW));
  const { removed, added } = diffSequences({ older: numbered(older), newer: numbered(newer), range: numbers.size + 1 });
  const matches = new Int32Array(newer.length).fill(UNMATCHED);
  for (let newAt = 0, oldAt = 0; newAt < newer.length; newAt++) {
    if (added[newAt]) continue;
    while (removed[oldAt]) oldAt++;
    matches[newAt] = oldAt++;
  }
  const moved = movedLines(newer, older, { removed, added });
  if (moved.size > MANY_MOVED) for (const [newAt, oldAt] of moved) matches[newAt] = oldAt;
  return matches;
}

/** Blank lines and lone brackets are in any file, and say nothing of where it came from. */
export function isTelling(line: string | undefined): boolean {
  return /[\w\x80-\xff]/.test(line ?? "");
}
