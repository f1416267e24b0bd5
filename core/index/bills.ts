/**
 * The turns' bills, cached by the shard's tree. A fork shares its parent's full shards, and the price list is loaded
 * only for a turn that has no bill yet.
 */
import type { Database } from "bun:sqlite";
import { GitError } from "../../git/base/errors";
import type { Repository } from "../../git/repository/repository";
import { devDependencies } from "../../package.json";
import type { Progress } from "../base/progress";
import type { Bill } from "../cost/bill";
import type { TurnRecord } from "../model/state";
import { Journal } from "../store/journal";
import { type Cache, withCache, writing } from "./database";
import { recordsOf, shardsOf, tipsBelow } from "./shards";

const VERSION = 1;

export const BILLS: Cache = {
  name: "bills",
  // Bills hold list prices, so another price list outdates them too.
  version: Bun.hash.crc32(`${VERSION} ${devDependencies["@pydantic/genai-prices"]}`) >>> 1,
  schema: `CREATE TABLE shards (tree TEXT PRIMARY KEY, session TEXT, shard INTEGER, bills TEXT);
    CREATE INDEX places ON shards (session, shard)`,
};

/** A shard's bills, by the blob of each turn's record. */
type ShardBills = Record<string, Bill>;

interface Shard {
  session: string;
  tip: string;
  number: number;
  tree: string;
}

export interface Bills {
  /** By session id, oldest first. With inherited and undone turns, and without reverts and merges that took no tokens. */
  bills: Map<string, Bill[]>;
  /** The ids of damaged sessions. They have the bills of the shards that could be read. */
  unreadable: Set<string>;
}

function unlessUnreadable(session: string, unreadable: Set<string>, work: () => void): void {
  try {
    work();
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    unreadable.add(session);
  }
}

/** By tree. */
function cachedAmong(database: Database, shards: readonly Shard[]): Map<string, ShardBills> {
  const select = database.query<{ bills: string }, [string]>("SELECT bills FROM shards WHERE tree = ?");
  const trees = new Set(shards.map(({ tree }) => tree));
  return new Map([...trees].flatMap((tree) => select.all(tree).map(({ bills }) => [tree, JSON.parse(bills)])));
}

/** Replaces the session's earlier version of the shard, whose unchanged turns need not be read again. */
function writeShard(
  repository: Repository,
  database: Database,
  { session, tip, number, tree }: Shard,
  billOf: (turn: TurnRecord) => Bill,
): ShardBills {
  const earlier = database
    .query<{ bills: string }, [string, number]>("DELETE FROM shards WHERE session = ? AND shard = ? RETURNING bills")
    .all(session, number);
  const known: ShardBills = JSON.parse(earlier[0]?.bills ?? "{}");
  const journal = new Journal(repository, session, tip);
  const bills: ShardBills = {};
  for (const [turnNumber, blob] of recordsOf(repository.objects, number, tree)) {
    const turn = known[blob] ? undefined : journal.turn(turnNumber);
    const bill = turn ? billOf(turn) : known[blob];
    if (bill && (!turn || turn.kind === "turn" || bill.spans.length > 0)) bills[blob] = bill;
  }
  database.query("INSERT OR REPLACE INTO shards VALUES (?, ?, ?, ?)").run(tree, session, number, JSON.stringify(bills));
  return bills;
}

/** `tips` has the journal's commit for each session that is wanted. */
export async function billsOf(
  repository: Repository,
  tips: ReadonlyMap<string, string>,
  progress?: Progress,
): Promise<Bills> {
  const { objects } = repository;
  const unreadable = new Set<string>();
  const shards: Shard[] = [];
  for (const [session, tip] of tips) {
    unlessUnreadable(session, unreadable, () => {
      for (const [number, tree] of shardsOf(objects, tip)) shards.push({ session, tip, number, tree });
    });
  }
  const byTree = withCache(repository, BILLS, (database) => cachedAmong(database, shards));
  const missing = shards.filter(({ tree }) => !byTree.has(tree));
  if (missing.length > 0) {
    const { readBill } = await import("../cost/read-bill");
    const catchUp = (database: Database) => {
      for (const [position, shard] of missing.entries()) {
        unlessUnreadable(shard.session, unreadable, () => {
          if (byTree.has(shard.tree)) return;
          const bills = writeShard(repository, database, shard, (turn) => readBill(objects, turn));
          byTree.set(shard.tree, bills);
        });
        progress?.(position + 1, missing.length);
      }
    };
    withCache(repository, BILLS, (database) => writing(database, () => catchUp(database)));
  }
  const bills = new Map(Array.from(tips.keys(), (session): [string, Bill[]] => [session, []]));
  for (const { session, tree } of shards) bills.get(session)?.push(...Object.values(byTree.get(tree) ?? {}));
  return { bills, unreadable };
}

/** Drops what was cached for sessions that are gone. A fork that shared such a shard reads it again. */
export function pruneBills(repository: Repository): void {
  const sessions = JSON.stringify([...tipsBelow(repository).keys()]);
  withCache(repository, BILLS, (database) =>
    database.query("DELETE FROM shards WHERE session NOT IN (SELECT value FROM json_each(?))").run(sessions),
  );
}
