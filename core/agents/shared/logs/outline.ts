/**
 * Finds where the entries of a document's long lists lie, so that they can be parsed one at a time. It follows only
 * strings and brackets: `JSON.parse` judges each piece, which together are the whole document.
 */
import type { Position } from "./source";

/** The top-level fields that grow with a conversation. */
const LISTS = new Set(["turns", "messages"]);
const CHUNK_BYTES = 64 << 10;
const LONGEST_KEY = 64;
const [NEWLINE, SPACE, QUOTE, COMMA, BACKSLASH] = [0x0a, 0x20, 0x22, 0x2c, 0x5c];
const [OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = [0x5b, 0x5d, 0x7b, 0x7d];

export interface Outline {
  /** The document with those lists empty, on as many lines as before. */
  frame: Buffer;
  lists: Map<string, Position[]>;
}

function keyOf(literal: Buffer): string {
  try {
    return JSON.parse(literal.toString());
  } catch {
    return "";
  }
}

/** Undefined unless the file is one whole object with such a list. Of JSON Lines it reads little but the first. */
export function outlineOf(read: (start: number, end: number) => Buffer, size: number): Outline | undefined {
  const lists: Outline["lists"] = new Map();
  const frame: Buffer[] = [];
  let list: { entries: Position[]; line: number } | undefined;
  let [depth, line, framed, isClosed] = [0, 1, 0, false];
  let [inString, isEscaped, stringStart, stringEnd] = [false, false, 0, 0];
  let [entryStart, entryLine] = [0, 0];
  for (let offset = read(0, 3).toString() === "\ufeff" ? 3 : 0; offset < size; offset += CHUNK_BYTES) {
    const chunk = read(offset, Math.min(size, offset + CHUNK_BYTES));
    for (let index = 0; index < chunk.length; index++) {
      const byte = chunk[index] ?? 0;
      const at = offset + index;
      if (inString) {
        if (isEscaped) isEscaped = false;
        else if (byte === BACKSLASH) isEscaped = true;
        else if (byte === NEWLINE) return undefined;
        else if (byte === QUOTE) [inString, stringEnd] = [false, at + 1];
        continue;
      }
      if (byte === NEWLINE) line++;
      if (byte <= SPACE) continue;
      if (isClosed || (depth === 0 && byte !== OPEN_OBJECT)) return undefined;
      if (list && depth === 2) {
        const endsEntry = byte === COMMA || (byte === CLOSE_LIST && (entryLine > 0 || list.entries.length > 0));
        if (endsEntry) list.entries.push({ line: entryLine || line, start: entryLine ? entryStart : at, end: at });
        if (endsEntry) entryLine = 0;
        else if (byte !== CLOSE_LIST && entryLine === 0) [entryStart, entryLine] = [at, line];
      }
      if (byte === QUOTE) [inString, stringStart] = [true, at];
      else if (byte === OPEN_LIST || byte === OPEN_OBJECT) {
        const mayBeLong = ++depth === 2 && byte === OPEN_LIST && stringEnd - stringStart < LONGEST_KEY;
        const key = mayBeLong ? keyOf(read(stringStart, stringEnd)) : "";
        if (!LISTS.has(key)) continue;
        list = { entries: [], line };
        lists.set(key, list.entries);
        frame.push(read(framed, at + 1));
      } else if (byte === CLOSE_LIST || byte === CLOSE_OBJECT) {
        isClosed = --depth === 0;
        if (!list || depth > 1) continue;
        frame.push(Buffer.alloc(line - list.line, NEWLINE));
        [list, framed] = [undefined, at];
      }
    }
  }
  return isClosed && lists.size > 0 ? { frame: Buffer.concat([...frame, read(framed, size)]), lists } : undefined;
}
