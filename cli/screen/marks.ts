/** Which of a session's turns are undone or labelled. It takes every record to know, so each is read only once. */
import { asUserError } from "../../core/base/errors";
import { recordsOf, shardsOf } from "../../core/index/shards";
import type { TurnRecord } from "../../core/model/state";
import type { Journal } from "../../core/store/journal";
import { recordOf } from "./forest";

type Marks = ReadonlyMap<number, TurnRecord>;

/** By the id of a tree of records, which a new turn leaves as it is for all but the newest. */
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
  try {
    const shards = [...shardsOf(journal.repository.objects, journal.tip ?? "")];
    return new Map(
      shards.flatMap(([shard, tree]) => markedIn(journal, shard, tree)).map((turn) => [turn.number, turn]),
    );
  } catch (error) {
    // The damage shows in the session's own rows.
    if (!asUserError(error)) throw error;
    return new Map();
  }
}

export function marksOf(journal: Journal): Marks {
  const marks = byJournal.get(journal) ?? readMarks(journal);
  byJournal.set(journal, marks);
  return marks;
}
