/** The search index's tables of turns, and the writes to them. */
import type { Database } from "bun:sqlite";
import { GitError } from "../../git/base/errors";
import { toByteString } from "../../git/base/paths";
import { parseStored } from "../../git/base/stored-json";
import type { Repository } from "../../git/repository/repository";
import { type SessionState, TurnRecord } from "../model/state";
import { contentKey, contentsOf, FIELDS } from "./contents";
import type { Cache } from "./database";
import { type Whereabouts, whereaboutsOf } from "./named-files";
import { recordsOf, SHARD_SIZE } from "./shards";

/**
 * `sessions.tip` and `shards.tree` say how far each has been indexed. Turns that forks share have a row each in
 * `turns`, and one in `contents`. Paths are byte strings, since SQLite's text must be valid Unicode. `named` holds the
 * files that imported turns wrote, apart from `changes`, since `blame` must not take them for recorded ones.
 */
export const TURNS: Cache = {
  name: "turns",
  version: 6,
  schema: `
    CREATE TABLE sessions (id TEXT PRIMARY KEY, tip TEXT, title TEXT) WITHOUT ROWID;
    CREATE TABLE shards (session TEXT, shard INTEGER, tree TEXT, PRIMARY KEY (session, shard)) WITHOUT ROWID;
    CREATE TABLE turns (
      session TEXT, number INTEGER, record TEXT, content INTEGER, turnCommit TEXT, turnId TEXT, at INTEGER,
      endedAt INTEGER, agent TEXT, preview TEXT, undone INTEGER, inherited INTEGER, merged TEXT,
      PRIMARY KEY (session, number));
    CREATE INDEX turns_by_content ON turns (content);
    CREATE TABLE contents (id INTEGER PRIMARY KEY, key TEXT UNIQUE, ${FIELDS});
    CREATE VIRTUAL TABLE trigrams USING fts5(${FIELDS}, content = contents, content_rowid = id, tokenize = trigram);
    INSERT INTO trigrams (trigrams, rank) VALUES ('hashsize', 8388608), ('automerge', 16);
    CREATE TABLE changes (
      content INTEGER, position INTEGER, path TEXT, source TEXT, before TEXT, after TEXT,
      PRIMARY KEY (content, position)) WITHOUT ROWID;
    CREATE INDEX changes_by_path ON changes (path);
    CREATE TABLE named (content INTEGER, path TEXT, PRIMARY KEY (content, path)) WITHOUT ROWID`,
};

/** The writes of one transaction. `finish` must come last. */
export class TurnRows {
  /** The highest id in `contents` before this transaction. Rows above it are not in `trigrams` yet. */
  private readonly newest: number;
  /** The `contents` ids of removed turns. `finish` deletes each, unless another turn still uses it. */
  private readonly released = new Set<number>();
  private mustWipe = false;
  /** By session. */
  private readonly whereabouts = new Map<string, Whereabouts>();

  constructor(
    private readonly repository: Repository,
    private readonly database: Database,
  ) {
    this.newest = Number(database.query("SELECT max(id) FROM contents").values()[0]?.[0] ?? 0);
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
    const { database } = this;
    // In one statement, since FTS5 writes out a segment after each.
    database.run(`INSERT INTO trigrams (rowid, ${FIELDS}) SELECT id, ${FIELDS} FROM contents WHERE id > ?`, [
      this.newest,
    ]);
    if (this.released.size === 0) return;
    const unused = "(SELECT value FROM json_each(?) WHERE NOT EXISTS (SELECT 1 FROM turns WHERE content = value))";
    for (const statement of [
      `INSERT INTO trigrams (trigrams, rowid, ${FIELDS}) SELECT 'delete', id, ${FIELDS} FROM contents WHERE id IN`,
      "DELETE FROM contents WHERE id IN",
      "DELETE FROM changes WHERE content IN",
      "DELETE FROM named WHERE content IN",
    ])
      database.run(`${statement} ${unused}`, [JSON.stringify([...this.released])]);
    // FTS5 only marks rows as deleted. Until its segments are merged, their text could be pieced together.
    if (this.mustWipe) database.run("INSERT INTO trigrams (trigrams) VALUES ('optimize')");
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
      .query(`INSERT INTO contents (key, ${FIELDS}) VALUES (?, ?, ?, ?, ?)`)
      .run(key, ...FIELDS.map((field) => texts[field]));
    for (const [position, { path, source, before = null, after = null }] of changes.entries()) {
      database
        .query("INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?)")
        .run(id, position, toByteString(path), source ? toByteString(source) : null, before, after);
    }
    for (const path of named) database.query("INSERT OR IGNORE INTO named VALUES (?, ?)").run(id, toByteString(path));
    return Number(id);
  }
}
