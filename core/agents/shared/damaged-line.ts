/**
 * Finds the whole rows in a line of a log that is not one JSON object. Crashes and two writers at once leave these:
 *
 *     {"a":1}{"b":2}        joined: a line end is missing
 *     {"a":1,"te{"b":2}     spliced: a row was cut short, and the next was written right after it
 *     \0\0\0\0{"b":2}       zero-filled: the file's length reached the disk, and its content did not
 *
 * Each byte is looked at no more than twice, once from either end.
 */
import { isUtf8 } from "node:buffer";
import { parseShallow } from "../../../git/base/nesting";
import { type Fields, fieldsOf } from "./fields";

const SPACE = 0x20;
const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const OPEN = 0x7b;
const CLOSE = 0x7d;
const BEFORE_NESTED_VALUE = Buffer.from(":,[");
const AFTER_NESTED_VALUE = Buffer.from(",]}");
const FIRST_KEY = /^\{\s*"(\w+)"/;

/** `start` and `end` are offsets in the line. */
export interface WholeRow {
  start: number;
  end: number;
  value: Fields;
}

/** The offset of the first byte from `from` on that is no white space or zero. `step` is -1 to look backwards. */
function skipBlanks(line: Buffer, from: number, step: 1 | -1): number {
  let at = from;
  while ((line[at] ?? Number.POSITIVE_INFINITY) <= SPACE) at += step;
  return at;
}

function isEscaped(line: Buffer, quote: number): boolean {
  let first = quote;
  while (line[first - 1] === BACKSLASH) first--;
  return (quote - first) % 2 === 1;
}

/** The offset of the brace that pairs with the one at `from`. */
function matchingBrace(line: Buffer, from: number, step: 1 | -1): number | undefined {
  let depth = 0;
  let inString = false;
  for (let at = from; line[at]; at += step) {
    const byte = line[at];
    if (byte === QUOTE && !isEscaped(line, at)) inString = !inString;
    if (inString || (byte !== OPEN && byte !== CLOSE)) continue;
    depth += byte === line[from] ? 1 : -1;
    if (depth === 0) return at;
  }
  return undefined;
}

function rowBetween(line: Buffer, open: number | undefined, close: number | undefined): WholeRow | undefined {
  if (open === undefined || close === undefined) return undefined;
  const bytes = line.subarray(open, close + 1);
  try {
    const value = fieldsOf(parseShallow(bytes.toString()));
    return isUtf8(bytes) && Object.keys(value).length > 0 ? { start: open, end: close + 1, value } : undefined;
  } catch {
    return undefined;
  }
}

/** The rows up to the first damage. */
function leadingRows(line: Buffer): WholeRow[] {
  const rows: WholeRow[] = [];
  for (let at = skipBlanks(line, 0, 1); line[at] === OPEN; ) {
    const row = rowBetween(line, at, matchingBrace(line, at, 1));
    if (!row) break;
    at = skipBlanks(line, row.end, 1);
    if (!AFTER_NESTED_VALUE.includes(line[at] ?? 0)) rows.push(row);
  }
  return rows;
}

/**
 * An object that stands where the torn row expects a value may be that value, such as a sub-agent's message. It counts
 * as a row only if it looks like one of this log: with a time of its own, and the same first field as the torn row.
 */
function isPartOfTornRow(line: Buffer, tornAt: number, { start, value }: WholeRow): boolean {
  if (!BEFORE_NESTED_VALUE.includes(line[skipBlanks(line, start - 1, -1)] ?? 0)) return false;
  const firstKeyAt = (at: number) => FIRST_KEY.exec(line.toString("latin1", at, at + 64))?.[1];
  return value.timestamp === undefined || firstKeyAt(start) !== firstKeyAt(tornAt);
}

/** The rows after the last damage. `tornAt` is where the damage begins. */
function trailingRows(line: Buffer, tornAt: number): WholeRow[] {
  const rows: WholeRow[] = [];
  for (let at = skipBlanks(line, line.length - 1, -1); at > tornAt && line[at] === CLOSE; ) {
    const row = rowBetween(line, matchingBrace(line, at, -1), at);
    if (!row || row.start < tornAt || isPartOfTornRow(line, tornAt, row)) break;
    rows.push(row);
    at = skipBlanks(line, row.start - 1, -1);
  }
  return rows.reverse();
}

/** In the order of the line. */
export function wholeRowsIn(line: Buffer): WholeRow[] {
  const leading = leadingRows(line);
  return [...leading, ...trailingRows(line, skipBlanks(line, leading.at(-1)?.end ?? 0, 1))];
}
