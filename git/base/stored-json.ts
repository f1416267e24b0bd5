import { damaged, GitError } from "./errors";
import { parseShallow } from "./nesting";
import type * as is from "./schema";

/** Parses something that mendcode stored, telling damage apart from data of a later version. */
export function parseStored<T>(schema: is.Parser<T>, text: Buffer | string, what: string): T {
  let value: unknown;
  try {
    value = parseShallow(text.toString());
  } catch {
    throw damaged(`${what} is not valid JSON.`);
  }
  if (typeof value === "object" && value && "format" in value && Number(value.format) > FORMAT) {
    throw new GitError(
      "unsupported",
      `${what} is in format ${Number(value.format)}, from a later mendcode.`,
      "Upgrade mendcode.",
    );
  }
  const result = schema.safeParse(value);
  if (!result.success) throw damaged(`${what} is malformed at "${result.error.issues[0]?.path.join(".")}".`);
  return result.data;
}

export function prettyJson(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}

export const FORMAT = 2;
