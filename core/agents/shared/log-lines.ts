import { closeSync, constants, fstatSync, openSync, readSync } from "node:fs";
import { isAbsent } from "../../../git/base/errors";
import { parseShallow } from "../../../git/base/nesting";
import { shortHash } from "../../../git/base/short-hash";
import type { LogCursor } from "../../model/state";
import { wholeRowsIn } from "./damaged-line";

/** With no cursor, as for a session that began before the hooks did, reading starts this far from the end. */
const FIRST_LOOK_BYTES = 1 << 20;

export interface LogLine {
  /** The offset of the line in the file. */
  start: number;
  value: unknown;
}

export interface LogLines {
  lines: LogLine[];
  /** After the last whole line. */
  end: LogCursor;
}

let pastSizes: Readonly<Record<string, number>> = {};

/** Until the result is disposed of, these logs are read as if they still had these lengths. */
export function logsAsOf(sizes: Readonly<Record<string, number>>): Disposable {
  pastSizes = sizes;
  return {
    [Symbol.dispose]: () => {
      pastSizes = {};
    },
  };
}

function parseLine(text: string): unknown {
  try {
    return parseShallow(text.replace(/^\ufeff/, ""));
  } catch {
    return undefined;
  }
}

/**
 * The JSON lines after a cursor, or only those in the last `tail` bytes. A last line that is still being
 * written is left for next time. Of any other that does not parse, only the whole rows are taken.
 */
export function readLogLines(
  file: string,
  cursor: LogCursor | undefined,
  tail = Number.POSITIVE_INFINITY,
): LogLines | undefined {
  let fd: number;
  try {
    fd = openSync(file, constants.O_RDONLY | constants.O_NONBLOCK);
  } catch (error) {
    if (isAbsent(error)) return undefined;
    throw error;
  }
  try {
    const stat = fstatSync(fd);
    if (!stat.isFile()) return undefined;
    const log = shortHash(file);
    const known = cursor?.log === log && cursor.offset <= stat.size ? cursor : undefined;
    const size = Math.min(stat.size, Math.max(pastSizes[file] ?? stat.size, known?.offset ?? 0));
    const offset = Math.max(known?.offset ?? size - FIRST_LOOK_BYTES, size - tail, 0);
    const buffer = Buffer.allocUnsafe(size - offset);
    const data = buffer.subarray(0, readSync(fd, buffer, 0, buffer.length, offset));
    const lines: LogLine[] = [];
    let at = 0;
    while (at < data.length) {
      const newline = data.indexOf(10, at);
      const value = parseLine(data.toString("utf8", at, newline < 0 ? data.length : newline));
      if (value !== undefined) lines.push({ start: offset + at, value });
      else if (newline < 0) break;
      // A reading of the tail begins inside a line, which is no damage.
      else if (at > 0 || offset === (known?.offset ?? 0))
        for (const row of wholeRowsIn(data.subarray(at, newline)))
          lines.push({ start: offset + at + row.start, value: row.value });
      at = newline < 0 ? data.length : newline + 1;
    }
    return { lines, end: { log, offset: offset + at, message: known?.message } };
  } finally {
    closeSync(fd);
  }
}

export function startOfLog(file: string): LogCursor {
  return { log: shortHash(file), offset: 0 };
}
