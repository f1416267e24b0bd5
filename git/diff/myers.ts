/**
 * Myers's search for a short edit script, from both ends at once, in linear space.
 *
 * The shortest script costs the square of its length to find. Git settles for a longer one past certain costs, so its
 * counts depend on exactly when it settles and where. The thresholds and the order of ties here are therefore git's.
 */

/** Past this many edits, a path that has come far and ends in a long run of equal lines is good enough. */
const SETTLING_COST = 256;
const LONG_RUN = 20;
/** "Far" is this many lines for each edit. */
const GOOD_PACE = 4;

/** Which items of two sequences are not common to both: 1 for those, and 0 for the rest. */
export interface Marks {
  removed: Uint8Array;
  added: Uint8Array;
}

/** A stretch of each sequence. Ends are exclusive. */
export interface Region {
  oldStart: number;
  oldEnd: number;
  newStart: number;
  newEnd: number;
}

/** Where to cut a region in two. A half that the search has crossed is known to be cheap, and gets an exact search. */
interface Cut {
  oldAt: number;
  newAt: number;
  crossed: "first" | "second" | "both";
}

/** A power of two near the square root: the smallest whose square is above `count`. */
export function roughRoot(count: number): number {
  let root = 1;
  while (root * root <= count) root *= 2;
  return root;
}

/**
 * The furthest points that paths of one cost reach from one corner of a region. A point is `x` old items and `y` new
 * ones away from that corner, and lies on the diagonal `x - y`.
 */
class Frontier {
  /** The furthest `x` on each diagonal. Diagonal 0 is at `middle`. */
  private readonly reach: Int32Array;
  private readonly middle: number;
  private low = 0;
  private high = 0;
  private width = 0;
  private height = 0;
  /** The first items on the way from the corner. */
  private oldFirst = 0;
  private newFirst = 0;
  sawLongRun = false;

  constructor(
    private readonly older: Int32Array,
    private readonly newer: Int32Array,
    private readonly direction: 1 | -1,
    maxCost: number,
  ) {
    this.middle = maxCost + 2;
    this.reach = new Int32Array(2 * this.middle + 1);
  }

  begin({ oldStart, oldEnd, newStart, newEnd }: Region): void {
    this.width = oldEnd - oldStart;
    this.height = newEnd - newStart;
    this.oldFirst = this.direction === 1 ? oldStart : oldEnd - 1;
    this.newFirst = this.direction === 1 ? newStart : newEnd - 1;
    this.low = 0;
    this.high = 0;
    this.reach[this.middle] = 0;
  }

  /** Spends one more edit on every path. Gives the cut at which one meets `opposite`, if one does. */
  advance(opposite: Frontier | undefined): Cut | undefined {
    this.widen();
    const { older, newer, reach, middle, direction, width, height, oldFirst, newFirst, low, high } = this;
    this.sawLongRun = false;
    for (let diagonal = this.firstDiagonal(); diagonal >= low && diagonal <= high; diagonal -= 2 * direction) {
      const slot = middle + diagonal;
      const start = Math.max((reach[slot - 1] ?? 0) + 1, reach[slot + 1] ?? 0);
      const end = Math.min(width, height + diagonal);
      let x = start;
      while (x < end && older[oldFirst + direction * x] === newer[newFirst + direction * (x - diagonal)]) x++;
      if (x - start > LONG_RUN) this.sawLongRun = true;
      reach[slot] = x;
      if (opposite?.hasReached(width - height - diagonal, width - x)) return this.cutAt(x, x - diagonal, "both");
    }
    return undefined;
  }

  /** The end of the path that has come furthest at a good pace and ends in a long run, if there is one. */
  goodEnough(cost: number): Cut | undefined {
    const { low, high, direction } = this;
    let best: Cut | undefined;
    let bestProgress = GOOD_PACE * cost;
    for (let diagonal = this.firstDiagonal(); diagonal >= low && diagonal <= high; diagonal -= 2 * direction) {
      const x = this.reachOn(diagonal);
      const y = x - diagonal;
      const progress = x + y - Math.abs(diagonal);
      if (progress <= bestProgress || x >= this.width || y >= this.height || !this.endsLongRun(x, y)) continue;
      bestProgress = progress;
      best = this.cutAt(x, y);
    }
    return best;
  }

  /** The end of the path that has come furthest. */
  furthest(): { cut: Cut; distance: number } {
    const { low, high, direction } = this;
    let best = { x: 0, y: -1 };
    for (let diagonal = this.firstDiagonal(); diagonal >= low && diagonal <= high; diagonal -= 2 * direction) {
      const x = Math.min(this.reachOn(diagonal), this.width, this.height + diagonal);
      const y = x - diagonal;
      if (x + y > best.x + best.y) best = { x, y };
    }
    return { cut: this.cutAt(best.x, best.y), distance: best.x + best.y };
  }

  /** Takes in the next diagonal on each side, or steps back from the region's edge. No path comes from beyond. */
  private widen(): void {
    if (this.low > -this.height) {
      this.low--;
      this.reach[this.middle + this.low - 1] = -1;
    } else this.low++;
    if (this.high < this.width) {
      this.high++;
      this.reach[this.middle + this.high + 1] = -1;
    } else this.high--;
  }

  private firstDiagonal(): number {
    return this.direction === 1 ? this.high : this.low;
  }

  private reachOn(diagonal: number): number {
    return this.reach[this.middle + diagonal] ?? 0;
  }

  private hasReached(diagonal: number, x: number): boolean {
    return diagonal >= this.low && diagonal <= this.high && this.reachOn(diagonal) >= x;
  }

  private endsLongRun(x: number, y: number): boolean {
    const { older, newer, oldFirst, newFirst, direction } = this;
    if (x < LONG_RUN || y < LONG_RUN) return false;
    for (let back = 1; back <= LONG_RUN; back++) {
      if (older[oldFirst + direction * (x - back)] !== newer[newFirst + direction * (y - back)]) return false;
    }
    return true;
  }

  private cutAt(x: number, y: number, crossed?: "both"): Cut {
    return this.direction === 1
      ? { oldAt: this.oldFirst + x, newAt: this.newFirst + y, crossed: crossed ?? "first" }
      : { oldAt: this.oldFirst + 1 - x, newAt: this.newFirst + 1 - y, crossed: crossed ?? "second" };
  }
}

/** The region without the items with which both of its sides begin, or end. */
export function withoutEqualEnds(older: Int32Array, newer: Int32Array, region: Region): Region {
  let { oldStart, oldEnd, newStart, newEnd } = region;
  while (oldStart < oldEnd && newStart < newEnd && older[oldStart] === newer[newStart]) {
    oldStart++;
    newStart++;
  }
  while (oldStart < oldEnd && newStart < newEnd && older[oldEnd - 1] === newer[newEnd - 1]) {
    oldEnd--;
    newEnd--;
  }
  return { oldStart, oldEnd, newStart, newEnd };
}

export function searchEdits(older: Int32Array, newer: Int32Array): Marks {
  const maxCost = Math.max(SETTLING_COST, roughRoot(older.length + newer.length + 3));
  const forward = new Frontier(older, newer, 1, maxCost);
  const backward = new Frontier(older, newer, -1, maxCost);

  const cutOf = (region: Region, isExact: boolean): Cut => {
    forward.begin(region);
    backward.begin(region);
    // A script's length is as odd or even as the sum of the two lengths, which says on whose move the paths can meet.
    const isOdd = (region.oldEnd - region.oldStart + region.newEnd - region.newStart) % 2 === 1;
    for (let cost = 1; ; cost++) {
      const met = forward.advance(isOdd ? backward : undefined) ?? backward.advance(isOdd ? undefined : forward);
      if (met) return met;
      if (isExact) continue;
      if (cost > SETTLING_COST && (forward.sawLongRun || backward.sawLongRun)) {
        const good = forward.goodEnough(cost) ?? backward.goodEnough(cost);
        if (good) return good;
      }
      if (cost < maxCost) continue;
      const fromStart = forward.furthest();
      const fromEnd = backward.furthest();
      return fromStart.distance > fromEnd.distance ? fromStart.cut : fromEnd.cut;
    }
  };

  const removed = new Uint8Array(older.length);
  const added = new Uint8Array(newer.length);
  const whole = { oldStart: 0, oldEnd: older.length, newStart: 0, newEnd: newer.length };
  const waiting = [{ region: whole, isExact: false }];
  for (let next = waiting.pop(); next; next = waiting.pop()) {
    const region = withoutEqualEnds(older, newer, next.region);
    const { oldStart, oldEnd, newStart, newEnd } = region;
    if (oldStart === oldEnd || newStart === newEnd) {
      removed.fill(1, oldStart, oldEnd);
      added.fill(1, newStart, newEnd);
      continue;
    }
    const { oldAt, newAt, crossed } = cutOf(region, next.isExact);
    waiting.push(
      { region: { oldStart, oldEnd: oldAt, newStart, newEnd: newAt }, isExact: crossed !== "second" },
      { region: { oldStart: oldAt, oldEnd, newStart: newAt, newEnd }, isExact: crossed !== "first" },
    );
  }
  return { removed, added };
}
