/**
 * The two full-text tables. `words` holds what people and agents said, for ranking, word forms and spelling.
 * `trigrams` holds tool output too, but only which turns have each trigram, and not where. That keeps it small, and
 * means that it can only propose turns: their text decides.
 */
import type { Database } from "bun:sqlite";
import { distance } from "fastest-levenshtein";
import { stemmer } from "stemmer";
import { SAID_FIELDS, type Texts } from "./contents";

export const WORD_INDEX_SCHEMA = `
  CREATE VIRTUAL TABLE words USING fts5(
    ${SAID_FIELDS}, content = contents, content_rowid = id, tokenize = 'unicode61 remove_diacritics 0');
  CREATE VIRTUAL TABLE vocabulary USING fts5vocab(words, row);
  CREATE VIRTUAL TABLE trigrams USING fts5(said, tool, content = '', columnsize = 0, detail = column, tokenize = trigram);
  INSERT INTO trigrams (trigrams, rank) VALUES ('hashsize', 8388608), ('automerge', 16)`;

/** Every character outside ASCII counts as a letter, which is quick, and right for scripts without spaces. */
const RUN_OF_LETTERS = /[A-Za-z0-9\u0080-\uffff]{3,}/g;
/** Each trigram of a lookup costs a pass over its turns. */
const MAX_TRIGRAMS = 12;
const MAX_FORMS = 8;

/** Tool output repeats its words, so this leaves a fraction of it to be indexed. */
function distinctRuns(text: string): string {
  return [...new Set(text.match(RUN_OF_LETTERS))].join(" ");
}

/** Changes to both tables, in one statement for each, since FTS5 writes out a segment after every statement. */
export class WordIndexBatch {
  constructor(private readonly database: Database) {
    database.run("CREATE TEMP TABLE IF NOT EXISTS batch (id INTEGER PRIMARY KEY, said, tool)");
  }

  /** `id` is a row of `contents`, which has to stay until the batch has been applied. */
  put(id: number, texts: Texts): void {
    const said = SAID_FIELDS.map((field) => texts[field]).join("\n");
    this.database.query("INSERT INTO batch VALUES (?, ?, ?)").run(id, distinctRuns(said), distinctRuns(texts.tool));
  }

  apply(action: "add" | "delete"): void {
    const command = action === "delete" ? "'delete'" : "NULL";
    this.database.run(`
      INSERT INTO trigrams (trigrams, rowid, said, tool) SELECT ${command}, id, said, tool FROM batch;
      INSERT INTO words (words, rowid, ${SAID_FIELDS})
        SELECT ${command}, id, ${SAID_FIELDS} FROM contents WHERE id IN (SELECT id FROM batch);
      DELETE FROM batch`);
  }

  /** FTS5 only marks rows as deleted. Until its segments are merged, their text could be pieced together. */
  wipe(): void {
    this.database.run(
      "INSERT INTO trigrams (trigrams) VALUES ('optimize'); INSERT INTO words (words) VALUES ('optimize')",
    );
  }
}

export function quoted(text: string): string {
  return `"${text.replaceAll('"', '""')}"`;
}

/** For `trigrams`: the turns that may hold the text. Undefined if it has no three letters in a row. */
export function trigramLookup(text: string): string | undefined {
  const trigrams = new Set<string>();
  for (const [run] of text.matchAll(RUN_OF_LETTERS)) {
    const letters = [...run];
    for (let at = 0; at + 3 <= letters.length && trigrams.size < MAX_TRIGRAMS; at++)
      trigrams.add(letters.slice(at, at + 3).join(""));
  }
  return trigrams.size > 0 ? `(${Array.from(trigrams, quoted).join(" AND ")})` : undefined;
}

/** The other forms of an English word that were said in this project: `rebase` and `rebased` for `rebasing`. */
export function formsOf(database: Database, word: string): string[] {
  if (!/^[a-z]{3,40}$/i.test(word)) return [];
  const stem = stemmer(word);
  // A stem's last letter need not be the word's, as in `retri`.
  const start = stem.slice(0, Math.max(3, stem.length - 1));
  return database
    .query<{ term: string }, [string]>(
      "SELECT term FROM vocabulary WHERE term >= ?1 AND term < ?1 || '{' AND length(term) >= 3 ORDER BY doc DESC",
    )
    .all(start)
    .flatMap(({ term }) => (stemmer(term) === stem && term !== word.toLowerCase() ? [term] : []))
    .slice(0, MAX_FORMS);
}

/** The word most like this one that was said in this project. Of two as like it, the commoner. */
export function nearestWord(database: Database, word: string): string | undefined {
  if (!/^\p{L}{4,40}$/u.test(word)) return undefined;
  const typed = word.toLowerCase();
  // Two letters that have changed places count as two slips.
  const slips = typed.length < 5 ? 1 : 2;
  const near = database
    .query<{ term: string }, [number, number]>(
      "SELECT term FROM vocabulary WHERE abs(length(term) - ?) <= ? ORDER BY doc DESC, term",
    )
    .all(typed.length, slips)
    .map(({ term }) => ({ term, away: distance(term, typed) }))
    .filter(({ away }) => away > 0 && away <= slips);
  return near.sort((a, b) => a.away - b.away)[0]?.term;
}
