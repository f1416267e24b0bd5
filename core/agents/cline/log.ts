/** For hooks. A cursor's `offset` counts messages, and its `message` is the id of the last compaction that was read. */
import type { Conversation } from "../../model/conversation";
import type { LogRange } from "../shared/adapter";
import { startOfLog } from "../shared/log-lines";
import { rowsInRange } from "../shared/log-rows";
import { readRows } from "../shared/reader/conversation";
import { readDocument } from "./files";
import { reader } from "./reader";
import { compactionBeside, isTyped, type Row, rowsIn, textOf } from "./rows";

function opensTurn(row: Row): boolean {
  return isTyped(textOf(row)) && reader.partsOf(row).some((part) => part.kind === "prompt" && !part.joinsTurn);
}

export function readLog(log: string, { from, promptId, until, withHistory }: LogRange): Conversation | undefined {
  const { messages } = readDocument(log);
  if (!Array.isArray(messages)) return undefined;
  const all = rowsIn(messages);
  const start = startOfLog(log);
  const known = from?.log === start.log && from.offset <= all.length ? from : start;
  const { opening, rows, cursor } = rowsInRange(
    { rows: all.map((row, start) => ({ row, start })).slice(known.offset), end: { ...start, offset: all.length } },
    { isOpening: ({ id }) => id === promptId, isUntil: ({ id }) => id === until, opensLaterTurn: opensTurn },
  );
  const first = opening?.start ?? known.offset;
  const history = withHistory && opening ? all.slice(0, first) : [];
  const own = rows.map(({ row }) => row);

  const byId = new Map<unknown, Row>(all.map((row) => [row.id, row]));
  const compaction = compactionBeside(log, (id) => byId.get(id));
  const place = all.findIndex(({ id }) => id === compaction?.after) + 1;
  const reached = place <= cursor.offset ? compaction?.row : undefined;
  if (reached && reached.id !== known.message && place >= first) own.splice(place - first, 0, reached);
  else if (reached && place <= history.length) history.splice(place, 0, reached);

  return {
    ...readRows(reader, own, { history }),
    cursor: { ...cursor, message: reached?.id ?? known.message },
    readSubAgents: reader.subAgentsOf?.(log),
  };
}
