import { closeSync, openSync, readSync } from "node:fs";
import { parseShallow } from "../../../git/base/nesting";
import { wholeRowsIn } from "../shared/damaged-line";
import { parseRow, type Row } from "./rows";

const FIRST_CHUNK_BYTES = 16 << 10;
const LARGEST_CHUNK_BYTES = 4 << 20;

function valuesIn(line: Buffer): unknown[] {
  try {
    return line.includes('"uuid"') ? [parseShallow(line.toString())] : [];
  } catch {
    return wholeRowsIn(line).map(({ value }) => value);
  }
}

/**
 * The rows before the line that starts at `offset`, newest first. The log is read backwards, only as far as the caller
 * iterates.
 */
export function* earlierRows(log: string, offset: number): Generator<Row> {
  const fd = openSync(log, "r");
  try {
    let rest = Buffer.alloc(0);
    for (let end = offset, size = FIRST_CHUNK_BYTES; end > 0; size = Math.min(size * 2, LARGEST_CHUNK_BYTES)) {
      const chunk = Buffer.alloc(Math.min(size, end));
      end -= chunk.length;
      readSync(fd, chunk, 0, chunk.length, end);
      rest = Buffer.concat([chunk, rest]);
      while (rest.length > 0) {
        const newline = rest.lastIndexOf(10);
        if (newline < 0 && end > 0) break;
        const values = valuesIn(rest.subarray(newline + 1));
        rest = rest.subarray(0, Math.max(newline, 0));
        yield* values.reverse().flatMap((value) => parseRow(value) ?? []);
      }
    }
  } finally {
    closeSync(fd);
  }
}
