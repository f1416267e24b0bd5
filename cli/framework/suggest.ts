import { distance } from "fastest-levenshtein";

/** "Did you mean …?", if a known word is near enough. */
export function suggestion(typed: string, known: readonly string[]): string | undefined {
  const letters = (word: string) => [...word].sort().join("");
  // Swapped letters are the commonest slip, and count as two edits.
  const cost = (word: string) =>
    letters(word) === letters(typed) ? 0.5 : word.startsWith(typed) && typed.length > 2 ? 1.5 : distance(typed, word);
  const [best] = known.toSorted((a, b) => cost(a) - cost(b));
  return best && cost(best) <= Math.min(2, typed.length / 2) ? `Did you mean \`${best}\`?` : undefined;
}
