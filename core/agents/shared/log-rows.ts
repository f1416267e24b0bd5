/** Picking one turn's rows out of what an agent has logged since the last hook. */
import type { LogCursor } from "../../model/state";
import { type LogLines, readLogLines } from "./log-lines";

export interface LoggedRow<Row> {
  /** The offset of its line in the file. */
  start: number;
  row: Row;
}

export interface LogRows<Row> {
  rows: LoggedRow<Row>[];
  /** After the last whole line. */
  end: LogCursor;
}

/** As `readLogLines`, without the lines that `parseRow` rejects. */
export function readLogRows<Row>(
  parseRow: (value: unknown) => Row | undefined,
  log: string,
  cursor: LogCursor | undefined,
  tail?: number,
): LogRows<Row> | undefined {
  const read = readLogLines(log, cursor, tail);
  return read && rowsOfLines(parseRow, read);
}

export function rowsOfLines<Row>(parseRow: (value: unknown) => Row | undefined, read: LogLines): LogRows<Row> {
  const rows = read.lines.flatMap(({ start, value }) => {
    const row = parseRow(value);
    return row ? [{ start, row }] : [];
  });
  return { rows, end: read.end };
}

/** A `LogRange` in terms of one agent's rows. */
export interface RangeBounds<Row> {
  /** The row opens the turn of `promptId`. */
  isOpening(row: Row): boolean;
  /** The row opens the turn of `until`. */
  isUntil(row: Row): boolean;
  /** The row opens some later turn. Asked only if the opening row was found, since it could otherwise be our own. */
  opensLaterTurn(row: Row): boolean;
}

export interface RowsInRange<Row> {
  /** Undefined if the turn's opening row is not among the rows. The range then starts at the first row. */
  opening: LoggedRow<Row> | undefined;
  rows: LoggedRow<Row>[];
  /** Where the next reading starts: at the first row past the range. */
  cursor: LogCursor;
}

/** Rows before the opening row are passed over: they are history that a fork or a resume copied into the log. */
export function rowsInRange<Row>({ rows, end }: LogRows<Row>, bounds: RangeBounds<Row>): RowsInRange<Row> {
  const first = rows.findIndex(({ row }) => bounds.isOpening(row));
  const isPastRange = (row: Row) => bounds.isUntil(row) || (first >= 0 && bounds.opensLaterTurn(row));
  const next = rows.findIndex(({ row }, position) => position > first && isPastRange(row));
  return {
    opening: rows[first],
    rows: rows.slice(Math.max(first, 0), next < 0 ? undefined : next),
    cursor: { log: end.log, offset: rows[next]?.start ?? end.offset },
  };
}
