/** Brings the search index's turns up to date. Only the shards of a journal that have changed are read. */
import type { Database } from "bun:sqlite";
import { GitError } from "../../git/base/errors";
import { releaseMemory } from "../../git/objects/memory";
import type { Repository } from "../../git/repository/repository";
import type { Progress } from "../base/progress";
import { titleOf } from "../model/state";
import { Journal } from "../store/journal";
import { withCache, writing } from "./database";
import { shardsOf, tipsBelow } from "./shards";
import { TURNS, TurnRows } from "./turn-rows";

/** A long build is committed in parts, so that an interrupted one goes on where it stopped. */
const TRANSACTION_MS = 1000;

export interface IndexOptions {
  /** Only these sessions, by id. */
  sessions?: readonly string[];
  /** Called while the index catches up. Never called if it is up to date. */
  progress?: Progress;
}

function pairs<Key>(database: Database, sql: string, ...values: string[]): Map<Key, string> {
  return new Map(database.query(sql).values(...values) as [Key, string][]);
}

class CatchUp {
  readonly unreadable = new Set<string>();
  private done = 0;

  constructor(
    private readonly repository: Repository,
    private readonly database: Database,
    private readonly options: IndexOptions,
  ) {}

  run(): void {
    while (!this.runPart(TRANSACTION_MS));
    if (this.done > 0) this.options.progress?.(this.done, this.done);
  }

  /** True once nothing is left to do. */
  runPart(milliseconds: number): boolean {
    const { gone, behind } = this.survey();
    if (gone.length + behind.length === 0) return true;
    return writing(this.database, () => {
      const rows = new TurnRows(this.repository, this.database);
      const isComplete = this.advance(rows, milliseconds);
      rows.finish();
      return isComplete;
    });
  }

  private survey(): { gone: string[]; behind: [id: string, tip: string][] } {
    const tips = tipsBelow(this.repository);
    const indexed = pairs<string>(this.database, "SELECT id, tip FROM sessions");
    const isWanted = (id: string) => !this.unreadable.has(id) && (this.options.sessions?.includes(id) ?? true);
    return {
      gone: [...indexed.keys()].filter((id) => !tips.has(id)),
      behind: [...tips].filter(([id, tip]) => indexed.get(id) !== tip && isWanted(id)),
    };
  }

  /** False if time ran out. Surveys again, because another process may have written since `runPart` did. */
  private advance(rows: TurnRows, milliseconds: number): boolean {
    const { gone, behind } = this.survey();
    for (const id of gone) rows.removeSession(id);
    const plans = behind.flatMap(([id, tip]) => this.orMarkUnreadable(id, () => this.plan(id, tip)) ?? []);
    const total = plans.reduce((sum, { shards }) => sum + shards.length, this.done);
    const deadline = performance.now() + milliseconds;
    const saveSession = this.database.query("REPLACE INTO sessions VALUES (?, ?, ?)");
    for (const { journal, tip, shards } of plans) {
      const { id, state } = journal;
      // The tip is saved last, so that a session whose indexing is interrupted still counts as behind.
      saveSession.run(id, null, titleOf(state));
      for (const [shard, tree] of shards) {
        // A session with a damaged turn is finished in one go, since no later part comes back to it.
        if (performance.now() > deadline && !this.unreadable.has(id)) return false;
        this.options.progress?.(this.done++, total);
        this.orMarkUnreadable(id, () => rows.updateShard(state, id, shard, tree));
        releaseMemory(this.repository.objects);
      }
      if (!this.unreadable.has(id)) saveSession.run(id, tip, titleOf(state));
    }
    return true;
  }

  private plan(id: string, tip: string) {
    const trees = shardsOf(this.repository.objects, tip);
    const indexed = pairs<number>(this.database, "SELECT shard, tree FROM shards WHERE session = ?", id);
    const shards = [...new Set([...trees.keys(), ...indexed.keys()])]
      .filter((shard) => trees.get(shard) !== indexed.get(shard))
      .map((shard) => [shard, trees.get(shard)] as const);
    return { journal: new Journal(this.repository, id, tip), tip, shards };
  }

  private orMarkUnreadable<T>(id: string, read: () => T): T | undefined {
    try {
      return read();
    } catch (error) {
      if (!(error instanceof GitError)) throw error;
      this.unreadable.add(id);
      return undefined;
    }
  }
}

/** Catches up for about `milliseconds`, so that `browse` can answer key presses in between. True once up to date. */
export function advanceIndex(repository: Repository, options: IndexOptions, milliseconds: number): boolean {
  return withCache(repository, TURNS, (database) => new CatchUp(repository, database, options).runPart(milliseconds));
}

/** Updates the index, then runs `read` in one transaction. `unreadable` names damaged sessions, which may lack rows. */
export function readIndex<T>(
  repository: Repository,
  options: IndexOptions,
  read: (database: Database) => T,
): T & { unreadable: string[] } {
  return withCache(repository, TURNS, (database) => {
    const catchUp = new CatchUp(repository, database, options);
    catchUp.run();
    return { ...database.transaction(() => read(database))(), unreadable: [...catchUp.unreadable] };
  });
}
