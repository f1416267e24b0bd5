import type { Conversation } from "../../model/conversation";
import type { LogRange } from "../shared/adapter";
import { startOfLog } from "../shared/log-lines";
import { readLogRows, rowsInRange } from "../shared/log-rows";
import { ConversationBuilder } from "./conversation";
import { PROMPT_MARK, parseRow, type Row } from "./rows";

/** The entries that lead to this one, oldest first, without the branches that were left. */
function historyOf(log: string, row: Row): Row[] {
  const rows = readLogRows(parseRow, log, startOfLog(log))?.rows ?? [];
  const history: Row[] = [];
  let wanted = row.parentId;
  for (const { row: earlier } of rows.reverse()) {
    if (earlier.id !== wanted) continue;
    history.push(earlier);
    wanted = earlier.parentId;
  }
  return history.reverse();
}

export function readLog(log: string, { from, promptId, until, withHistory }: LogRange): Conversation | undefined {
  const read = readLogRows(parseRow, log, from);
  if (!read) return undefined;
  const { opening, rows, cursor } = rowsInRange(read, {
    isOpening: ({ id }) => id === promptId,
    isUntil: ({ id }) => id === until,
    opensLaterTurn: ({ customType }) => customType === PROMPT_MARK,
  });
  const builder = new ConversationBuilder();
  const history = withHistory && opening ? historyOf(log, opening.row) : [];
  for (const row of history) builder.keep(row);
  for (const { row } of rows) builder.add(row);
  return { ...builder.finish(), historyRows: history.length, cursor };
}
