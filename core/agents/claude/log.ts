import { type Conversation, conversationOf } from "../../model/conversation";
import type { LogCursor } from "../../model/state";
import type { LogRange } from "../shared/adapter";
import { readLogLines } from "../shared/log-lines";
import { type LogRows, type RowsInRange, readLogRows, rowsInRange, rowsOfLines } from "../shared/log-rows";
import { readRows } from "../shared/reader/conversation";
import { awaitingReply, LOG_WAIT_MS } from "../shared/reader/live";
import { droppedBefore, historyBefore } from "./ancestry";
import { earlierRows } from "./earlier-rows";
import { withQueuedMessages } from "./queue";
import { readerOf } from "./reader";
import { isTyped, parseRow, type Row, typedPrompt, userRowKind } from "./rows";
import { subAgentReader } from "./sub-agent-logs";

const TAIL_BYTES = 64 << 10;

function isOf(row: Row, promptId: string | undefined): boolean {
  return promptId !== undefined && row.promptId === promptId;
}

function rowsOfTurn(read: LogRows<Row>, { promptId, until }: LogRange): RowsInRange<Row> {
  // Claude Code's own fork puts the id of its first prompt in `promptId` on all the history that it copies. Only the
  // prompt's own row has that id in `turnPromptId`, so that field decides in a log that has it.
  const hasTurnId = promptId !== undefined && read.rows.some(({ row }) => row.turnPromptId === promptId);
  return rowsInRange(read, {
    isOpening: (row) => (hasTurnId ? row.turnPromptId === promptId : isOf(row, promptId)),
    isUntil: (row) => isOf(row, until),
    opensLaterTurn: (row) => Boolean(row.promptId) && !isOf(row, promptId) && userRowKind(row) === "prompt",
  });
}

function readRange(log: string, range: LogRange): Conversation | undefined {
  const { from, withHistory } = range;
  const logged = readLogLines(log, from);
  if (!logged) return undefined;
  const { end } = logged;
  const read = rowsOfLines(parseRow, { lines: [...withQueuedMessages(logged.lines)], end });
  if (read.rows.length === 0) return { ...conversationOf(), cursor: end };
  const turn = rowsOfTurn(read, range);
  // On a busy machine a turn's rows can all come after its Stop, and are then read with no prompt to look for.
  const opening = turn.opening ?? (from?.log === end.log ? turn.rows.find(({ row }) => isTyped(row)) : undefined);
  const history = opening && withHistory ? historyBefore(opening.row, earlierRows(log, opening.start)) : [];
  const dropped = opening && !withHistory ? droppedBefore(opening.row, earlierRows(log, opening.start)) : undefined;
  const rows = turn.rows.map(({ row }) => row);
  const reading = readRows(readerOf(log), rows, { history, counted: end.message });
  // A resume fills in the result of a call that a kill cut short, under the new prompt's id. It is not this turn's.
  const items = turn.opening ? reading.items.filter(({ kind, tool }) => kind !== "tool" || tool) : reading.items;
  return { ...reading, items, dropped, cursor: { ...turn.cursor, message: reading.lastCounted } };
}

export function readLog(log: string, range: LogRange): Conversation | undefined {
  const conversation = awaitingReply(log, range, () => readRange(log, range));
  return conversation && { ...conversation, readSubAgents: subAgentReader(log) };
}

/**
 * Finds a prompt for which no hook fired. When the user types during a turn, the hook fires at once, under the running
 * turn's id. If that text later gets a turn of its own, the hook does not fire again.
 */
export function findPrompt(log: string, cursor: LogCursor | undefined, promptId: string): string | undefined {
  for (const deadline = performance.now() + LOG_WAIT_MS; ; Bun.sleepSync(10)) {
    const rows = readLogRows(parseRow, log, cursor)?.rows.filter(({ row }) => row.promptId === promptId && !row.isMeta);
    if (rows?.length !== 0 || performance.now() > deadline)
      return rows?.map(({ row }) => typedPrompt(row)).find((typed) => typed !== undefined);
  }
}

export function hasEnded(log: string, cursor: LogCursor | undefined): boolean {
  const rows = readLogRows(parseRow, log, cursor, TAIL_BYTES)?.rows.map(({ row }) => row) ?? [];
  const isEnd = (row: Row) =>
    userRowKind(row) === "interrupt" ||
    row.isApiErrorMessage ||
    row.preventContinuation ||
    row.subtype === "turn_duration";
  const isWork = (row: Row) =>
    (row.type === "assistant" && row.message?.model !== "<synthetic>") ||
    ["prompt", "result"].includes(userRowKind(row) ?? "");
  const latest = rows.findLast((row) => isEnd(row) || isWork(row));
  // The previous turn's closing rows can land after the cursor, so a duration counts only after some work.
  return latest !== undefined && Boolean(isEnd(latest)) && (latest.subtype !== "turn_duration" || rows.some(isWork));
}
