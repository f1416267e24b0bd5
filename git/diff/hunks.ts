/** The hunks of a unified diff, written a piece at a time so that a large one is never held whole. */
import { collectIfLarge } from "../objects/memory";
import { LineCursor, NEWLINE } from "./lines";
import type { Marks, Region } from "./myers";
import { editsIn } from "./sequences";
import { type Comparison, diffLines } from "./text";

const CONTEXT = 3;
const PIECE_BYTES = 1 << 16;
const PIECES_PER_COLLECTION = 32;
const NO_NEWLINE = Buffer.from("\n\\ No newline at end of file\n");

/** Each hunk's lines, context included. Edits whose contexts touch share a hunk. */
function* hunksIn(marks: Marks, context: number): Generator<Region> {
  let hunk: Region | undefined;
  for (const { oldStart, oldEnd, newStart, newEnd } of editsIn(marks)) {
    if (hunk && oldStart - context > hunk.oldEnd) {
      yield hunk;
      hunk = undefined;
    }
    const above = Math.min(context, oldStart);
    const below = Math.min(context, marks.removed.length - oldEnd);
    hunk ??= { oldStart: oldStart - above, oldEnd, newStart: newStart - above, newEnd };
    hunk.oldEnd = oldEnd + below;
    hunk.newEnd = newEnd + below;
  }
  if (hunk) yield hunk;
}

/** An empty stretch is named by the line before it. */
function rangeOf(start: number, end: number): string {
  return `${end > start ? start + 1 : start},${end - start}`;
}

/** Collects bytes, and gives them out as text. A character that a piece's end cuts in two goes to the next piece. */
class Pieces {
  private readonly bytes = Buffer.allocUnsafe(PIECE_BYTES);
  private readonly decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  private length = 0;
  private taken = 0;

  /** Adds as much as fits, and returns where it stopped. */
  add(source: Uint8Array, start: number, end: number): number {
    const stop = Math.min(end, start + PIECE_BYTES - this.length);
    for (let at = start; at < stop; at++) this.bytes[this.length++] = source[at] ?? 0;
    return stop;
  }

  /** Adds a line, unless it is too long for what is left of this piece. */
  addIfFits(sign: Uint8Array, source: Uint8Array, start: number, end: number): boolean {
    if (this.length + 1 + end - start > PIECE_BYTES) return false;
    this.add(sign, 0, 1);
    this.add(source, start, end);
    return true;
  }

  /** Adds all of `source`, and yields the pieces that it fills. */
  *addAll(source: Uint8Array): Generator<string> {
    for (let at = this.add(source, 0, source.length); at < source.length; at = this.add(source, at, source.length))
      yield this.take();
  }

  take(): string {
    const text = this.decoder.decode(this.bytes.subarray(0, this.length), { stream: true });
    this.length = 0;
    // The collector waits for as much garbage as there is live data, and the two texts are live.
    if (++this.taken % PIECES_PER_COLLECTION === 0) Bun.gc(true);
    return text;
  }
}

const SIGNS = { kept: Buffer.from(" "), removed: Buffer.from("-"), added: Buffer.from("+") };

/** Gives the text to show in place of a file's own. It has to have as many lines. */
export type Disguise = (content: Buffer) => Buffer;

/**
 * The text from the first `@@` line on. Every line has its line end, and a piece may stop within a line.
 * `context` is how many unchanged lines stand around a change.
 */
export function* hunkText(
  before: Buffer,
  after: Buffer,
  disguise: Disguise = (content) => content,
  comparison: Comparison & { context?: number } = {},
): Generator<string> {
  const marks = diffLines(before, after, comparison);
  const older = new LineCursor(disguise(before));
  const newer = new LineCursor(disguise(after));
  collectIfLarge(before.length + after.length);
  const pieces = new Pieces();
  for (const { oldStart, oldEnd, newStart, newEnd } of hunksIn(marks, comparison.context ?? CONTEXT)) {
    yield* pieces.addAll(Buffer.from(`@@ -${rangeOf(oldStart, oldEnd)} +${rangeOf(newStart, newEnd)} @@\n`));
    for (let oldAt = oldStart, newAt = newStart; oldAt < oldEnd || newAt < newEnd; ) {
      let sign = SIGNS.kept;
      if (marks.removed[oldAt]) sign = SIGNS.removed;
      else if (marks.added[newAt]) sign = SIGNS.added;
      // As in git, a line whose white space alone has changed is shown as it is now.
      const isNewer = comparison.ignoreSpace ? sign !== SIGNS.removed : sign === SIGNS.added;
      const side = isNewer ? newer : older;
      const line = isNewer ? newAt : oldAt;
      const start = side.offsetOf(line);
      const end = side.offsetOf(line + 1);
      if (!pieces.addIfFits(sign, side.text, start, end)) {
        yield* pieces.addAll(sign);
        yield* pieces.addAll(side.text.subarray(start, end));
      }
      if (side.text[end - 1] !== NEWLINE) yield* pieces.addAll(NO_NEWLINE);
      if (sign !== SIGNS.added) oldAt++;
      if (sign !== SIGNS.removed) newAt++;
    }
  }
  const rest = pieces.take();
  if (rest) yield rest;
}

/** Pieces of text as lines, without their line ends. */
export function* linesIn(pieces: Iterable<string>): Generator<string> {
  let open = "";
  for (const piece of pieces) {
    const [first = "", ...rest] = piece.split("\n");
    const lines = [open + first, ...rest];
    open = lines.pop() ?? "";
    yield* lines;
  }
  if (open) yield open;
}
