/** Which of a session's turns are undone or labelled. It takes every record to know, so each is read only once. */
import { unlessUserError } from "../../core/base/errors";
import { recordsOf, shardsOf } from "../../core/index/shards";
import type { TurnRecord } from "../../core/model/state";
import type { Journal } from "../../core/store/journal";
import { recordOf } from "./forest";

type Marks = ReadonlyMap<number, TurnRecord>;

/** Cached by the id of each shard's git tree. A new turn changes only the newest shard. */
const byShard = new Map<string, TurnRecord[]>();
const byJournal = new WeakMap<Journal, Marks>();

function markedIn(journal: Journal, shard: number, tree: string): TurnRecord[] {
  const marked =
    byShard.get(tree) ??
    [...recordsOf(journal.repository.objects, shard, tree).keys()]
      .flatMap((number) => recordOf(journal, number) ?? [])
      .filter(({ undone, label }) => undone || label !== undefined);
  byShard.set(tree, marked);
  return marked;
}

function readMarks(journal: Journal): Marks {
  const shards = [...shardsOf(journal.repository.objects, journal.tip ?? "")];
  return new Map(shards.flatMap(([shard, tree]) => markedIn(journal, shard, tree)).map((turn) => [turn.number, turn]));
}

export function marksOf(journal: Journal): Marks {
  // Damage is passed over here, since it shows in the session's own rows.
  const marks: Marks = byJournal.get(journal) ?? unlessUserError(() => readMarks(journal)) ?? new Map();
  byJournal.set(journal, marks);
  return marks;
}
