/** What the importers share in handling rows. */
import { findNodeAtLocation, parseTree } from "jsonc-parser";
import type * as z from "zod/mini";
import { invalid, type Position, type Source } from "./source";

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

export const stringIn = (value: unknown) => (typeof value === "string" && value !== "" ? value : undefined);

/** The year 2100. Git's own checks refuse dates that are far beyond. */
const LATEST_TIME = 4_102_444_800_000;

/** No agent ran in 1970, so a number in this range can only be seconds. */
const isInSeconds = (time: number) => time > 1e9 && time < LATEST_TIME / 1000;

export function timeOf(value: unknown): number | undefined {
  const time = typeof value === "string" && /^\d{4}-\d\d-\d\d[T ]/.test(value) ? Date.parse(value) : value;
  if (typeof time !== "number" || !(time > 0 && time < LATEST_TIME)) return undefined;
  return Math.round(isInSeconds(time) ? time * 1000 : time);
}

export function badField(source: Source, line: number, path: string) {
  return invalid(source.name, line, `the field "${path}" is missing or not valid`);
}

/** The error for a row or document of a known type that does not fit its schema. */
export function malformed(source: Source, position: Position, error: z.core.$ZodError | undefined) {
  const [issue] = error?.issues ?? [];
  const path = (issue?.path ?? []).filter((key) => typeof key !== "symbol");
  return badField(source, lineOfField(source, position, path), path.join("."));
}

function lineOfField(source: Source, position: Position, path: readonly (string | number)[]): number {
  const text = source.text(position);
  let node = text.includes("\n") ? parseTree(text) : undefined;
  for (const key of path) {
    const inner = node && findNodeAtLocation(node, [key]);
    if (!inner) break;
    node = inner;
  }
  return position.line + text.slice(0, node?.offset ?? 0).split("\n").length - 1;
}

/** The document that a source holds, which has to be all that it holds. */
export function documentOf<T>(source: Source, schema: z.ZodMiniType<T>): T {
  const [row, further] = source.rows();
  if (!row) throw invalid(source.name, undefined, "the file is empty");
  if (further) throw invalid(source.name, further.position.line, "more follows the end of the document");
  const { data, error } = schema.safeParse(row.value);
  if (error) throw malformed(source, row.position, error);
  return data;
}
