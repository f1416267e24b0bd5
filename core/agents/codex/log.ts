import type { Conversation } from "../../model/conversation";
import type { LogCursor } from "../../model/state";
import type { LogRange } from "../shared/adapter";
import { startOfLog } from "../shared/log-lines";
import { readLogRows, rowsInRange } from "../shared/log-rows";
import { TAIL_BYTES } from "../shared/recent-rows";
import { readRollout } from "./reader";
import { historyOf, revertedThread, revertedTurns } from "./rollouts";
import { endsTurn, parseRow, type Row, turnStartedBy } from "./rows";
import { subAgentReader } from "./sub-agent-logs";

/**
 * A file's first turn starts within this many bytes, after the header, the settings and any prompts that a hook
 * answered.
 */
const OPENING_BYTES = 256 << 10;

/**
 * The turns that the user reverted before the turn at the offset `start`. Only the first turn in a revert's new file
 * can have any, so no other reads the thread's other files.
 */
function droppedBefore(log: string, start: number): string[] | undefined {
  const thread = revertedThread(log);
  if (!thread || start > OPENING_BYTES) return undefined;
  const earlier = readLogRows(parseRow, log, startOfLog(log))?.rows.filter((line) => line.start < start) ?? [];
  return earlier.some(({ row }) => row.payload.role === "assistant") ? undefined : revertedTurns(log, thread);
}

export function readLog(log: string, { from, promptId, until, withHistory }: LogRange): Conversation | undefined {
  const read = readLogRows(parseRow, log, from);
  if (!read) return undefined;
  const starts = (row: Row, id: string | undefined) => id !== undefined && turnStartedBy(row) === id;
  const { opening, rows, cursor } = rowsInRange(read, {
    isOpening: (row) => starts(row, promptId),
    isUntil: (row) => starts(row, until),
    // What follows our own turn is left for the next reading, which adds it as a supplement or as the next turn.
    opensLaterTurn: (row) => !until && turnStartedBy(row) !== undefined,
  });
  const history = withHistory && opening ? historyOf(log, opening.start) : undefined;
  const own = rows.map(({ row }) => row);
  const dropped = opening && droppedBefore(log, opening.start);
  return { ...readRollout(own, history), readSubAgents: subAgentReader(log), dropped, cursor };
}

export function hasEnded(log: string, cursor: LogCursor | undefined): boolean {
  const rows = readLogRows(parseRow, log, cursor, TAIL_BYTES)?.rows ?? [];
  const latest = rows.findLast(({ row }) => endsTurn(row) || turnStartedBy(row) !== undefined);
  return latest !== undefined && endsTurn(latest.row);
}
