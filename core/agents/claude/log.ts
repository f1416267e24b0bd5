import { type Conversation, conversationOf } from "../../model/conversation";
import type { LogCursor } from "../../model/state";
import type { LogRange } from "../shared/adapter";
import { readLogLines } from "../shared/log-lines";
import { droppedBefore, historyBefore } from "./ancestry";
import { ConversationBuilder } from "./conversation";
import { earlierRows } from "./earlier-rows";
import { parseRow, type Row, typedPrompt, userRowKind } from "./rows";

/** The interactive screen logs a row 40 to 80 ms after its hook fires. A later reply becomes a supplement. */
const LOG_WAIT_MS = 200;
const TAIL_BYTES = 64 << 10;

function readRows(log: string, cursor: LogCursor | undefined, tail?: number) {
  const read = readLogLines(log, cursor, tail);
  const rows = read?.lines.flatMap(({ start, value }) => {
    const row = parseRow(value);
    return row ? [{ start, row }] : [];
  });
  return read && rows && { rows, end: read.end };
}

function isOf(row: Row, promptId: string | undefined): boolean {
  return promptId !== undefined && row.promptId === promptId;
}

/** Claude Code's own fork gives the id of its first prompt to all the history that it copies, too. */
function startOfTurn(rows: readonly Row[], promptId: string | undefined): number {
  const named = promptId === undefined ? -1 : rows.findIndex((row) => row.turnPromptId === promptId);
  return named >= 0 ? named : rows.findIndex((row) => isOf(row, promptId));
}

/** It is kept for a resume only: its items and usage are not this turn's. */
function addHistory(conversation: Conversation, rows: readonly Row[]): void {
  const builder = new ConversationBuilder(undefined);
  for (const row of rows) builder.add(row);
  const { native, attachments } = builder.finish(undefined);
  conversation.native = [...native, ...conversation.native];
  conversation.attachments = [...attachments, ...conversation.attachments];
}

function readRange(log: string, { from, promptId, until, withHistory }: LogRange): Conversation | undefined {
  const read = readRows(log, from);
  if (!read) return undefined;
  const { rows, end } = read;
  if (rows.length === 0) return { ...conversationOf(), cursor: end };
  const first = startOfTurn(
    rows.map(({ row }) => row),
    promptId,
  );
  // Rows before our prompt are history that a fork or resume brought along; a later prompt's are the next turn's.
  const isNext = (row: Row) =>
    isOf(row, until) || (first >= 0 && !!row.promptId && !isOf(row, promptId) && userRowKind(row) === "prompt");
  const next = rows.findIndex(({ row }, position) => position > first && isNext(row));
  const builder = new ConversationBuilder(end.message);
  const own = rows.slice(Math.max(first, 0), next < 0 ? undefined : next);
  for (const { row } of own) builder.add(row);
  const conversation = builder.finish(end.message);
  // A resume fills in the result of a call that a kill cut short, under the new prompt's id. It is not this turn's.
  if (first >= 0) conversation.items = conversation.items.filter(({ kind, tool }) => kind !== "tool" || tool);
  // On a busy machine a turn's rows can all come after its Stop, and are then read with no prompt to look for.
  const opening = rows[first] ?? (from?.log === end.log ? own.find(({ row }) => typedPrompt(row)) : undefined);
  if (opening && withHistory) addHistory(conversation, historyBefore(opening.row, earlierRows(log, opening.start)));
  else if (opening) conversation.dropped = droppedBefore(opening.row, earlierRows(log, opening.start));
  return {
    ...conversation,
    cursor: { log: end.log, offset: rows[next]?.start ?? end.offset, message: builder.lastMessage },
  };
}

export function readLog(log: string, range: LogRange): Conversation | undefined {
  const deadline = performance.now() + LOG_WAIT_MS;
  let conversation = readRange(log, range);
  const awaited = range.awaited?.trim();
  const lacksReply = ({ items }: Conversation) =>
    (items.length > 0 || range.promptId !== undefined) &&
    !items.slice(-3).some(({ kind, text }) => kind === "agent_message" && awaited?.endsWith(text.trim()));
  while (awaited && conversation && lacksReply(conversation) && performance.now() < deadline) {
    Bun.sleepSync(10);
    if (readLogLines(log, conversation.cursor)?.lines.length) conversation = readRange(log, range);
  }
  return conversation;
}

/** A prompt typed during a turn fires its hook at once, under that turn's id. If it then gets a turn, none fires. */
export function findPrompt(log: string, cursor: LogCursor | undefined, promptId: string): string | undefined {
  for (const deadline = performance.now() + LOG_WAIT_MS; ; Bun.sleepSync(10)) {
    const rows = readRows(log, cursor)?.rows.filter(({ row }) => row.promptId === promptId && !row.isMeta);
    if (rows?.length !== 0 || performance.now() > deadline)
      return rows?.map(({ row }) => typedPrompt(row)).find(Boolean);
  }
}

export function hasEnded(log: string, cursor: LogCursor | undefined): boolean {
  const rows = readRows(log, cursor, TAIL_BYTES)?.rows.map(({ row }) => row) ?? [];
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
