/** For hooks: reads one turn from the end of a log in JSON Lines. */
import type { Conversation } from "../../../model/conversation";
import type { LogRange } from "../adapter";
import { readLogLines, startOfLog } from "../log-lines";
import { readLogRows, rowsInRange } from "../log-rows";
import { readRows } from "./conversation";
import { startsTurn } from "./parts";
import type { LogReader } from "./reader";

/** An interactive screen logs a row 40 to 80 ms after its hook fires. A later reply becomes a supplement. */
export const LOG_WAIT_MS = 200;

/** The rows that lead to the one at this offset, oldest first, without the branches that were left. */
function historyOf<Row>(reader: LogReader<Row>, log: string, start: number): Row[] {
  const logged = readLogRows((value) => reader.parse(value), log, startOfLog(log))?.rows ?? [];
  const rows = logged.filter((line) => line.start <= start).map(({ row }) => row);
  const positions = new Map(rows.map((row, position) => [reader.idOf(row), position]));
  const history: Row[] = [];
  for (let at = rows.length - 1, row = rows[at]; row !== undefined; row = rows[at]) {
    history.push(row);
    const parent = reader.parentOf?.(row);
    at = parent === null ? -1 : Math.min(at - 1, positions.get(parent ?? "") ?? at);
  }
  return history.slice(1).reverse();
}

function readRange<Row>(reader: LogReader<Row>, log: string, range: LogRange): Conversation | undefined {
  const { from, promptId, prompt, until, withHistory } = range;
  const read = readLogRows((value) => reader.parse(value), log, from);
  if (!read) return undefined;
  const starts = new Map(read.rows.map(({ row }) => [row, reader.partsOf(row).find(startsTurn)]));
  const opens = (row: Row, id: string | undefined) => id !== undefined && starts.get(row)?.promptId === id;
  const isPrompt = (row: Row) => {
    const part = starts.get(row);
    return part?.kind === "prompt" && part.text.typed.trim() === prompt?.trim();
  };
  const first = promptId === undefined ? read.rows.findLast(({ row }) => isPrompt(row))?.row : undefined;
  const { opening, rows, cursor } = rowsInRange(read, {
    isOpening: (row) => row === first || opens(row, promptId),
    isUntil: (row) => opens(row, until),
    opensLaterTurn: (row) => promptId !== undefined && (starts.get(row)?.promptId ?? promptId) !== promptId,
  });
  const history = withHistory && opening ? historyOf(reader, log, opening.start) : [];
  const own = rows.map(({ row }) => row);
  const reading = readRows(reader, own, { history, counted: read.end.message });
  return {
    ...reading,
    promptId: first && starts.get(first)?.promptId,
    cursor: { ...cursor, message: reading.lastCounted },
  };
}

/** Reads again for a moment, while the log lacks the reply that a hook has reported. */
export function awaitingReply(
  log: string,
  range: LogRange,
  read: () => Conversation | undefined,
): Conversation | undefined {
  const deadline = performance.now() + LOG_WAIT_MS;
  let conversation = read();
  const awaited = range.awaited?.trim();
  const lacksReply = ({ items }: Conversation) =>
    (items.length > 0 || range.promptId !== undefined) &&
    !items.slice(-3).some(({ kind, text }) => kind === "agent_message" && awaited?.endsWith(text.trim()));
  while (awaited && conversation && lacksReply(conversation) && performance.now() < deadline) {
    Bun.sleepSync(10);
    if (readLogLines(log, conversation.cursor)?.lines.length) conversation = read();
  }
  return conversation;
}

/** An adapter's `readLog`. The turn's first row is known by its `promptId`, or if hooks give none, by its text. */
export function readTurn<Row>(reader: LogReader<Row>, log: string, range: LogRange): Conversation | undefined {
  const conversation = awaitingReply(log, range, () => readRange(reader, log, range));
  return conversation && { ...conversation, readSubAgents: reader.subAgentsOf?.(log) };
}
