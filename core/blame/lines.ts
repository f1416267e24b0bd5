import { diffArrays } from "diff";

/** Beyond this many edits the search for a shortest diff is not worth its time. */
const MAX_EDITS = 2000;

export const UNMATCHED = -1;

/** One character per byte, and without line ends, so that a turn gets no credit for converting LF to CRLF. */
export function linesOf(content: Buffer): string[] {
  const lines = content.toString("latin1").split(/\r?\n/);
  return lines.at(-1) === "" ? lines.slice(0, -1) : lines;
}

/** The lines from `start` to `end` that are also in `other`. The rest cannot match, and would only slow the diff. */
function shared(lines: readonly string[], start: number, end: number, other: ReadonlySet<string>) {
  return lines.slice(start, end).flatMap((text, at) => (other.has(text) ? [{ text, at: start + at }] : []));
}

/** For each line of `newer`, its position in `older`, or `UNMATCHED`. */
export function matchLines(newer: readonly string[], older: readonly string[]): Int32Array {
  const matches = new Int32Array(newer.length).fill(UNMATCHED);
  let start = 0;
  let newEnd = newer.length;
  let oldEnd = older.length;
  // The lines that both begin with, and both end with, need no diff.
  for (; start < newEnd && start < oldEnd && newer[start] === older[start]; start++) matches[start] = start;
  while (start < newEnd && start < oldEnd && newer[newEnd - 1] === older[oldEnd - 1]) matches[--newEnd] = --oldEnd;
  const newLines = shared(newer, start, newEnd, new Set(older.slice(start, oldEnd)));
  const oldLines = shared(older, start, oldEnd, new Set(newer.slice(start, newEnd)));
  if (newLines.length === 0) return matches;
  const parts = diffArrays(oldLines, newLines, { comparator: (a, b) => a.text === b.text, maxEditLength: MAX_EDITS });
  if (!parts) {
    // So much has moved that lines are paired by their text alone.
    const places = Map.groupBy(oldLines.toReversed(), ({ text }) => text);
    for (const { text, at } of newLines) matches[at] = places.get(text)?.pop()?.at ?? UNMATCHED;
    return matches;
  }
  let newAt = 0;
  let oldAt = 0;
  for (const { added, removed, count } of parts) {
    if (!added && !removed) {
      for (const [offset, { at }] of newLines.slice(newAt, newAt + count).entries())
        matches[at] = oldLines[oldAt + offset]?.at ?? UNMATCHED;
    }
    if (!removed) newAt += count;
    if (!added) oldAt += count;
  }
  return matches;
}

/** As `matchLines`, and then pairs what is left without regard to white space, which a formatter may have changed. */
export function matchReformatted(newer: readonly string[], older: readonly string[]): Int32Array {
  const matches = matchLines(newer, older);
  const taken = new Set(matches);
  const newLines = [...newer.keys()].filter((at) => matches[at] === UNMATCHED);
  const oldLines = [...older.keys()].filter((at) => !taken.has(at));
  const bare = (lines: readonly string[], places: number[]) =>
    places.map((at) => lines[at]?.replace(/[ \t]+/g, "") ?? "");
  const loose = matchLines(bare(newer, newLines), bare(older, oldLines));
  for (const [position, at] of newLines.entries()) matches[at] = oldLines[loose[position] ?? UNMATCHED] ?? UNMATCHED;
  return matches;
}
