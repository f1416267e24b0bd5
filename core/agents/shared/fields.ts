/**
 * Reading JSON whose shape an agent does not promise. A value of the wrong type counts as absent, so
 * `stringOf(fieldsOf(row.error).message)` is safe whatever `row.error` holds.
 */

import { isFields } from "../../../git/base/schema";
import { isSamePath } from "../../../git/platform/paths";

export type Fields = Record<string, unknown>;

export function fieldsOf(value: unknown): Fields {
  return isFields(value) ? value : {};
}

export function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

export function countOf(value: unknown): number {
  return typeof value === "number" ? value : 0;
}

export function stringOf(value: unknown): string | undefined {
  return typeof value === "string" ? value : undefined;
}

/** For an id, a title or a path, where "" says no more than a missing field does. */
export function nonEmptyStringOf(value: unknown): string | undefined {
  return stringOf(value) || undefined;
}

/** The value in an agent's table of paths, which may spell a path otherwise than we do. */
export function entryAtPath(table: unknown, path: string): unknown {
  return Object.entries(fieldsOf(table)).find(([key]) => isSamePath(key, path))?.[1];
}
