import { closeSync, openSync, readSync } from "node:fs";
import { parseShallow } from "../../../git/base/nesting";
import { parseRow, type Row } from "./rows";

const FIRST_CHUNK_BYTES = 16 << 10;
const LARGEST_CHUNK_BYTES = 4 << 20;

function parseLine(line: Buffer): Row | undefined {
  try {
    return line.includes('"uuid"') ? parseRow(parseShallow(line.toString())) : undefined;
  } catch {
    return undefined;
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
        const row = parseLine(rest.subarray(newline + 1));
        rest = rest.subarray(0, Math.max(newline, 0));
        if (row) yield row;
      }
    }
  } finally {
    closeSync(fd);
  }
}
