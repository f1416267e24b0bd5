/** The end of a log, which shows where a conversation stands. */
import { lstatIfPresent } from "../../../git/base/disk";
import type { LogCursor } from "../../model/state";
import { type Fields, fieldsOf, stringOf } from "./fields";
import { readLogLines, startOfLog } from "./log-lines";
import { readLogRows } from "./log-rows";

/** Hooks read this much for each open call, so it has to stay small. */
export const TAIL_BYTES = 256 << 10;
const POLL_MS = 4;

/** The newest rows of a log that lie past the cursor. None if there is no log. */
export function recentRows(log: string | undefined, cursor: LogCursor | undefined): Fields[] {
  const lines = log ? readLogLines(log, cursor, TAIL_BYTES)?.lines : undefined;
  return lines?.map(({ value }) => fieldsOf(value)) ?? [];
}

/** The last row that `pick` takes. A row that writes a file is as long as that file, so ever longer tails are tried. */
export function newestRow<Row>(log: string, pick: (value: unknown) => Row | undefined): Row | undefined {
  const size = lstatIfPresent(log)?.size ?? 0;
  for (let tail = TAIL_BYTES; ; tail *= 4) {
    const found = readLogRows(pick, log, startOfLog(log), tail)?.rows.at(-1)?.row;
    if (found !== undefined || tail >= size) return found;
  }
}

/** For an agent that writes its log late. `isReady` is asked at once, and again whenever the log has grown. */
export function awaitLog(log: string, limitMs: number, isReady: () => boolean): void {
  let size = -1;
  for (const deadline = performance.now() + limitMs; ; Bun.sleepSync(POLL_MS)) {
    const before = size;
    size = lstatIfPresent(log)?.size ?? 0;
    if ((size !== before && isReady()) || performance.now() >= deadline) return;
  }
}

export function timeOf({ timestamp }: Fields): number | undefined {
  return Date.parse(stringOf(timestamp) ?? "") || undefined;
}
