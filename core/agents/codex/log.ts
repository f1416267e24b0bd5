import type { Conversation } from "../../model/conversation";
import type { LogCursor } from "../../model/state";
import type { LogRange } from "../shared/adapter";
import { startOfLog } from "../shared/log-lines";
import { ConversationBuilder } from "./conversation";
import { historyOf, readRows, revertedThread, revertedTurns } from "./rollouts";
import { endsTurn, type Row, turnStartedBy } from "./rows";

const TAIL_BYTES = 256 << 10;
/** A file's first turn starts within this, after its header, its settings and any prompts that a hook answered. */
const HEAD_BYTES = 256 << 10;

/** Only the first turn after a revert looks into the thread's other files. */
function droppedBefore(log: string, start: number): string[] | undefined {
  const thread = revertedThread(log);
  if (!thread || start > HEAD_BYTES) return undefined;
  const earlier = readRows(log, startOfLog(log))?.rows.filter((line) => line.start < start) ?? [];
  return earlier.some(({ row }) => row.payload.role === "assistant") ? undefined : revertedTurns(log, thread);
}

export function readLog(log: string, { from, promptId, until, withHistory }: LogRange): Conversation | undefined {
  const read = readRows(log, from);
  if (!read) return undefined;
  const { rows, end } = read;
  const starts = (row: Row, id: string | undefined) => id !== undefined && turnStartedBy(row) === id;
  const first = rows.findIndex(({ row }) => starts(row, promptId));
  // What follows our own turn is left for the next reading, which adds it as a supplement or as the next turn.
  const isNext = (row: Row) => starts(row, until) || (first >= 0 && !until && turnStartedBy(row) !== undefined);
  const next = rows.findIndex(({ row }, position) => position > first && isNext(row));
  const start = rows[first]?.start;
  const builder = new ConversationBuilder();
  if (withHistory && start !== undefined) for (const row of historyOf(log, start) ?? []) builder.keep(row);
  for (const { row } of rows.slice(Math.max(first, 0), next < 0 ? undefined : next)) builder.add(row);
  return {
    ...builder.conversation,
    dropped: start === undefined ? undefined : droppedBefore(log, start),
    cursor: { log: end.log, offset: rows[next]?.start ?? end.offset },
  };
}

export function hasEnded(log: string, cursor: LogCursor | undefined): boolean {
  const rows = readRows(log, cursor, TAIL_BYTES)?.rows ?? [];
  const latest = rows.findLast(({ row }) => endsTurn(row) || turnStartedBy(row) !== undefined);
  return latest !== undefined && endsTurn(latest.row);
}
