/** Ranks the turns that match one query. */
import type { Database } from "bun:sqlite";
import { toByteString } from "../../git/base/paths";
import { SAID_FIELDS } from "./contents";
import { isInSaid, type Query, WEIGHTS, weightOf } from "./query";
import { saidTextsOf, textsOf } from "./turn-rows";

export interface Filters {
  /** Only these sessions, by id. */
  sessions?: readonly string[];
  agent?: string;
  /** Only turns that changed this file, or one in this folder. From the worktree's root. */
  file?: string;
  /** Only turns that began at `since` or later, and before `until`. */
  since?: number;
  until?: number;
  /** Undone turns too. */
  undone?: boolean;
}

export interface Rank {
  /** The match is in what people and agents said, and needs no tool's text. */
  isSaid: boolean;
  /** Lower is better. */
  score: number;
  at: number;
}

export function byRank(a: Rank, b: Rank): number {
  return Number(b.isSaid) - Number(a.isSaid) || a.score - b.score || b.at - a.at;
}

interface Candidate {
  row: number;
  content: number;
  turnCommit: string;
  at: number;
  score: number;
  mayBeSaid: number;
}

export type RankedTurn = Rank & Pick<Candidate, "row" | "content">;

/** A range is every path inside the folder, since "0" is the character after "/". */
const IS_INSIDE = "$file IN ('', path) OR (path > $file || '/' AND path < $file || '0')";
/** An imported path stays absolute if its project's root is unknown, and any of its folders may have been that root. */
const MAY_BE_INSIDE = "path GLOB '/*' AND instr(path || '/', '/' || $file || '/')";
const FILTERS = `($sessions IS NULL OR session IN (SELECT value FROM json_each($sessions)))
  AND ($agent IS NULL OR agent = $agent COLLATE NOCASE)
  AND ($file IS NULL OR content IN (
    SELECT content FROM changes WHERE ${IS_INSIDE}
    UNION ALL SELECT content FROM named WHERE ${IS_INSIDE} OR (${MAY_BE_INSIDE})))
  AND ($since IS NULL OR at >= $since) AND ($until IS NULL OR at < $until) AND undone <= $undone`;

/** The SQL for the turns that the index proposes, each with `score` and `mayBeSaid`. */
function proposedTurns({ lookup, isQuestion }: Query): string {
  if (!lookup) return "(SELECT 0 AS score, 0 AS mayBeSaid) CROSS JOIN turns";
  const said = isQuestion ? "SELECT id FROM scores" : "SELECT rowid FROM trigrams('said: (' || $trigrams || ')')";
  return `(
    WITH scores AS MATERIALIZED (
      SELECT rowid AS id, bm25(words, ${SAID_FIELDS.map((field) => WEIGHTS[field])}) AS score FROM words($words))
    SELECT id, coalesce(score, 0) AS score, id IN (${said}) AS mayBeSaid
    FROM (SELECT rowid AS id FROM trigrams($trigrams) ${isQuestion ? `UNION ${said}` : ""}) LEFT JOIN scores USING (id)
  ) CROSS JOIN turns ON content = id`;
}

function* candidates(database: Database, query: Query, filters: Filters): Generator<Candidate> {
  using statement = database.prepare<Candidate, Record<string, string | number | null>>(
    `SELECT turns.rowid AS row, content, turnCommit, at, score, mayBeSaid FROM ${proposedTurns(query)} WHERE ${FILTERS}
     ORDER BY mayBeSaid DESC, score, at DESC, number DESC, undone, inherited, session`,
  );
  const rows = statement.iterate({
    $trigrams: query.lookup?.trigrams ?? null,
    $words: query.lookup?.words ?? null,
    $sessions: filters.sessions ? JSON.stringify(filters.sessions) : null,
    $agent: filters.agent ?? null,
    $file: filters.file === undefined ? null : toByteString(filters.file),
    $since: filters.since ?? null,
    $until: filters.until ?? null,
    $undone: filters.undone ? 1 : 0,
  });
  yield* rows;
}

/** The index cannot help, so every turn is read, and ranked by the fields that match. */
function* byReadingAll(database: Database, query: Query, filters: Filters): Generator<RankedTurn & Candidate> {
  const found: (RankedTurn & Candidate)[] = [];
  for (const candidate of candidates(database, query, filters)) {
    // A path alone is matched by the filters.
    const texts = query.field ? undefined : textsOf(database, candidate.content);
    const weight = texts ? weightOf(query.patterns, texts) : 1;
    const isSaid = !texts || isInSaid(query, texts);
    if (weight > 0 || isSaid) found.push({ ...candidate, score: -weight, isSaid });
  }
  yield* found.sort(byRank);
}

/** Tool output is read only once the turns that match without it have run out. */
function* byIndex(database: Database, query: Query, filters: Filters): Generator<RankedTurn & Candidate> {
  const waiting: Candidate[] = [];
  function* withTools(): Generator<RankedTurn & Candidate> {
    for (const candidate of waiting.splice(0))
      if (weightOf(query.patterns, textsOf(database, candidate.content)) > 0) yield { ...candidate, isSaid: false };
  }
  for (const candidate of candidates(database, query, filters)) {
    if (candidate.mayBeSaid && isInSaid(query, saidTextsOf(database, candidate.content)))
      yield { ...candidate, isSaid: true };
    else waiting.push(candidate);
    if (!candidate.mayBeSaid) yield* withTools();
  }
  yield* withTools();
}

export function bestTurns(database: Database, query: Query, filters: Filters, count: number): RankedTurn[] {
  const found = new Map<string, RankedTurn>();
  for (const turn of (query.lookup ? byIndex : byReadingAll)(database, query, filters)) {
    // A turn that forks share is listed once: under the session that made it, if that one is searched.
    if (!found.has(turn.turnCommit)) found.set(turn.turnCommit, turn);
    if (found.size === count) break;
  }
  return [...found.values()];
}
