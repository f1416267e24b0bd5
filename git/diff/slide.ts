/**
 * Among equal lines a change can be placed in several ways: `a [b a] c` and `[a b] a c` remove the same. Each run of
 * changed lines is given one settled place, so that runs join where they can, and two diffs of a merge agree.
 */

/** A run of changed lines in one text. It may be empty. */
class Run {
  start = 0;
  end = 0;

  constructor(readonly marks: Uint8Array) {
    this.takeInFollowing();
  }

  get length(): number {
    return this.end - this.start;
  }

  /** Becomes the run after the next unchanged line. */
  next(): void {
    this.start = this.end + 1;
    this.end = this.start;
    this.takeInFollowing();
  }

  previous(): void {
    this.end = this.start - 1;
    this.start = this.end;
    this.takeInPreceding();
  }

  slideDown(): void {
    this.marks[this.start++] = 0;
    this.marks[this.end++] = 1;
    this.takeInFollowing();
  }

  slideUp(): void {
    this.marks[--this.start] = 1;
    this.marks[--this.end] = 0;
    this.takeInPreceding();
  }

  private takeInFollowing(): void {
    while (this.end < this.marks.length && this.marks[this.end]) this.end++;
  }

  private takeInPreceding(): void {
    while (this.start > 0 && this.marks[this.start - 1]) this.start--;
  }
}

/** `facing` is the run at the same place in the other text. */
function settle(lines: Int32Array, run: Run, facing: Run): void {
  const up = () => {
    run.slideUp();
    facing.previous();
  };
  let length: number;
  let canFaceChange: boolean;
  do {
    length = run.length;
    while (run.start > 0 && lines[run.start - 1] === lines[run.end - 1]) up();
    canFaceChange = facing.length > 0;
    while (run.end < lines.length && lines[run.start] === lines[run.end]) {
      run.slideDown();
      facing.next();
      canFaceChange ||= facing.length > 0;
    }
  } while (run.length !== length);
  while (canFaceChange && facing.length === 0) up();
}

/** Moves each run in `marks` to the lowest place where it faces a change in the other text, or else to the lowest. */
export function slideRuns(lines: Int32Array, marks: Uint8Array, otherMarks: Uint8Array): void {
  const facing = new Run(otherMarks);
  for (const run = new Run(marks); run.start < lines.length; run.next()) {
    if (run.length > 0) settle(lines, run, facing);
    facing.next();
  }
}
