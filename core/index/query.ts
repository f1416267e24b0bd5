/** What a search looks for, and the snippet that shows where it was found. */
import { messageOf, UserError } from "../base/errors";
import { FIELDS, type Field, searchable, type Texts } from "./contents";

/** A trigram index cannot look up anything shorter. */
const MIN_INDEXED = 3;
/** Each trigram of a lookup costs a pass over its matches, so only the start of a long term is looked up. */
const MAX_INDEXED = 32;
const MAX_LOOKUPS = 8;
const SNIPPET_LENGTH = 160;
const LEAD_LENGTH = 40;

export const WEIGHTS: Record<Field, number> = { prompt: 10, reply: 3, tool: 1, path: 5 };

export interface Query {
  /** For FTS5, with every term quoted. Absent if the index cannot narrow the search. */
  match?: string;
  /** Terms that the index cannot look up whole. Each candidate's text is tested against them. */
  unindexed: RegExp[];
  /** One for every term, for highlighting. */
  patterns: RegExp[];
  /** The field that snippets show. By default, the one that matches best. */
  field?: Field;
}

export interface Snippet {
  field: Field;
  /** One line around the first match. */
  snippet: string;
  /** Where the matches begin and end in `snippet`. */
  highlights: [start: number, end: number][];
}

/** A turn has to hold every term, ignoring case. */
export function literalQuery(terms: readonly string[]): Query {
  const texts = [...new Set(terms.map(searchable))];
  const pattern = (text: string) => new RegExp(RegExp.escape(text), "giu");
  const lookups = texts
    .map((text) => [...text].slice(0, MAX_INDEXED))
    .filter(({ length }) => length >= MIN_INDEXED)
    .slice(0, MAX_LOOKUPS)
    .map((characters) => characters.join(""));
  return {
    match: lookups.map((text) => `"${text.replaceAll('"', '""')}"`).join(" ") || undefined,
    unindexed: texts.filter((text) => !lookups.includes(text)).map(pattern),
    patterns: texts.map(pattern),
  };
}

/** For `search --file` with no terms: matches every turn, and highlights the path among its changed paths. */
export function pathQuery(path: string): Query {
  return {
    unindexed: [],
    patterns: [new RegExp(`(?<=^|^/(?:.*/)?)${RegExp.escape(searchable(path))}`, "gmu")],
    field: "path",
  };
}

function compile(source: string): RegExp {
  let failure: unknown;
  // Unicode mode rejects escapes that people write from habit, such as `\-`.
  for (const flags of ["gimu", "gim"]) {
    try {
      return new RegExp(searchable(source), flags);
    } catch (error) {
      failure = error;
    }
  }
  throw new UserError("invalid_input", `${messageOf(failure)}.`, "Correct the pattern, or search without --regex.");
}

export function regexQuery(sources: readonly string[]): Query {
  const patterns = sources.map(compile);
  return { unindexed: patterns, patterns };
}

/** Splits at white space, except inside double quotes: `a "b c"` gives `a` and `b c`. */
export function wordsOf(term: string): string[] {
  return Array.from(term.matchAll(/(?<!\S)"([^"]+)"(?!\S)|\S+/g), ([word, quoted]) => quoted ?? word);
}

/** The summed weight of the fields that match, or 0 if any pattern matches no field. */
export function weightOf(patterns: readonly RegExp[], texts: Texts): number {
  let total = 0;
  for (const pattern of patterns) {
    const matching = FIELDS.filter((field) => texts[field].search(pattern) >= 0);
    if (matching.length === 0) return 0;
    for (const field of matching) total += WEIGHTS[field];
  }
  return total;
}

function excerpt(text: string, patterns: readonly RegExp[]): Omit<Snippet, "field"> {
  const first = Math.min(...patterns.map((pattern) => text.search(pattern)).filter((at) => at >= 0), text.length);
  const lead = Math.max(0, first - LEAD_LENGTH);
  const wordStart = lead === 0 ? 0 : lead + text.slice(lead, first).search(/\s/) + 1;
  // Never cut between the two halves of a surrogate pair.
  const characterStart = (at: number) => (/[\udc00-\udfff]/.test(text[at] ?? "") ? at - 1 : at);
  const start = characterStart(wordStart);
  const end = characterStart(Math.min(text.length, wordStart + SNIPPET_LENGTH));
  const isMatched = new Uint8Array(end - start);
  for (const pattern of patterns) {
    for (const { index, 0: found } of text.matchAll(pattern)) {
      if (index >= end) break;
      isMatched.fill(1, index - start, index - start + found.length);
    }
  }
  let snippet = start > 0 ? "…" : "";
  const highlights: Snippet["highlights"] = [];
  for (const { index, 0: piece, 1: gap } of text.slice(start, end).matchAll(/([\s\p{Cc}]+)|./gu)) {
    if (gap && index === 0) continue;
    const from = snippet.length;
    snippet += gap ? " " : piece;
    if (!isMatched[index]) continue;
    const last = highlights.at(-1);
    if (last?.[1] === from) last[1] = snippet.length;
    else highlights.push([from, snippet.length]);
  }
  return { snippet: end < text.length ? `${snippet}…` : snippet, highlights };
}

/** Taken from the field that matches the most patterns. In a tie, the earlier in `FIELDS` wins. */
export function snippetOf({ patterns, field: shown }: Query, texts: Texts): Snippet {
  const matches = (field: Field) => patterns.filter((pattern) => texts[field].search(pattern) >= 0).length;
  const field = shown ?? FIELDS.reduce((best, next) => (matches(next) > matches(best) ? next : best));
  return { field, ...excerpt(texts[field], patterns) };
}
