/** Says what is wrong with a text that `JSON.parse` has refused. That itself does not say where. */
import { visit } from "jsonc-parser";
import { messageOf } from "../../../base/errors";

function firstError(text: string): { start: number; end: number; line: number } | undefined {
  let found: ReturnType<typeof firstError>;
  const onError = (_code: unknown, start: number, length: number, line: number) => {
    found = { start, end: start + length, line: line + 1 };
    throw new SyntaxError();
  };
  try {
    visit(text, { onError }, { disallowComments: true });
  } catch {
    // The first error is enough.
  }
  return found;
}

export function lineOfError(text: string): number {
  return firstError(text)?.line ?? 1;
}

/** Nothing is wrong with the object but that it stops. */
export function isCutShort(text: string): boolean {
  const error = text.startsWith("{") ? firstError(text) : undefined;
  return error !== undefined && error.end >= text.length && !/^[}\],]$/.test(text.slice(error.start));
}

/** Without the text that the parser quotes, which may be a secret. */
export function causeOf(text: string, error: unknown): string {
  if (text.includes("}\r{")) return "its lines end in CR alone, where JSON Lines has LF or CRLF";
  const reason = messageOf(error).replace(/^JSON Parse error: | ?".*/gs, "");
  return `this is not valid JSON (${reason.replace(/^\w/, (letter) => letter.toLowerCase())})`;
}
