/** What the importers share in handling rows. */
import type { Position } from "./source";

const STRETCH_BYTES = 2 << 20;

/** Stands for a row until its turn is read, so that the whole log is never in memory. */
export interface RowRef extends Position {
  /** A long turn may be cut before this row, because no earlier call still waits for its result. */
  canStartStretch?: boolean;
}

/** Cuts a turn's rows into stretches of about `STRETCH_BYTES`, which are read one at a time. */
export function* stretchesOf<Row extends RowRef>(refs: readonly Row[]): Generator<Row[]> {
  let stretch: Row[] = [];
  let bytes = 0;
  for (const ref of refs) {
    if (bytes > STRETCH_BYTES && ref.canStartStretch) {
      yield stretch;
      stretch = [];
      bytes = 0;
    }
    stretch.push(ref);
    bytes += ref.end - ref.start;
  }
  yield stretch;
}

/** The year 2100. Git's own checks refuse dates that are far beyond. */
const LATEST_TIME = 4_102_444_800_000;

/** No agent ran in 1970, so a number in this range can only be seconds. */
const isInSeconds = (time: number) => time > 1e9 && time < LATEST_TIME / 1000;

/** Epoch milliseconds, from ISO 8601, milliseconds or seconds. Undefined for anything that is no plausible time. */
export function timeOf(value: unknown): number | undefined {
  const time = typeof value === "string" && /^\d{4}-\d\d-\d\d[T ]/.test(value) ? Date.parse(value) : value;
  if (typeof time !== "number" || !(time > 0 && time < LATEST_TIME)) return undefined;
  return Math.round(isInSeconds(time) ? time * 1000 : time);
}

/** Makes a function that numbers repeated ids: given `a`, `a` and `a`, it returns `a`, `a:2` and `a:3`. */
export function distinctIds(): (id: string) => string {
  const uses = new Map<string, number>();
  return (id) => {
    const count = (uses.get(id) ?? 0) + 1;
    uses.set(id, count);
    return count > 1 ? `${id}:${count}` : id;
  };
}
