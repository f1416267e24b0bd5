import { type Mask, redactSigned, redactText, redactValue } from "../../secrets/redact";
import { SECRET_MARKER } from "../../secrets/unnumbered";

/** The first credential that a redactor comes upon. */
function firstFound(redact: (mask: Mask) => unknown): string | undefined {
  let found: string | undefined;
  redact((secret) => {
    found ??= secret;
    return SECRET_MARKER;
  });
  return found;
}

/** The line on which a file holds a credential. */
export function credentialLine(content: Buffer): number | undefined {
  const text = content.toString("latin1");
  const secret = firstFound((mask) => redactText(text, mask));
  return secret === undefined ? undefined : text.slice(0, Math.max(0, text.indexOf(secret))).split("\n").length;
}

/** For one of mendcode's own files. They were redacted when written, but perhaps by a version that knew less. */
export function recordHoldsCredential(name: string, content: Buffer): boolean {
  const text = content.toString();
  try {
    if (name.endsWith(".json")) return firstFound((mask) => redactValue(JSON.parse(text), mask)) !== undefined;
    if (name.endsWith(".jsonl")) {
      const rows = text
        .trimEnd()
        .split("\n")
        .map((row): unknown => JSON.parse(row));
      return firstFound((mask) => redactSigned(rows, mask)) !== undefined;
    }
  } catch (error) {
    // JSON that is broken, or nested too deeply to walk, is still searched as text.
    if (!(error instanceof SyntaxError || error instanceof RangeError)) throw error;
  }
  return firstFound((mask) => redactText(text, mask)) !== undefined;
}
