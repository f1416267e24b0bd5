/** What the importers share in handling rows. */
import type { Position } from "./source";

const STRETCH_BYTES = 2 << 20;

export interface Mark extends Position {
  /** No call before this row still waits for its result. */
  startsAfresh?: boolean;
}

/** Cuts a turn's rows into stretches that are worth holding in memory. */
export function* stretchesOf<Row extends Mark>(marks: readonly Row[]): Generator<Row[]> {
  let [stretch, bytes]: [Row[], number] = [[], 0];
  for (const mark of marks) {
    if (bytes > STRETCH_BYTES && mark.startsAfresh) {
      yield stretch;
      [stretch, bytes] = [[], 0];
    }
    stretch.push(mark);
    bytes += mark.end - mark.start;
  }
  yield stretch;
}

/** The year 2100. Git's own checks refuse dates that are far beyond. */
const LATEST_TIME = 4_102_444_800_000;

/** No agent ran in 1970, so a number in this range can only be seconds. */
const isInSeconds = (time: number) => time > 1e9 && time < LATEST_TIME / 1000;

export function timeOf(value: unknown): number | undefined {
  const time = typeof value === "string" && /^\d{4}-\d\d-\d\d[T ]/.test(value) ? Date.parse(value) : value;
  if (typeof time !== "number" || !(time > 0 && time < LATEST_TIME)) return undefined;
  return Math.round(isInSeconds(time) ? time * 1000 : time);
}

/** Two things that a source gives the same id are still two. */
export function distinctIds(): (id: string) => string {
  const uses = new Map<string, number>();
  return (id) => {
    const count = (uses.get(id) ?? 0) + 1;
    uses.set(id, count);
    return count > 1 ? `${id}:${count}` : id;
  };
}
