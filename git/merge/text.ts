/** A three-way merge of lines, with git's markers around each collision. */

import { countLines, LineCursor, NEWLINE } from "../diff/lines";
import type { Marks, Region } from "../diff/myers";
import { editsIn } from "../diff/sequences";
import { diffLines, diffLinesUpwards } from "../diff/text";
import { discard } from "../objects/memory";

export interface MarkerLabels {
  ours: string;
  theirs: string;
}

export interface TextMerge {
  merged: Buffer;
  isClean: boolean;
}

const RETURN = 13;

/** Writes the merged text. */
class Output {
  private readonly sink = new Bun.ArrayBufferSink();
  private readonly lineEnd: string;
  private isClean = true;

  /** Markers end their lines as the first line of `ours` does. Without `labels`, their side wins each conflict. */
  constructor(
    ours: Buffer,
    private readonly labels?: MarkerLabels,
  ) {
    this.lineEnd = ours[ours.indexOf(NEWLINE) - 1] === RETURN ? "\r\n" : "\n";
    this.sink.start({ highWaterMark: ours.length });
  }

  add(lines: Buffer): void {
    this.sink.write(lines);
  }

  addConflict(ours: Buffer, theirs: Buffer): void {
    this.isClean = false;
    if (!this.labels) {
      this.add(theirs);
      return;
    }
    this.addSide(`<<<<<<< ${this.labels.ours}`, ours);
    this.addSide("=======", theirs);
    this.sink.write(`>>>>>>> ${this.labels.theirs}${this.lineEnd}`);
  }

  finish(): TextMerge {
    return { merged: Buffer.from(this.sink.end() as ArrayBuffer), isClean: this.isClean };
  }

  private addSide(marker: string, lines: Buffer): void {
    this.sink.write(marker + this.lineEnd);
    this.sink.write(lines);
    if (lines.length > 0 && lines.at(-1) !== NEWLINE) this.sink.write(this.lineEnd);
  }
}

/** One side's text and its edits of the base, read from the top. Line numbers are the base's. */
class Side {
  private readonly cursor: LineCursor;
  private readonly edits: Iterator<Region, undefined>;
  private upcoming: Region | undefined;
  /** By how many lines the edits that were passed have moved what follows them. */
  private shift = 0;

  constructor(text: Buffer, marks: Marks) {
    this.cursor = new LineCursor(text);
    this.edits = editsIn(marks);
    this.upcoming = this.edits.next().value;
  }

  get nextEditAt(): number {
    return this.upcoming?.oldStart ?? Number.POSITIVE_INFINITY;
  }

  /** Passes the next edit, and returns the line at which it ends. */
  passEdit(): number {
    const { oldEnd = 0, newEnd = 0 } = this.upcoming ?? {};
    this.shift = newEnd - oldEnd;
    this.upcoming = this.edits.next().value;
    return oldEnd;
  }

  offsetOf(line: number): number {
    return this.cursor.offsetOf(line + this.shift);
  }
}

/** Edits of the two sides that overlap or touch collide, unless they give the same lines. */
function mergeAlong(ours: Buffer, ourMarks: Marks, theirs: Buffer, theirMarks: Marks, output: Output): TextMerge {
  const our = new Side(ours, ourMarks);
  const their = new Side(theirs, theirMarks);
  const nextEditAt = () => Math.min(our.nextEditAt, their.nextEditAt);
  let written = 0;
  for (let start = nextEditAt(); Number.isFinite(start); start = nextEditAt()) {
    const ourStart = our.offsetOf(start);
    const theirStart = their.offsetOf(start);
    const edited = new Set<Side>();
    let end = start;
    while (nextEditAt() <= end) {
      const side = our.nextEditAt <= end ? our : their;
      edited.add(side);
      end = Math.max(end, side.passEdit());
    }
    if (!edited.has(their)) continue;
    const ourLines = ours.subarray(ourStart, our.offsetOf(end));
    const theirLines = theirs.subarray(theirStart, their.offsetOf(end));
    output.add(ours.subarray(written, ourStart));
    written = ourStart + ourLines.length;
    if (edited.has(our) && !ourLines.equals(theirLines)) output.addConflict(ourLines, theirLines);
    else output.add(theirLines);
  }
  output.add(ours.subarray(written));
  return output.finish();
}

/** One conflict over all the lines from the first in which the sides differ to the last. */
function asOneConflict(ours: Buffer, theirs: Buffer, output: Output): TextMerge {
  const { removed, added } = diffLines(ours, theirs);
  const firstIn = (marks: Uint8Array) => (marks.includes(1) ? marks.indexOf(1) : marks.length);
  const afterLastIn = (marks: Uint8Array) => marks.length - 1 - marks.lastIndexOf(1);
  const above = Math.min(firstIn(removed), firstIn(added));
  const below = Math.min(afterLastIn(removed), afterLastIn(added));
  const middleOf = (text: Buffer) => new LineCursor(text).slice(above, countLines(text) - below);
  const start = new LineCursor(ours).offsetOf(above);
  const ourLines = middleOf(ours);
  output.add(ours.subarray(0, start));
  output.addConflict(ourLines, middleOf(theirs));
  output.add(ours.subarray(start + ourLines.length));
  return output.finish();
}

/**
 * Among repeated lines an edit can be placed in several ways, and a merge that depends on the choice may drop or
 * double a line. So a clean result counts only if diffs that are read from the last line upwards give it too.
 */
export function mergeText(base: Buffer, ours: Buffer, theirs: Buffer, labels: MarkerLabels): TextMerge {
  const mergeBy = (diff: typeof diffLines) =>
    mergeAlong(ours, diff(base, ours), theirs, diff(base, theirs), new Output(ours, labels));
  const down = mergeBy(diffLines);
  if (!down.isClean) return down;
  // Only a hash is kept, since a fourth copy of a large file would have to be held through two more diffs.
  const downHash = Bun.SHA256.hash(down.merged, "hex");
  discard(down.merged);
  const up = mergeBy(diffLinesUpwards);
  if (!up.isClean || Bun.SHA256.hash(up.merged, "hex") === downHash) return up;
  return asOneConflict(ours, theirs, new Output(ours, labels));
}

/** As `git merge-file --theirs`: where the sides collide, their lines are taken. */
export function mergeInTheirFavour(base: Buffer, ours: Buffer, theirs: Buffer): Buffer {
  return mergeAlong(ours, diffLines(base, ours), theirs, diffLines(base, theirs), new Output(ours)).merged;
}
