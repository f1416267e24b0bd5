/** Turn records with the size of their changes, so that a long timeline need not read and diff each turn again. */
import type { Database } from "bun:sqlite";
import { releaseMemory } from "../../git/objects/memory";
import type { Totals } from "../changes/diff";
import type { TurnRecord } from "../model/state";
import type { Journal } from "../store/journal";
import { type Cache, withCache } from "./database";
import { recordsOf, SHARD_SIZE, shardsOf } from "./shards";

export const TIMELINES: Cache = {
  name: "timelines",
  version: 2,
  schema: "CREATE TABLE pages (session TEXT, shard INTEGER, tree TEXT, entries TEXT, PRIMARY KEY (session, shard))",
};

export interface TimelineEntry {
  turn: TurnRecord;
  /** Absent if the turn's files cannot be read. */
  totals?: Totals;
}

/** `entry` is absent until the turn is first shown. */
interface Slot {
  number: number;
  record: string;
  entry?: TimelineEntry;
}

function slotsOf(database: Database, { id, repository }: Journal, shard: number, tree: string): Slot[] {
  const row = database
    .query<{ tree: string; entries: string }, [string, number]>(
      "SELECT tree, entries FROM pages WHERE session = ? AND shard = ?",
    )
    .get(id, shard);
  const stored: Slot[] = row ? JSON.parse(row.entries) : [];
  if (row?.tree === tree) return stored;
  return Array.from(
    recordsOf(repository.objects, shard, tree),
    ([number, record]) => stored.find((slot) => slot.record === record) ?? { number, record },
  );
}

/** Up to `count` turns from `from` towards `to`. `describe` is called only for turns that are new or have changed. */
export function cachedEntries(
  journal: Journal,
  { from, to, count }: { from: number; to: number; count: number },
  describe: (turn: TurnRecord) => TimelineEntry,
): TimelineEntry[] {
  const low = Math.min(from, to);
  const high = Math.max(from, to);
  const inOrder = <T>(list: T[]) => (from <= to ? list : list.toReversed());
  const shards = [...shardsOf(journal.repository.objects, journal.tip ?? "")].filter(
    ([shard]) => shard * SHARD_SIZE <= high && (shard + 1) * SHARD_SIZE > low,
  );
  return withCache(journal.repository, TIMELINES, (database) => {
    const entries: TimelineEntry[] = [];
    for (const [shard, tree] of inOrder(shards)) {
      if (entries.length === count) break;
      const slots = slotsOf(database, journal, shard, tree);
      const shown = inOrder(slots.filter(({ number }) => number >= low && number <= high)).slice(
        0,
        count - entries.length,
      );
      const isComplete = shown.every(({ entry }) => entry);
      for (const slot of shown) {
        const turn = slot.entry ? undefined : journal.turn(slot.number);
        const entry = turn ? describe(turn) : slot.entry;
        if (entry) entries.push(entry);
        // An entry without totals comes from damaged history, which may yet be repaired, so it is not cached.
        if (entry?.totals) slot.entry = entry;
      }
      if (isComplete) continue;
      database.query("REPLACE INTO pages VALUES (?, ?, ?, ?)").run(journal.id, shard, tree, JSON.stringify(slots));
      if (entries.length > SHARD_SIZE) releaseMemory(journal.repository.objects);
    }
    return entries;
  });
}
