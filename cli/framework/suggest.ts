import { distance } from "fastest-levenshtein";

/** "Did you mean …?", if a known word is near enough. */
export function suggestion(typed: string, known: readonly string[]): string | undefined {
  const letters = (word: string) => [...word].sort().join("");
  const cost = (word: string) => {
    // Swapped letters, as in `udno`, are the commonest slip, but the edit distance would count them as two edits.
    if (letters(word) === letters(typed)) return 0.5;
    // An abbreviation, such as `time` for `timeline`.
    if (word.startsWith(typed) && typed.length > 2) return 1.5;
    return distance(typed, word);
  };
  const [best] = known.toSorted((a, b) => cost(a) - cost(b));
  return best && cost(best) <= Math.min(2, typed.length / 2) ? `Did you mean \`${best}\`?` : undefined;
}
