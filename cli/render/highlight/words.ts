/** Which words changed between a removed line and the added line that replaces it. */
import { diffArrays } from "diff";

/** Offsets into a line, from the first changed character to after the last. */
export type Stretch = [start: number, end: number];

/** A removed line's counterpart is looked for among this many added lines. With the next limit, it bounds the cost. */
const CANDIDATES = 5;
const MAX_EDITS = 40;
/** Lines that share less than this are different lines, and marking their words would only distract. */
const LEAST_SHARED = 0.4;

const WORD = /[\p{L}\p{M}\p{N}_]+|\s+|./gsu;

interface Likeness {
  shared: number;
  removed: Stretch[];
  added: Stretch[];
}

/** Changed words with only spaces between them are one stretch. */
function extend(stretches: Stretch[], line: string, start: number, end: number): void {
  const last = stretches.at(-1);
  if (last && line.slice(last[1], start).trim() === "") last[1] = end;
  else stretches.push([start, end]);
}

function compare(older: string, newer: string): Likeness {
  const likeness: Likeness = { shared: 0, removed: [], added: [] };
  const parts = diffArrays(older.match(WORD) ?? [], newer.match(WORD) ?? [], { maxEditLength: MAX_EDITS }) ?? [];
  const ink = (text: string) => text.replace(/\s/g, "").length;
  let oldAt = 0;
  let newAt = 0;
  for (const { value, added, removed } of parts) {
    const text = value.join("");
    if (removed) extend(likeness.removed, older, oldAt, oldAt + text.length);
    else if (added) extend(likeness.added, newer, newAt, newAt + text.length);
    else likeness.shared += (2 * ink(text)) / (ink(older + newer) || 1);
    if (!added) oldAt += text.length;
    if (!removed) newAt += text.length;
  }
  return likeness;
}

/** The changed stretches of a hunk's lines, by their index. `signs` has a character for each of `texts`. */
export function changedWords(signs: string, texts: readonly string[]): Map<number, Stretch[]> {
  const stretches = new Map<number, Stretch[]>();
  for (const { index, 0: change, 1: removals = "" } of signs.matchAll(/(-+)\\?\+*/g)) {
    let next = index + removals.length;
    for (let older = index; older < index + removals.length; older++) {
      let best: (Likeness & { newer: number }) | undefined;
      for (let newer = next; newer < Math.min(index + change.length, next + CANDIDATES); newer++) {
        const likeness = compare(texts[older] ?? "", texts[newer] ?? "");
        if (likeness.shared > (best?.shared ?? LEAST_SHARED)) best = { ...likeness, newer };
      }
      if (!best) continue;
      stretches.set(older, best.removed).set(best.newer, best.added);
      next = best.newer + 1;
    }
  }
  return stretches;
}
