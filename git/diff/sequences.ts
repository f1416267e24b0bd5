/** The difference between two sequences of numbered lines, with as many lines added and removed as git finds. */
import { discard } from "../objects/memory";
import { type Marks, type Region, roughRoot, searchEdits, withoutEqualEnds } from "./myers";
import { slideRuns } from "./slide";

/** Equal lines have equal numbers, below `range`. New lines that the old text lacks may all be `ONLY_NEW`. */
export interface Numbered {
  older: Int32Array;
  newer: Int32Array;
  range: number;
}

export const ONLY_NEW = 0;

/** How often the other text holds a line. */
const NEVER = 0;
const SELDOM = 1;
const OFTEN = 2;
/** A line is there often from about the square root of a text's length, or from this many times. */
const ALWAYS_OFTEN = 1024;
/** How far to look on each side of such a line for unmatched ones, and by how much those must outnumber its like. */
const NEIGHBOURHOOD = 100;
const OUTNUMBERED = 3;

function frequencies(lines: Int32Array, other: Int32Array, often: number, range: number): Uint8Array {
  const tally = new Uint16Array(range);
  for (let at = 0; at < other.length; at++) {
    const line = other[at] ?? 0;
    tally[line] = Math.min(often, (tally[line] ?? 0) + 1);
  }
  const found = new Uint8Array(lines.length);
  for (let at = 0; at < lines.length; at++) {
    const count = tally[lines[at] ?? 0] ?? 0;
    if (count > 0) found[at] = count < often ? SELDOM : OFTEN;
  }
  discard(tally);
  return found;
}

/** Whether a frequent line, such as a blank one, stands amid rewritten text, where a match would be chance. */
function isAmidUnmatched(frequency: Uint8Array, at: number): boolean {
  let unmatched = 0;
  let frequent = 0;
  for (let side = -1; side <= 1; side += 2) {
    const earlier = unmatched;
    frequent++;
    for (let distance = 1; distance <= NEIGHBOURHOOD; distance++) {
      const neighbour = frequency[at + side * distance];
      if (neighbour === NEVER) unmatched++;
      else if (neighbour === OFTEN) frequent++;
      else break;
    }
    if (unmatched === earlier) return false;
  }
  return unmatched > OUTNUMBERED * frequent;
}

/** Marks the lines that count as changed without any search, and returns the others. */
function setAside(lines: Int32Array, frequency: Uint8Array, marks: Uint8Array): Int32Array {
  if (!frequency.includes(NEVER)) return lines.slice();
  let left = 0;
  for (let at = 0; at < lines.length; at++) {
    if (frequency[at] === NEVER || (frequency[at] === OFTEN && isAmidUnmatched(frequency, at))) marks[at] = 1;
    else left++;
  }
  const rest = new Int32Array(left);
  for (let at = 0, next = 0; at < lines.length; at++) if (!marks[at]) rest[next++] = lines[at] ?? 0;
  return rest;
}

/** Copies the marks that the search gave to the lines that were not set aside. */
function fillIn(marks: Uint8Array, searched: Uint8Array): void {
  for (let at = 0, next = 0; next < searched.length; at++) if (!marks[at]) marks[at] = searched[next++] ?? 0;
}

export function diffSequences({ older, newer, range }: Numbered): Marks {
  const removed = new Uint8Array(older.length);
  const added = new Uint8Array(newer.length);
  const whole = { oldStart: 0, oldEnd: older.length, newStart: 0, newEnd: newer.length };
  const { oldStart, oldEnd, newStart, newEnd } = withoutEqualEnds(older, newer, whole);
  const toSearch = (lines: Int32Array, other: Int32Array, marks: Uint8Array, start: number, end: number) => {
    const middle = lines.subarray(start, end);
    const often = Math.min(ALWAYS_OFTEN, roughRoot(lines.length));
    const frequency = frequencies(middle, other, often, range);
    const rest = setAside(middle, frequency, marks.subarray(start, end));
    discard(frequency);
    return rest;
  };
  const oldRest = toSearch(older, newer, removed, oldStart, oldEnd);
  const newRest = toSearch(newer, older, added, newStart, newEnd);
  const searched = searchEdits(oldRest, newRest);
  fillIn(removed.subarray(oldStart), searched.removed);
  fillIn(added.subarray(newStart), searched.added);
  discard(oldRest, newRest, searched.removed, searched.added);
  slideRuns(older, removed, added);
  slideRuns(newer, added, removed);
  return { removed, added };
}

/** The places where the two differ, in order. */
export function* editsIn({ removed, added }: Marks): Generator<Region> {
  let oldAt = 0;
  let newAt = 0;
  while (oldAt < removed.length || newAt < added.length) {
    const oldStart = oldAt;
    const newStart = newAt;
    while (removed[oldAt]) oldAt++;
    while (added[newAt]) newAt++;
    if (oldAt > oldStart || newAt > newStart) yield { oldStart, oldEnd: oldAt, newStart, newEnd: newAt };
    oldAt++;
    newAt++;
  }
}
