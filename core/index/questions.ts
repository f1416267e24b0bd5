/** A question is searched for by the words that carry its subject. Only English is recognised. */

const OPENING = /^(?:how|why|what|when|where|which|who|did)\s/i;

const FILLERS = new Set(
  `a about after again all an and any are as at be because been before being but by can could did didn't do does doesn't
  don't for from get got had has have how i if in instead into is isn't it its me my no not of on or our should so some
  than that the their them then there these they this those to us was wasn't we were what what's when where which who
  why will with would you your`.split(/\s+/),
);

/** Empty if the text is no question. */
export function subjectOf(text: string): string[] {
  const words = text.trim().split(/\s+/);
  const isQuestion =
    words.length >= 3 && !text.includes('"') && (OPENING.test(text.trim()) || /\p{L}\?\s*$/u.test(text));
  if (!isQuestion) return [];
  return words.map((word) => word.replace(/[?,.!]+$/, "")).filter((word) => word && !FILLERS.has(word.toLowerCase()));
}
