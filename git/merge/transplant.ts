/**
 * Makes a change in a text that lacks some of the lines around it, or has others there. A three-way merge refuses
 * edits that touch, such as a turn's that is just below a line which the user has staged.
 */
import { LineCursor, NEWLINE } from "../diff/lines";
import { editsIn } from "../diff/sequences";
import { diffLines, distance } from "../diff/text";

const ABSENT = -1;

/** For each line of `text`, and for its end, the position in `other`. */
function placesIn(text: Buffer, other: Buffer): Int32Array {
  const { removed, added } = diffLines(text, other);
  const places = new Int32Array(removed.length + 1).fill(ABSENT);
  for (let at = 0, otherAt = 0; at <= removed.length; at++) {
    if (removed[at]) continue;
    while (added[otherAt]) otherAt++;
    places[at] = otherAt++;
  }
  return places;
}

/** The lines of the target that an edit of these lines replaces. Undefined if the edit builds on lines that it lacks. */
function placeOfEdit(places: Int32Array, start: number, end: number, isFirst: boolean): [number, number] | undefined {
  const place = places[start] ?? ABSENT;
  if (end > start) {
    const isWhole = place !== ABSENT && places.subarray(start, end).every((it, at) => it === place + at);
    return isWhole ? [place, place + end - start] : undefined;
  }
  const above = start === 0 ? 0 : (places[start - 1] ?? ABSENT) + 1 || ABSENT;
  const at = isFirst && above !== ABSENT ? above : place === ABSENT ? above : place;
  return at === ABSENT ? undefined : [at, at];
}

/** With `isFirst`, new lines go above any that the target has in the same place. */
function transplanted(before: Buffer, after: Buffer, target: Buffer, isFirst: boolean): Buffer | undefined {
  const places = placesIn(before, target);
  const [own, theirs] = [new LineCursor(after), new LineCursor(target)];
  const parts: Buffer[] = [];
  let done = 0;
  for (const { oldStart, oldEnd, newStart, newEnd } of editsIn(diffLines(before, after))) {
    const place = placeOfEdit(places, oldStart, oldEnd, isFirst);
    if (!place || place[0] < done) return undefined;
    parts.push(theirs.slice(done, place[0]), own.slice(newStart, newEnd));
    done = place[1];
  }
  const filled = [...parts, target.subarray(theirs.offsetOf(done))].filter(({ length }) => length > 0);
  return filled.slice(0, -1).every((part) => part.at(-1) === NEWLINE) ? Buffer.concat(filled) : undefined;
}

/**
 * `target` with the change from `before` to `after`. Undefined if that changes lines which the target lacks, or writes
 * in the midst of such lines. Where both have added lines in one place, they get the order that they have in `guide`.
 */
export function transplant(before: Buffer, after: Buffer, target: Buffer, guide: Buffer): Buffer | undefined {
  const [first, last] = [true, false].map((isFirst) => transplanted(before, after, target, isFirst));
  if (!first || !last || first.equals(last)) return first ?? last;
  return distance(first, guide) < distance(last, guide) ? first : last;
}
