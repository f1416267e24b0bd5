/** Resolving a name that the user typed, such as the start of an id. */
import { UserError } from "./errors";

const LISTED_MATCHES = 10;

/** The id that is exactly `name`, or else all that start with it. */
export function idsMatching(ids: readonly string[], name: string): string[] {
  return ids.includes(name) ? [name] : ids.filter((id) => id.startsWith(name));
}

export interface Picking<T> {
  /** What the user typed. */
  name: string;
  /** What the matches are, in the plural: `sessions`. */
  kind: string;
  /** What to type to get just this match. */
  nameOf(match: T): string | number;
  /** How many matches an error lists. */
  listed?: number;
}

/** Undefined if nothing matches. Several matches are an error that lists them. */
export function pickOne<T>(matches: readonly T[], picking: Picking<T>): T | undefined {
  if (matches.length <= 1) return matches[0];
  const { name, kind, nameOf, listed = LISTED_MATCHES } = picking;
  throw new UserError(
    "ambiguous",
    `"${name}" matches ${matches.length} ${kind}.`,
    `Pick one of: ${matches.slice(0, listed).map(nameOf).join(", ")}`,
  );
}
