import type { Database } from "bun:sqlite";
import { toByteString } from "../../git/base/paths";
import type { Repository } from "../../git/repository/repository";
import { FIELDS, type Texts } from "./contents";
import {
  literalQuery,
  pathQuery,
  type Query,
  regexQuery,
  type Snippet,
  snippetOf,
  WEIGHTS,
  weightOf,
  wordsOf,
} from "./query";
import { type IndexOptions, readIndex } from "./turn-index";

export const DEFAULT_HITS = 20;

export interface SearchOptions extends IndexOptions {
  /** The terms are regular expressions. */
  regex?: boolean;
  agent?: string;
  /** Only turns that changed this file, or one in this folder. From the worktree's root. */
  file?: string;
  /** Only turns that began at `since` or later, and before `until`. */
  since?: number;
  until?: number;
  /** Undone turns too. */
  undone?: boolean;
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
  more: boolean;
  /** No turn holds the terms whole, so these are the turns that hold all of their words. */
  byWords: boolean;
  /** There is no hit, but there would be with `undone`. */
  onlyUndone: boolean;
  unreadable: string[];
}

interface Candidate {
  row: number;
  content: number;
  turnCommit: string;
}

/** The filters as SQL. Their parameters start at ?2, since ?1 is the text to match. */
function conditionsOf({ sessions, agent, file, since, until, undone }: SearchOptions) {
  // "0" is the character after "/", so the range is every path inside the folder.
  const isInside = "?4 IN ('', path) OR (path > ?4 || '/' AND path < ?4 || '0')";
  // An imported path stays absolute if its project's root is unknown, and any of its folders may have been that root.
  const mayBeInside = "path GLOB '/*' AND instr(path || '/', '/' || ?4 || '/')";
  const changed = `SELECT content FROM changes WHERE ${isInside}
    UNION ALL SELECT content FROM named WHERE ${isInside} OR (${mayBeInside})`;
  return {
    where: [
      "(?2 IS NULL OR session IN (SELECT value FROM json_each(?2)))",
      "(?3 IS NULL OR agent = ?3 COLLATE NOCASE)",
      `(?4 IS NULL OR content IN (${changed}))`,
      "(?5 IS NULL OR at >= ?5) AND (?6 IS NULL OR at < ?6) AND undone <= ?7",
    ].join(" AND "),
    values: [
      sessions && JSON.stringify(sessions),
      agent,
      file === undefined ? null : toByteString(file),
      since,
      until,
      undone ? 1 : 0,
    ].map((value) => value ?? null),
  };
}

function textsOf(database: Database, content: number): Texts {
  return database.query(`SELECT ${FIELDS} FROM contents WHERE id = ?`).get(content) as Texts;
}

/** The best `count` turns: by BM25 where the index applies, or else by the fields that match; then the newest. */
function bestTurns(
  database: Database,
  { match, unindexed }: Query,
  options: SearchOptions,
  count: number,
): Candidate[] {
  const { where, values } = conditionsOf(options);
  const source = match
    ? `(SELECT rowid AS found, bm25(trigrams, ${FIELDS.map((field) => WEIGHTS[field])}) AS score
        FROM trigrams WHERE trigrams MATCH ?1) CROSS JOIN turns ON content = found`
    : "(SELECT ?1 AS score) CROSS JOIN turns";
  using statement = database.prepare<Candidate, (string | number | null)[]>(
    `SELECT turns.rowid AS row, content, turnCommit FROM ${source} WHERE ${where}
     ORDER BY score, at DESC, number DESC, undone, inherited, session`,
  );
  const found = new Map<string, Candidate & { weight: number }>();
  for (const candidate of statement.iterate(match ?? null, ...values)) {
    if (found.has(candidate.turnCommit)) continue;
    const weight = unindexed.length > 0 ? weightOf(unindexed, textsOf(database, candidate.content)) : 1;
    if (weight > 0) found.set(candidate.turnCommit, { ...candidate, weight });
    if (match && found.size === count) break;
  }
  return match ? [...found.values()] : [...found.values()].sort((a, b) => b.weight - a.weight).slice(0, count);
}

function hitOf(database: Database, query: Query, { row, content }: Candidate): Hit {
  const { undone, ...turn } = database
    .query(
      `SELECT session, title, number AS turn, turnId, at, agent, preview, undone
       FROM turns JOIN sessions ON id = session WHERE turns.rowid = ?`,
    )
    .get(row) as Omit<Hit, keyof Snippet | "reverted"> & { undone: number };
  return { ...turn, reverted: undone === 1, ...snippetOf(query, textsOf(database, content)) };
}

/** The queries to try in order: the terms whole, and then their separate words. */
function queriesFor(terms: readonly string[], { regex, file }: SearchOptions): Query[] {
  if (terms.length === 0) return file === undefined ? [] : [pathQuery(file)];
  if (regex) return [regexQuery(terms)];
  const phrases = terms.filter((term) => term.trim() !== "");
  if (phrases.length === 0) return [];
  const words = phrases.flatMap(wordsOf);
  return Bun.deepEquals(words, phrases) ? [literalQuery(phrases)] : [literalQuery(phrases), literalQuery(words)];
}

/** Finds the turns that hold every term. Any text is a valid term. With no terms, finds those that changed `file`. */
export function search(repository: Repository, terms: readonly string[], options: SearchOptions = {}): SearchResult {
  const { undone, limit = DEFAULT_HITS, offset = 0 } = options;
  const queries = queriesFor(terms, options);
  return readIndex(repository, options, (database) => {
    const none = { hits: [], more: false, byWords: false, onlyUndone: false };
    const hasUndone = () => database.query("SELECT 1 FROM turns WHERE undone").get() !== null;
    for (const query of queries) {
      const found = bestTurns(database, query, options, offset + limit + 1);
      const hits = found.slice(offset, offset + limit).map((candidate) => hitOf(database, query, candidate));
      if (found.length > 0)
        return { ...none, hits, more: found.length > offset + limit, byWords: query !== queries[0] };
      if (!undone && hasUndone() && bestTurns(database, query, { ...options, undone: true }, 1).length > 0)
        return { ...none, onlyUndone: true };
    }
    return none;
  });
}
