/** What a search looks for, and the snippet that shows where it was found. */

import { messageOf, UserError } from "../base/errors";
import { FIELDS, type Field, SAID_FIELDS, type SaidTexts, searchable, type Texts } from "./contents";
import { quoted, trigramLookup } from "./word-index";

/** The index is asked about only the first terms, and the start of a long one. Their text decides about the rest. */
const MAX_LOOKUPS = 8;
const MAX_RANKED = 32;
const MAX_RANKED_LENGTH = 200;
const SNIPPET_LENGTH = 160;
const LEAD_LENGTH = 40;

export const WEIGHTS: Record<Field, number> = { prompt: 10, reply: 3, tool: 1, path: 5 };

export interface Query {
  /** For the tables of `word-index.ts`. Absent if they cannot narrow the search. */
  lookup?: { trigrams: string; words: string };
  /** One for every term. */
  patterns: RegExp[];
  /** Half of the patterns are enough, if they match in what was said. */
  isQuestion?: boolean;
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

export interface Term {
  text: string;
  /** Whole words that will do in its place. */
  forms: readonly string[];
}

function patternOf({ text, forms }: Term): RegExp {
  // The forms come first, so that a match covers all of `rebased`, and not only `rebase`.
  const anyForm = forms.length > 0 ? `(?<![\\p{L}\\p{N}])(?:${forms.join("|")})(?![\\p{L}\\p{N}])|` : "";
  return new RegExp(anyForm + RegExp.escape(text), "giu");
}

function lookupOf({ text, forms }: Term): string | undefined {
  const lookups = [text, ...forms.filter((form) => !form.includes(text.toLowerCase()))].map(trigramLookup);
  return lookups.includes(undefined) ? undefined : `(${lookups.join(" OR ")})`;
}

/** A turn has to hold every term or one of its forms, ignoring case. */
export function textQuery(given: readonly Term[], isQuestion: boolean): Query {
  const terms = [...new Map(given.map(({ text, forms }) => [searchable(text), forms]))].map(([text, forms]) => ({
    text,
    forms,
  }));
  const lookups = terms.flatMap((term) => lookupOf(term) ?? []).slice(0, MAX_LOOKUPS);
  const ranked = terms
    .slice(0, MAX_RANKED)
    .flatMap(({ text, forms }) => [[...text].slice(0, MAX_RANKED_LENGTH).join(""), ...forms]);
  return {
    lookup:
      lookups.length > 0 ? { trigrams: lookups.join(" AND "), words: ranked.map(quoted).join(" OR ") } : undefined,
    patterns: terms.map(patternOf),
    isQuestion,
  };
}

/** For `search --file` with no terms: matches every turn, and highlights the path among its changed paths. */
export function pathQuery(path: string): Query {
  return {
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
  return { patterns: sources.map(compile) };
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

export function isInSaid({ patterns, isQuestion }: Query, texts: SaidTexts): boolean {
  const found = patterns.filter((pattern) => SAID_FIELDS.some((field) => texts[field].search(pattern) >= 0));
  return found.length >= (isQuestion ? patterns.length / 2 : patterns.length);
}

export function matches(query: Query, texts: Texts): boolean {
  return isInSaid(query, texts) || weightOf(query.patterns, texts) > 0;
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

/** From the field that matches the most patterns, but from a tool's only if needed. In a tie, the earlier in `FIELDS`. */
export function snippetOf(query: Query, texts: Texts): Snippet {
  const { patterns } = query;
  const count = (field: Field) => patterns.filter((pattern) => texts[field].search(pattern) >= 0).length;
  const fields: readonly Field[] = isInSaid(query, texts) ? SAID_FIELDS : FIELDS;
  const field = query.field ?? fields.reduce((best, next) => (count(next) > count(best) ? next : best));
  return { field, ...excerpt(texts[field], patterns) };
}
