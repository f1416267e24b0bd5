/**
 * JSON may nest without end, but code that walks or prints it cannot follow: the stack overflows, and indented text
 * grows with the square of the depth. So what lies too deep is replaced by a marker where the JSON comes in.
 */

export const TOO_DEEP = "‹nested too deeply›";

/** For any document that is read. It leaves room for a tool's input inside a turn inside a recording. */
const MAX_LEVELS = 200;

export function nestsDeeperThan(value: unknown, levels: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  if (levels === 0) return true;
  for (const inner of Array.isArray(value) ? value : Object.values(value))
    if (nestsDeeperThan(inner, levels - 1)) return true;
  return false;
}

function cutCopy(value: unknown, levels: number): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (levels === 0) return TOO_DEEP;
  if (Array.isArray(value)) return value.map((inner) => cutCopy(inner, levels - 1));
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, cutCopy(inner, levels - 1)]));
}

/** The value itself, unless it has lists or objects below this many levels. */
export function cutNesting(value: unknown, levels = MAX_LEVELS): unknown {
  return nestsDeeperThan(value, levels) ? cutCopy(value, levels) : value;
}

/** `JSON.parse`, for text that a model, an agent or another clone may have written. */
export function parseShallow(text: string): unknown {
  return cutNesting(JSON.parse(text));
}
