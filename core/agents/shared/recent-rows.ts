import type { LogCursor } from "../../model/state";
import { type Fields, fieldsOf, stringOf } from "./fields";
import { readLogLines } from "./log-lines";

/** Hooks read this much for each open call, so it has to stay small. */
const TAIL_BYTES = 256 << 10;

/** The newest rows of a log that lie past the cursor. None if there is no log. */
export function recentRows(log: string | undefined, cursor: LogCursor | undefined): Fields[] {
  const lines = log ? readLogLines(log, cursor, TAIL_BYTES)?.lines : undefined;
  return lines?.map(({ value }) => fieldsOf(value)) ?? [];
}

export function timeOf({ timestamp }: Fields): number | undefined {
  return Date.parse(stringOf(timestamp) ?? "") || undefined;
}
