/** What a source says of turns that were imported from it before. */

import type { ObjectStore } from "../../../git/objects/store";
import type { SourceLog, SourceTurn, Stretch } from "../../agents/shared/logs/importer";
import { withinDepth } from "../../agents/shared/logs/refusals";
import { timeOf } from "../../agents/shared/logs/rows";
import { storedName } from "../../logs/known-sessions";
import { revisionTimes, type TurnRecord } from "../../model/state";
import { SubAgentLedger, usageOfSubAgents } from "../../model/sub-agents";
import { addUsage, type Item, NO_USAGE, promptItemId, totalTokens, usageBeyond } from "../../model/transcript";
import { nameTurns } from "../../store/find-turn";
import type { Journal } from "../../store/journal";
import { readNativeRows, readTranscript } from "../../store/turn-commit";
import { outcomeOf, type TurnWriter } from "./turn-writer";

/** One turn, as it is stored and as its source has it now. */
interface Pair {
  record: TurnRecord;
  turn: SourceTurn;
}

/** The turn without its revisions, so that a change made with `edit` is not taken for a change in the source. */
function unrevised(record: TurnRecord): TurnRecord {
  const [first, ...later] = record.spans;
  return { ...record, spans: [first, ...later.filter(({ revisedAt }) => revisedAt === undefined)] };
}

/** `item` is what `earlier` became once it had ended. */
function completes(item: Item, earlier: Item): boolean {
  if (earlier.status === "interrupted" && item.status !== "interrupted") return true;
  return item.text.length > earlier.text.length && item.text.startsWith(earlier.text);
}

/** Whether the source's items now differ from the stored ones, other than by having been added or completed. */
function contradicts(objects: ObjectStore, writer: TurnWriter, { record, turn }: Pair): boolean {
  const items = Array.from(turn.read()).flatMap(({ conversation }) => writer.redacted(conversation).items);
  return readTranscript(objects, unrevised(record)).items.some((earlier, at) => {
    const item = items[at];
    return item?.itemId !== earlier.itemId || (item.text !== earlier.text && !completes(item, earlier));
  });
}

function extentOf(turn: SourceTurn, rowKey: SourceLog["rowKey"]): { rowKeys: unknown[]; itemIds: Set<string> } {
  const extent = { rowKeys: [] as unknown[], itemIds: new Set<string>() };
  for (const { conversation } of turn.read()) {
    for (const row of conversation.native) extent.rowKeys.push(rowKey?.(row));
    for (const { itemId } of conversation.items) extent.itemIds.add(itemId);
  }
  return extent;
}

/**
 * Earlier releases missed the messages for which a row has to be made. A turn can only grow at its end, so those that
 * lie among its stored rows stay out. They would otherwise shift the count by which new rows are told from old.
 */
function withoutMissed(turn: SourceTurn, stored: readonly unknown[], { madeId, rowKey }: SourceLog): SourceTurn {
  if (!madeId || !rowKey) return turn;
  const lastKey = rowKey(stored.at(-1));
  const held = new Set(stored.map(madeId));
  function* read(): Generator<Stretch> {
    let isAmongStored = stored.length > 0;
    const missed = new Set<string | undefined>();
    for (const { conversation, ...stretch } of turn.read()) {
      for (const row of conversation.native) {
        const id = madeId?.(row);
        if (id !== undefined && isAmongStored && !held.has(id)) missed.add(id);
        if (rowKey?.(row) === lastKey) isAmongStored = false;
      }
      const native = conversation.native.filter((row) => !missed.has(madeId?.(row)));
      const items = conversation.items.filter(({ itemId }) => !missed.has(itemId));
      yield { ...stretch, conversation: { ...conversation, native, items } };
    }
  }
  return { ...turn, read };
}

/**
 * What the source has added to a turn since it was imported, as it does to one that was still running. A copy of the
 * log with fewer rows than we have stored is an older one, and adds nothing.
 */
function* gainsOf(objects: ObjectStore, writer: TurnWriter, pair: Pair, log: SourceLog) {
  const { record } = pair;
  const { rowId, rowKey } = log;
  const transcript = readTranscript(objects, unrevised(record));
  const stored = new Map(transcript.items.map((item) => [item.itemId, item]));
  const rows = readNativeRows(objects, unrevised(record));
  const turn = withoutMissed(pair.turn, rows, log);
  let rowsStored = new Set(rows.map((row) => rowId?.(row) ?? row)).size;
  const extent = extentOf(turn, rowKey);
  if (extent.rowKeys.length < rowsStored) return;
  const lastKey = rowKey?.(rows.at(-1));
  if (lastKey !== undefined) rowsStored = Math.max(rowsStored, extent.rowKeys.indexOf(lastKey) + 1);
  extent.itemIds.add(promptItemId(record.turnId));
  const isNew = (item: Item) => {
    const earlier = stored.get(item.itemId);
    return !earlier || completes(item, earlier);
  };
  const wasOpen = record.outcome === "interrupted";
  // Stored items that the source no longer has. For example, Codex shows a running script as one call, and later as the
  // calls that the script made.
  const standIns = [...stored.values()].filter(({ itemId }) => wasOpen && !extent.itemIds.has(itemId));
  let logged = NO_USAGE;
  let counted = NO_USAGE;
  const held = new SubAgentLedger(transcript.subAgents);
  for (const { conversation, endedAt } of turn.read()) {
    // An agent's log leaves its sub-agents and their tokens to other logs, while an export holds them itself.
    const hasOtherLogs = conversation.readSubAgents !== undefined;
    const subAgents = hasOtherLogs ? writer.takeSubAgents(conversation) : held.takeNew(conversation.subAgents ?? []);
    const before = hasOtherLogs ? usageBeyond(record.usage, usageOfSubAgents(transcript.subAgents)) : record.usage;
    const whole = writer.redacted({ ...conversation, subAgents: subAgents.length > 0 ? subAgents : undefined });
    const items = whole.items.filter(isNew);
    // The last stored row is taken again where the agent may have rewritten it.
    const native = whole.native.slice(Math.max(0, rowId ? rowsStored - 1 : rowsStored));
    rowsStored -= whole.native.length;
    logged = addUsage(logged, whole.usage);
    const gained = usageBeyond(logged, addUsage(before, counted));
    const usage = hasOtherLogs ? addUsage(gained, usageOfSubAgents(subAgents)) : gained;
    const hasEnded = wasOpen && (whole.outcome ?? "interrupted") !== "interrupted";
    if (items.length + subAgents.length === 0 && rowsStored >= 0 && !hasEnded && totalTokens(usage) === 0) continue;
    counted = addUsage(counted, gained);
    if (items.length > 0) items.unshift(...standIns.splice(0).map((item) => ({ ...item, withdrawn: true })));
    const rest = { ...whole, items, native, usage, outcome: outcomeOf(whole) };
    yield { rest, endedAt: Math.max(record.endedAt, timeOf(endedAt) ?? 0) };
  }
}

export function startOf(turn: SourceTurn | undefined): number | undefined {
  const [first] = turn?.read() ?? [];
  return timeOf(first?.at);
}

/**
 * The numbers of the imported turns that the user has since rewound in the agent. Some sources drop such turns without
 * a trace. There, a turn counts as rewound if the source lacks it but has a new turn that began after it. So an older
 * or shortened copy of a log rewinds nothing.
 */
function abandonedSince(log: SourceLog, known: ReadonlyMap<string, TurnRecord>): number[] {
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

interface Sides {
  name: string;
  log: SourceLog;
  /** Both by stored name. */
  known: ReadonlyMap<string, TurnRecord>;
  turns: ReadonlyMap<string, SourceTurn>;
}

/** Stages what has become of the turns that were imported before, and says what cannot be taken over. */
export function catchUp(
  journal: Journal,
  writer: TurnWriter,
  { name, log, known, turns }: Sides,
): { isRevised: boolean; notes: string[] } {
  const { objects } = journal.repository;
  const { events } = journal.state;
  const notes: string[] = [];
  const shared = [...known].flatMap(([key, record]) => {
    const turn = turns.get(key);
    return turn && !record.undone ? [{ record, turn }] : [];
  });
  const altered = shared.filter(
    (pair) => log.mayBeAltered && withinDepth(name, pair.turn.line, () => contradicts(objects, writer, pair)),
  );
  if (altered.length > 0)
    notes.push(
      `This copy tells ${nameTurns(altered.map(({ record }) => record.number))} differently, which is not taken over. ` +
        "To have it instead, delete the session and import again.",
    );
  const newest = shared.at(-1);
  if (newest && !altered.includes(newest)) {
    const { record, turn } = newest;
    const gains = gainsOf(objects, writer, newest, log);
    withinDepth(name, turn.line, () => {
      // The rest might answer a call that `edit` has deleted.
      if (revisionTimes([record]).length === 0)
        for (const { rest, endedAt } of gains) writer.extend(record, rest, endedAt);
      else if (!gains.next().done) notes.push(`Turn ${record.number} was edited here, so its rest is left out.`);
    });
  }
  const numbers = abandonedSince(log, known);
  if (numbers.length > 0) journal.append({ type: "rewound", at: writer.clock, numbers });
  return { isRevised: journal.state.events > events, notes };
}
