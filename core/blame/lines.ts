import { diffArrays } from "diff";

/** Beyond this many edits the search for a shortest diff is not worth its time. */
const MAX_EDITS = 2000;

export const UNMATCHED = -1;

/** One character per byte, and without line ends: adding or converting one does not write the line. */
export function linesOf(content: Buffer): string[] {
  const lines = content.toString("latin1").split(/\r?\n/);
  return lines.at(-1) === "" ? lines.slice(0, -1) : lines;
}

/** Those between `start` and `end` that the other side has too. The rest cannot match, and would slow the diff. */
function shared(lines: readonly string[], start: number, end: number, other: ReadonlySet<string>) {
  return lines.slice(start, end).flatMap((text, at) => (other.has(text) ? [{ text, at: start + at }] : []));
}

/** For each line of `newer`, its index in `older`, or `UNMATCHED`. */
export function matchLines(newer: readonly string[], older: readonly string[]): Int32Array {
  const matches = new Int32Array(newer.length).fill(UNMATCHED);
  let [start, newEnd, oldEnd] = [0, newer.length, older.length];
  for (; start < newEnd && start < oldEnd && newer[start] === older[start]; start++) matches[start] = start;
  while (start < newEnd && start < oldEnd && newer[newEnd - 1] === older[oldEnd - 1]) matches[--newEnd] = --oldEnd;
  const ours = shared(newer, start, newEnd, new Set(older.slice(start, oldEnd)));
  const theirs = shared(older, start, oldEnd, new Set(newer.slice(start, newEnd)));
  if (ours.length === 0) return matches;
  const parts = diffArrays(theirs, ours, { comparator: (a, b) => a.text === b.text, maxEditLength: MAX_EDITS });
  if (!parts) {
    // So much has moved that lines are paired by their text alone.
    const places = Map.groupBy(theirs.toReversed(), ({ text }) => text);
    for (const { text, at } of ours) matches[at] = places.get(text)?.pop()?.at ?? UNMATCHED;
    return matches;
  }
  let [our, their] = [0, 0];
  for (const { added, removed, count } of parts) {
    for (const [offset, { at }] of added || removed ? [] : ours.slice(our, our + count).entries())
      matches[at] = theirs[their + offset]?.at ?? UNMATCHED;
    if (!removed) our += count;
    if (!added) their += count;
  }
  return matches;
}

/** As `matchLines`, and then pairs what is left without regard to white space, which a formatter may have changed. */
export function matchReformatted(newer: readonly string[], older: readonly string[]): Int32Array {
  const matches = matchLines(newer, older);
  const taken = new Set(matches);
  const ours = [...newer.keys()].filter((at) => matches[at] === UNMATCHED);
  const theirs = [...older.keys()].filter((at) => !taken.has(at));
  const bare = (lines: readonly string[], places: number[]) =>
    places.map((at) => lines[at]?.replace(/[ \t]+/g, "") ?? "");
  const loose = matchLines(bare(newer, ours), bare(older, theirs));
  for (const [position, at] of ours.entries()) matches[at] = theirs[loose[position] ?? UNMATCHED] ?? UNMATCHED;
  return matches;
}
