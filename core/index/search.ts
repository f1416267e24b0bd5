import type { Database } from "bun:sqlite";
import type { Repository } from "../../git/repository/repository";
import { bestTurns, type Filters, type Rank, type RankedTurn } from "./best-turns";
import { pathQuery, type Query, regexQuery, type Snippet, snippetOf, textQuery, wordsOf } from "./query";
import { subjectOf } from "./questions";
import { type IndexOptions, readIndex } from "./turn-index";
import { textsOf } from "./turn-rows";
import { formsOf, nearestWord } from "./word-index";

export const DEFAULT_HITS = 20;
/** Each word of a search costs a lookup, and one that is nowhere a pass over all words. */
const MAX_WORDS_TO_RESPELL = 8;

export interface SearchOptions extends IndexOptions, Filters {
  /** The terms are regular expressions. */
  regex?: boolean;
  limit?: number;
  offset?: number;
}

export interface Hit extends Snippet {
  session: string;
  title: string;
  turn: number;
  turnId: string;
  at: number;
  agent: string;
  preview: string;
  reverted: boolean;
}

export interface SearchResult {
  /** Best first. A turn that forks share is listed once: under the session that made it, if that one is searched. */
  hits: Hit[];
  /** The same hits, with the ranks by which those of several projects can be merged. */
  ranked: { hit: Hit; rank: Rank }[];
  /** What the hits match. */
  query?: Query;
  more: boolean;
  /** The hits were found by the terms' separate words, or by the subject of a question. */
  byWords: boolean;
  /** There is no hit, but there would be with `undone`. */
  onlyUndone: boolean;
  /** There is no hit, but there would be for these terms. */
  didYouMean?: string[];
  unreadable: string[];
}

function hitOf(database: Database, query: Query, { row, content }: RankedTurn): Hit {
  const { undone, ...turn } = database
    .query(
      `SELECT session, title, number AS turn, turnId, at, agent, preview, undone
       FROM turns JOIN sessions ON id = session WHERE turns.rowid = ?`,
    )
    .get(row) as Omit<Hit, keyof Snippet | "reverted"> & { undone: number };
  return { ...turn, reverted: undone === 1, ...snippetOf(query, textsOf(database, content)) };
}

interface Attempt {
  query: Query;
  byWords: boolean;
}

/** The queries to try in order: the terms whole, and then their separate words or a question's subject. */
function attemptsFor(database: Database, terms: readonly string[]): Attempt[] {
  const phrases = terms.filter((term) => term.trim() !== "");
  const withForms = (texts: readonly string[], isQuestion = false) =>
    textQuery(
      texts.map((text) => ({
        text,
        forms: phrases.some((it) => it.includes(`"${text}"`)) ? [] : formsOf(database, text),
      })),
      isQuestion,
    );
  if (phrases.length === 0) return [];
  const whole = { query: withForms(phrases), byWords: false };
  // Beside other arguments, one in quotes is a phrase that the user wants whole.
  const mayBeQuestion = phrases.length === 1 || phrases.every((phrase) => !/\s/.test(phrase));
  const subject = mayBeQuestion ? subjectOf(phrases.join(" ")) : [];
  if (subject.length > 0) {
    const asked = { query: withForms(subject, true), byWords: true };
    // Any long output has all of "why", "did" and "we", so a question that was typed without quotes skips that attempt.
    return phrases.length === 1 ? [whole, asked] : [asked];
  }
  // A question mark after a word is seldom part of what is sought.
  const words = phrases.flatMap(wordsOf).map((word) => word.replace(/(?<=\p{L})\?$/u, ""));
  return Bun.deepEquals(words, phrases) ? [whole] : [whole, { query: withForms(words), byWords: true }];
}

/** The terms with each word that is nowhere replaced by one like it, if that finds something. */
function respelt(database: Database, terms: readonly string[], filters: Filters): string[] | undefined {
  const finds = (texts: readonly string[]) =>
    attemptsFor(database, texts).some(({ query }) => bestTurns(database, query, filters, 1).length > 0);
  const WORD = /\p{L}{4,}/gu;
  if ((terms.join(" ").match(WORD)?.length ?? 0) > MAX_WORDS_TO_RESPELL) return undefined;
  const mended = terms.map((term) =>
    term.replace(WORD, (word) => (finds([word]) ? word : (nearestWord(database, word) ?? word))),
  );
  return !Bun.deepEquals(mended, terms) && finds(mended) ? mended : undefined;
}

/** Finds the turns that hold every term. Any text is a valid term. With no terms, finds those that changed `file`. */
export function search(repository: Repository, terms: readonly string[], options: SearchOptions = {}): SearchResult {
  const { undone, regex, file, limit = DEFAULT_HITS, offset = 0 } = options;
  const byPath = terms.length === 0 && file !== undefined ? pathQuery(file) : undefined;
  // A bad pattern is refused before the index is built.
  const fixed = regex && terms.length > 0 ? regexQuery(terms) : byPath;
  return readIndex(repository, options, (database) => {
    const none = { hits: [], ranked: [], more: false, byWords: false, onlyUndone: false };
    const hasUndone = () => database.query("SELECT 1 FROM turns WHERE undone").get() !== null;
    for (const { query, byWords } of fixed ? [{ query: fixed, byWords: false }] : attemptsFor(database, terms)) {
      const found = bestTurns(database, query, options, offset + limit + 1);
      const ranked = found
        .slice(offset, offset + limit)
        .map((turn) => ({ hit: hitOf(database, query, turn), rank: turn }));
      const hits = ranked.map(({ hit }) => hit);
      if (found.length > 0) return { ...none, hits, ranked, query, more: found.length > offset + limit, byWords };
      if (!undone && hasUndone() && bestTurns(database, query, { ...options, undone: true }, 1).length > 0)
        return { ...none, onlyUndone: true };
    }
    return { ...none, didYouMean: fixed ? undefined : respelt(database, terms, options) };
  });
}
