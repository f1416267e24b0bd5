/** Finds out where and why a text is not JSON, since the errors of `JSON.parse` give no position. */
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

/** Whether the text is the valid start of an object, such as `{"type":"us`, as a crash leaves a log's last line. */
export function isCutShort(text: string): boolean {
  const error = text.startsWith("{") ? firstError(text) : undefined;
  return error !== undefined && error.end >= text.length && !/^[}\],]$/.test(text.slice(error.start));
}

/** The reason for `JSON.parse`'s error, without the text that it quotes, which may be a secret. */
export function causeOf(error: unknown): string {
  const reason = messageOf(error).replace(/^JSON Parse error: | ?".*/gs, "");
  return `this is not valid JSON (${reason.replace(/^\w/, (letter) => letter.toLowerCase())})`;
}
