/** What a source says of turns that were imported from it before. */
import type { ObjectStore } from "../../../git/objects/store";
import type { TurnRecord } from "../../model/state";
import { type Item, overlayItems } from "../../model/transcript";
import { readTranscriptAt } from "../../store/turn-commit";
import type { SourceLog, SourceTurn } from "./importer";
import { storedName } from "./known-sessions";
import { timeOf } from "./rows";

/** Not `readTranscript`: what `edit` has changed here is no change in the source. */
export function importedItems(objects: ObjectStore, { spans }: TurnRecord): Item[] {
  return spans
    .filter(({ revisedAt }) => revisedAt === undefined)
    .map(({ commit }) => readTranscriptAt(objects, commit).items)
    .reduce(overlayItems);
}

/** `item` is what `earlier` became once it had ended. */
export function completes(item: Item, earlier: Item): boolean {
  if (earlier.status === "interrupted" && item.status !== "interrupted") return true;
  return item.text.length > earlier.text.length && item.text.startsWith(earlier.text);
}

/** Whether `items` are the `stored` ones, at most with more at their end. */
export function continues(items: readonly Item[], stored: readonly Item[]): boolean {
  return stored.every((earlier, at) => {
    const item = items[at];
    return item?.itemId === earlier.itemId && (item.text === earlier.text || completes(item, earlier));
  });
}

export function startOf(turn: SourceTurn | undefined): number | undefined {
  const [first] = turn?.read() ?? [];
  return timeOf(first?.at);
}

/**
 * The numbers of the turns that the user has gone back on since. Where a source forgets those, they are the ones
 * that it now passes over on its way to a later turn. An older or shortened copy of it passes over none.
 */
export function abandonedSince(log: SourceLog, known: ReadonlyMap<string, TurnRecord>): number[] {
  const keys = log.turns.map(({ key }) => storedName(key));
  const named = [...log.abandoned, ...log.turns.filter(({ rewound }) => rewound).map(({ key }) => key)];
  const abandoned = new Set(named.flatMap((key) => known.get(storedName(key)) ?? []));
  const fresh = keys.findIndex((key) => !known.has(key));
  if (log.forgetsAbandoned && fresh >= 0 && known.size > 0) {
    const listed = new Set(keys);
    const after = known.get(keys[fresh - 1] ?? "")?.number ?? (log.mayLackOldest ? Number.POSITIVE_INFINITY : 0);
    const until = startOf(log.turns[fresh]) ?? 0;
    for (const [key, turn] of known)
      if (!listed.has(key) && turn.number > after && turn.at <= until) abandoned.add(turn);
  }
  return [...abandoned].flatMap(({ number, rewound }) => (rewound ? [] : [number]));
}
