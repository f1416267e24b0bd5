/**
 * A file that an import reads, as rows. In JSON Lines each line is a row. A JSON document is a single row, with its
 * long lists left empty: `document.ts` reads those.
 */

import { isUtf8 } from "node:buffer";
import { closeSync, constants, fstatSync, openSync, readSync, unlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { isAbsent } from "../../../../git/base/errors";
import { parseShallow } from "../../../../git/base/nesting";
import { isFields } from "../../../../git/base/schema";
import { UserError } from "../../../base/errors";
import { wholeRowsIn } from "../damaged-line";
import type { Fields } from "../fields";
import { causeOf, isCutShort, lineOfError } from "./broken-json";
import { type DocumentOutline, outlineOf } from "./outline";
import { invalid, tooLarge } from "./refusals";

const CHUNK_BYTES = 1 << 20;
const FIRST_CHUNK_BYTES = 64 << 10;
const UTF8 = new TextDecoder("utf-8", { fatal: true });

/** Where a row lies, so that it can be read again and need not be kept. */
export interface Position {
  line: number;
  start: number;
  end: number;
}

export interface SourceRow {
  value: Fields;
  position: Position;
}

export interface PassedOver {
  cutLines: number;
  duplicateRows: number;
  /** Their numbers. */
  damagedLines: number[];
}

/**
 * Opens a temporary file, for a download or a database's export. It is unlinked at once, so not even a crash leaves it
 * behind.
 */
export function scratchFile(): number {
  const path = `${tmpdir()}/mendcode-${crypto.randomUUID()}`;
  const fd = openSync(path, "wx+", 0o600);
  unlinkSync(path);
  return fd;
}

export class Source {
  /** What `rows` passed over when it last ran to the end of the file. */
  skipped: PassedOver = { cutLines: 0, duplicateRows: 0, damagedLines: [] };
  /**
   * The piece of the file that `reread` last read. Rows are mostly read again in order, so the next is likely in it.
   */
  private readonly window = { start: 0, buffer: Buffer.alloc(0), data: Buffer.alloc(0) };
  private scanned: { outline: DocumentOutline | undefined } | undefined;

  /** Disposing of the source closes `fd`. Only the first `size` bytes are read, since an agent may still be writing. */
  constructor(
    readonly name: string,
    private readonly fd: number,
    private readonly size: number,
    readonly path?: string,
  ) {}

  static open(path: string, limit: number, name = path): Source {
    let fd: number;
    try {
      // Opening a pipe would otherwise wait for a writer.
      fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOCTTY);
    } catch (error) {
      if (!isAbsent(error)) throw error;
      throw new UserError(
        "not_found",
        `There is no file ${name}.`,
        "`mendcode import --list` shows this project's logs.",
      );
    }
    const stat = fstatSync(fd);
    if (stat.isFile() && stat.size <= limit) return new Source(name, fd, stat.size, path);
    closeSync(fd);
    if (stat.isFile()) throw tooLarge(name, limit);
    throw new UserError("invalid_input", `${name} is not a regular file.`, "Name one file, or use --all.");
  }

  /** Undefined unless the file is one JSON document with a long list. */
  get outline(): DocumentOutline | undefined {
    this.scanned ??= { outline: outlineOf((start, end) => this.bytes(start, end), this.size) };
    return this.scanned.outline;
  }

  /**
   * Each row. Passes over blank lines, a row that repeats the one before it, and a last line that was cut short. Of a
   * damaged line, only the whole rows are taken.
   */
  *rows(): Generator<SourceRow> {
    if (this.outline || !this.isInLines()) return yield this.readDocument();
    const skipped: PassedOver = { cutLines: 0, duplicateRows: 0, damagedLines: [] };
    let previous: string | undefined;
    /** The latest line, if it held no row. */
    let torn: Position | undefined;
    for (const { bytes, position } of this.lines()) {
      const text = bytes.toString().trim();
      if (text === "") continue;
      const value = parseOrNothing(text);
      torn = undefined;
      if (!isFields(value)) {
        const rows = wholeRowsIn(bytes);
        skipped.damagedLines.push(position.line);
        if (rows.length === 0) torn = position;
        for (const { start, end, value } of rows)
          yield { value, position: { line: position.line, start: position.start + start, end: position.start + end } };
        continue;
      }
      // A whole row in another encoding is no crash's work: the file was saved that way, and can be saved again.
      if (!isUtf8(bytes)) throw invalid(this.name, position.line, "this is not UTF-8 text");
      if (text === previous) skipped.duplicateRows++;
      else yield { value, position };
      previous = text;
    }
    if (torn && isCutShort(this.text(torn).trim())) {
      skipped.damagedLines.pop();
      skipped.cutLines++;
    }
    this.skipped = skipped;
  }

  reread({ start, end }: Position): Fields {
    const { window } = this;
    if (start < window.start || end > window.start + window.data.length) {
      const length = Math.max(CHUNK_BYTES, end - start);
      if (window.buffer.length < length) window.buffer = Buffer.allocUnsafe(length);
      window.data = window.buffer.subarray(0, readSync(this.fd, window.buffer, 0, length, start));
      window.start = start;
    }
    const value = parseOrNothing(window.data.toString("utf8", start - window.start, end - window.start));
    if (isFields(value)) return value;
    throw new UserError("busy", `${this.name} changed while it was being read.`, "Run the command again.");
  }

  /** The value at a position, which may take several lines. */
  parse(position: Position): unknown {
    const bytes = this.contentAt(position);
    let text: string | undefined;
    try {
      text = UTF8.decode(bytes);
      return parseShallow(text);
    } catch (error) {
      if (text !== undefined) throw invalid(this.name, position.line + lineOfError(text) - 1, causeOf(error));
      const line = this.lines().find(({ bytes }) => !isUtf8(bytes))?.position.line;
      throw invalid(this.name, line, line ? "this is not UTF-8 text" : "this is too long for one JSON value");
    }
  }

  startsWith(text: string): boolean {
    return this.bytes(0, Buffer.byteLength(text)).toString() === text;
  }

  text(position: Position): string {
    return this.contentAt(position).toString();
  }

  [Symbol.dispose](): void {
    closeSync(this.fd);
  }

  /** Whether the file is JSON Lines, by its first two lines, either of which may be damaged. */
  private isInLines(): boolean {
    const opening = this.lines().filter(({ bytes }) => bytes.toString().trim() !== "");
    const first = opening.next().value?.bytes;
    if (!first || isFields(parseOrNothing(first.toString())) || wholeRowsIn(first).length > 0) return true;
    return isRow(opening.next().value?.bytes);
  }

  private readDocument(): SourceRow {
    const position = { line: 1, start: 0, end: this.size };
    const value = this.parse(position);
    if (!isFields(value)) throw invalid(this.name, 1, "this is not a JSON object");
    return { value, position };
  }

  /** The bytes at a position. For the position of a whole document, that is only its frame. */
  private contentAt({ start, end }: Position): Buffer {
    return (start === 0 && this.outline?.frame) || this.bytes(start, end);
  }

  private bytes(start: number, end: number): Buffer {
    const buffer = Buffer.allocUnsafe(end - start);
    return buffer.subarray(0, readSync(this.fd, buffer, 0, buffer.length, start));
  }

  /** `bytes` is valid only until the next line is taken. */
  private *lines(): Generator<{ bytes: Buffer; position: Position }> {
    let buffer = Buffer.allocUnsafe(FIRST_CHUNK_BYTES);
    for (let start = 0, line = 1; start < this.size; ) {
      const wanted = Math.min(buffer.length, this.size - start);
      const data = buffer.subarray(0, readSync(this.fd, buffer, 0, wanted, start));
      const isLast = data.length < buffer.length || start + data.length === this.size;
      let at = 0;
      while (at < data.length) {
        const newline = data.indexOf(10, at);
        if (newline < 0 && !isLast) break;
        const end = newline < 0 ? data.length : newline;
        yield { bytes: data.subarray(at, end), position: { line: line++, start: start + at, end: start + end } };
        at = end + 1;
      }
      if (isLast) return;
      if (at === 0 || buffer.length < CHUNK_BYTES) buffer = Buffer.allocUnsafe(buffer.length * 2);
      start += at;
    }
  }
}

function parseOrNothing(text: string): unknown {
  try {
    return parseShallow(text.trim());
  } catch {
    return undefined;
  }
}

/** Whether a line is a row of JSON Lines. A line inside a document is indented, or is not an object by itself. */
function isRow(bytes: Buffer | undefined): boolean {
  return bytes?.[0] === 0x7b && isFields(parseOrNothing(bytes.toString()));
}
