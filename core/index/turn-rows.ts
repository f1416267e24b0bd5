/** The search index's tables of turns, and the writes to them. */

import type { Database } from "bun:sqlite";
import { GitError } from "../../git/base/errors";
import { toByteString } from "../../git/base/paths";
import { parseStored } from "../../git/base/stored-json";
import type { Repository } from "../../git/repository/repository";
import { type SessionState, TurnRecord } from "../model/state";
import { contentKey, contentsOf, SAID_FIELDS, type SaidTexts, type Texts } from "./contents";
import type { Cache } from "./database";
import { type Whereabouts, whereaboutsOf } from "./named-files";
import { recordsOf, SHARD_SIZE } from "./shards";
import { WORD_INDEX_SCHEMA, WordIndexBatch } from "./word-index";

/**
 * `sessions.tip` and `shards.tree` say how far each has been indexed. Turns that forks share have a row each in
 * `turns`, and one in `contents`. Paths are byte strings, since SQLite's text must be valid Unicode. `named` holds the
 * files that imported turns wrote, apart from `changes`, since `blame` must not take them for recorded ones.
 * `contents.tool` is compressed: it is most of the text, and most searches read little of it.
 */
export const TURNS: Cache = {
  name: "turns",
  version: 7,
  schema: `
    CREATE TABLE sessions (id TEXT PRIMARY KEY, tip TEXT, title TEXT) WITHOUT ROWID;
    CREATE TABLE shards (session TEXT, shard INTEGER, tree TEXT, PRIMARY KEY (session, shard)) WITHOUT ROWID;
    CREATE TABLE turns (
      session TEXT, number INTEGER, record TEXT, content INTEGER, turnCommit TEXT, turnId TEXT, at INTEGER,
      endedAt INTEGER, agent TEXT, preview TEXT, undone INTEGER, inherited INTEGER, merged TEXT,
      PRIMARY KEY (session, number));
    CREATE INDEX turns_by_content ON turns (content);
    CREATE TABLE contents (id INTEGER PRIMARY KEY, key TEXT UNIQUE, ${SAID_FIELDS}, tool BLOB);
    ${WORD_INDEX_SCHEMA};
    CREATE TABLE changes (
      content INTEGER, position INTEGER, path TEXT, source TEXT, before TEXT, after TEXT,
      PRIMARY KEY (content, position)) WITHOUT ROWID;
    CREATE INDEX changes_by_path ON changes (path);
    CREATE TABLE named (content INTEGER, path TEXT, PRIMARY KEY (content, path)) WITHOUT ROWID`,
};

export function saidTextsOf(database: Database, content: number): SaidTexts {
  return database.query(`SELECT ${SAID_FIELDS} FROM contents WHERE id = ?`).get(content) as SaidTexts;
}

export function textsOf(database: Database, content: number): Texts {
  const row = database.query(`SELECT ${SAID_FIELDS}, tool FROM contents WHERE id = ?`).get(content);
  const { tool, ...said } = row as SaidTexts & { tool: Uint8Array };
  return { ...said, tool: Bun.zstdDecompressSync(tool).toString() };
}

/** The writes of one transaction. `finish` must come last. */
export class TurnRows {
  private readonly batch: WordIndexBatch;
  /** The `contents` ids of removed turns. `finish` deletes each, unless another turn still uses it. */
  private readonly released = new Set<number>();
  private mustWipe = false;
  /** By session. */
  private readonly whereabouts = new Map<string, Whereabouts>();

  constructor(
    private readonly repository: Repository,
    private readonly database: Database,
  ) {
    this.batch = new WordIndexBatch(database);
  }

  removeSession(session: string): void {
    const released = this.removeTurns(session, 0, Number.MAX_SAFE_INTEGER);
    this.mustWipe ||= released > 0;
    this.database.query("DELETE FROM shards WHERE session = ?").run(session);
    this.database.query("DELETE FROM sessions WHERE id = ?").run(session);
  }

  /** Without `tree`, the journal no longer has the shard. */
  updateShard(state: SessionState, session: string, shard: number, tree: string | undefined): void {
    const { database, repository } = this;
    const records = tree ? recordsOf(repository.objects, shard, tree) : new Map<number, string>();
    const stored = new Map(
      database
        .query("SELECT number, record FROM turns WHERE session = ? AND number BETWEEN ? AND ?")
        .values(session, shard * SHARD_SIZE, (shard + 1) * SHARD_SIZE - 1) as [number, string][],
    );
    database.query("DELETE FROM shards WHERE session = ? AND shard = ?").run(session, shard);
    for (const [number, record] of stored)
      if (records.get(number) !== record) this.removeTurns(session, number, number);
    let damage: unknown;
    for (const [number, record] of records) {
      if (stored.get(number) === record) continue;
      try {
        this.addTurn(session, number, record, state);
      } catch (error) {
        // Go on, so that the other turns can be searched. The damaged one is tried again next time.
        if (!(error instanceof GitError)) throw error;
        damage = error;
      }
    }
    if (damage) throw damage;
    if (tree) database.query("INSERT INTO shards VALUES (?, ?, ?)").run(session, shard, tree);
  }

  finish(): void {
    const { database, batch } = this;
    batch.apply("add");
    const isUsed = database.query("SELECT 1 FROM turns WHERE content = ?");
    const unused = [...this.released].filter((content) => !isUsed.get(content));
    if (unused.length === 0) return;
    for (const content of unused) batch.put(content, textsOf(database, content));
    batch.apply("delete");
    for (const rows of ["contents WHERE id", "changes WHERE content", "named WHERE content"])
      database.run(`DELETE FROM ${rows} IN (SELECT value FROM json_each(?))`, [JSON.stringify(unused)]);
    if (this.mustWipe) batch.wipe();
  }

  private removeTurns(session: string, first: number, last: number): number {
    const removed = this.database
      .query<{ content: number }, [string, number, number]>(
        "DELETE FROM turns WHERE session = ? AND number BETWEEN ? AND ? RETURNING content",
      )
      .all(session, first, last);
    for (const { content } of removed) this.released.add(content);
    return removed.length;
  }

  private addTurn(session: string, number: number, record: string, state: SessionState): void {
    const isInherited = number <= (state.parent?.atTurn ?? 0);
    const turn = parseStored(
      TurnRecord,
      this.repository.objects.read(record, "blob"),
      `Turn ${number} of session ${session}`,
    );
    const { spans, turnId, at, endedAt, agent, preview, undone, merged } = turn;
    const facts = [spans[0].commit, turnId, at, endedAt, agent, preview, undone, isInherited, merged?.session ?? null];
    this.database
      .query("INSERT INTO turns VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")
      .run(session, number, record, this.contentOf(turn, state), ...facts);
  }

  private whereaboutsOf(state: SessionState): Whereabouts {
    const found = this.whereabouts.get(state.id) ?? whereaboutsOf(this.repository, state);
    this.whereabouts.set(state.id, found);
    return found;
  }

  private contentOf(turn: TurnRecord, state: SessionState): number {
    const { database } = this;
    const key = contentKey(turn);
    const known = database.query<{ id: number }, [string]>("SELECT id FROM contents WHERE key = ?").get(key);
    if (known) return known.id;
    const { texts, changes, named } = contentsOf(this.repository, turn, () => this.whereaboutsOf(state));
    const { lastInsertRowid: id } = database
      .query(`INSERT INTO contents (key, ${SAID_FIELDS}, tool) VALUES (?, ?, ?, ?, ?)`)
      .run(key, ...SAID_FIELDS.map((field) => texts[field]), Bun.zstdCompressSync(texts.tool, { level: 1 }));
    this.batch.put(Number(id), texts);
    for (const [position, { path, source, before = null, after = null }] of changes.entries()) {
      database
        .query("INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?)")
        .run(id, position, toByteString(path), source ? toByteString(source) : null, before, after);
    }
    for (const path of named) database.query("INSERT OR IGNORE INTO named VALUES (?, ?)").run(id, toByteString(path));
    return Number(id);
  }
}
