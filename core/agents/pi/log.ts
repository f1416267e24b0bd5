import type { Conversation } from "../../model/conversation";
import type { LogRange } from "../shared/adapter";
import { readLogLines, startOfLog } from "../shared/log-lines";
import { ConversationBuilder } from "./conversation";
import { PROMPT_MARK, parseRow, type Row } from "./rows";

/** The entries that lead to this one, oldest first, without the branches that were left. */
function historyOf(log: string, row: Row): Row[] {
  const rows = readLogLines(log, startOfLog(log))?.lines.flatMap(({ value }) => parseRow(value) ?? []) ?? [];
  const history: Row[] = [];
  let wanted = row.parentId;
  for (const earlier of rows.reverse()) {
    if (earlier.id !== wanted) continue;
    history.push(earlier);
    wanted = earlier.parentId;
  }
  return history.reverse();
}

export function readLog(log: string, { from, promptId, until, withHistory }: LogRange): Conversation | undefined {
  const read = readLogLines(log, from);
  if (!read) return undefined;
  const rows = read.lines.flatMap(({ start, value }) => {
    const row = parseRow(value);
    return row ? [{ start, row }] : [];
  });
  const first = rows.findIndex(({ row }) => row.id === promptId);
  const isNext = ({ id, customType }: Row) => id === until || (first >= 0 && customType === PROMPT_MARK);
  const next = rows.findIndex(({ row }, position) => position > first && isNext(row));
  const builder = new ConversationBuilder();
  const mark = rows[first]?.row;
  if (withHistory && mark) for (const row of historyOf(log, mark)) builder.keep(row);
  for (const { row } of rows.slice(Math.max(first, 0), next < 0 ? undefined : next)) builder.add(row);
  return { ...builder.finish(), cursor: { log: read.end.log, offset: rows[next]?.start ?? read.end.offset } };
}
