/**
 * Finds where the entries of a document's long lists lie, so that they can be parsed one at a time. It follows only
 * strings and brackets: `JSON.parse` judges each piece, which together are the whole document.
 */
import type { Position } from "./source";

/** The top-level fields that grow with a conversation. */
const LISTS = new Set(["turns", "messages"]);
const CHUNK_BYTES = 64 << 10;
const LONGEST_KEY = 64;
const NEWLINE = 0x0a;
const SPACE = 0x20;
const QUOTE = 0x22;
const COMMA = 0x2c;
const BACKSLASH = 0x5c;
const OPEN_LIST = 0x5b;
const CLOSE_LIST = 0x5d;
const OPEN_OBJECT = 0x7b;
const CLOSE_OBJECT = 0x7d;

export interface DocumentOutline {
  /** The document with its long lists left empty. Their line ends are kept, so that errors name the right line. */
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

/**
 * Undefined unless the file is one whole object with a long list. Given JSON Lines, it gives up at the start of the
 * second line.
 */
export function outlineOf(read: (start: number, end: number) => Buffer, size: number): DocumentOutline | undefined {
  const lists: DocumentOutline["lists"] = new Map();
  const frame: Buffer[] = [];
  let list: { entries: Position[]; line: number } | undefined;
  let depth = 0;
  let line = 1;
  let isClosed = false;
  // The offset from which the document has not been copied into `frame` yet.
  let frameFrom = 0;
  let inString = false;
  let isEscaped = false;
  // The latest string. At an opening bracket, that is the key of the list.
  let stringStart = 0;
  let stringEnd = 0;
  // The element of `list` that is being read. Its line is 0 between two elements.
  let entryStart = 0;
  let entryLine = 0;
  for (let offset = read(0, 3).toString() === "\ufeff" ? 3 : 0; offset < size; offset += CHUNK_BYTES) {
    const chunk = read(offset, Math.min(size, offset + CHUNK_BYTES));
    for (let index = 0; index < chunk.length; index++) {
      const byte = chunk[index] ?? 0;
      const at = offset + index;
      if (inString) {
        if (isEscaped) isEscaped = false;
        else if (byte === BACKSLASH) isEscaped = true;
        else if (byte === NEWLINE) return undefined;
        else if (byte === QUOTE) {
          inString = false;
          stringEnd = at + 1;
        }
        continue;
      }
      if (byte === NEWLINE) line++;
      if (byte <= SPACE) continue;
      if (isClosed || (depth === 0 && byte !== OPEN_OBJECT)) return undefined;
      if (list && depth === 2) {
        const endsEntry = byte === COMMA || (byte === CLOSE_LIST && (entryLine > 0 || list.entries.length > 0));
        if (endsEntry) {
          list.entries.push({ line: entryLine || line, start: entryLine ? entryStart : at, end: at });
          entryLine = 0;
        } else if (byte !== CLOSE_LIST && entryLine === 0) {
          entryStart = at;
          entryLine = line;
        }
      }
      if (byte === QUOTE) {
        inString = true;
        stringStart = at;
      } else if (byte === OPEN_LIST || byte === OPEN_OBJECT) {
        const mayBeLong = ++depth === 2 && byte === OPEN_LIST && stringEnd - stringStart < LONGEST_KEY;
        const key = mayBeLong ? keyOf(read(stringStart, stringEnd)) : "";
        if (!LISTS.has(key)) continue;
        list = { entries: [], line };
        lists.set(key, list.entries);
        frame.push(read(frameFrom, at + 1));
      } else if (byte === CLOSE_LIST || byte === CLOSE_OBJECT) {
        isClosed = --depth === 0;
        if (!list || depth > 1) continue;
        frame.push(Buffer.alloc(line - list.line, NEWLINE));
        list = undefined;
        frameFrom = at;
      }
    }
  }
  return isClosed && lists.size > 0 ? { frame: Buffer.concat([...frame, read(frameFrom, size)]), lists } : undefined;
}
