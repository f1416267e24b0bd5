/** Lines of text, kept as bytes. A string for each line would take many times a large file's size. */

export const NEWLINE = 10;

/** A last line without a line end counts. */
export function countLines(text: Uint8Array): number {
  let count = text.length > 0 && text.at(-1) !== NEWLINE ? 1 : 0;
  for (let at = 0; at < text.length; at++) if (text[at] === NEWLINE) count++;
  return count;
}

/** Finds where lines begin, for a reader that only moves forward. */
export class LineCursor {
  private line = 0;
  private offset = 0;

  constructor(readonly text: Buffer) {}

  offsetOf(line: number): number {
    const { text } = this;
    let { offset } = this;
    for (; this.line < line; this.line++) while (offset < text.length && text[offset++] !== NEWLINE);
    this.offset = offset;
    return offset;
  }

  /** The lines from `start` up to `end`, with their line ends. */
  slice(start: number, end: number): Buffer {
    return this.text.subarray(this.offsetOf(start), this.offsetOf(end));
  }
}
