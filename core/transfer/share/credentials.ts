import { SECRET_MARKER } from "../../secrets/markers";
import { type Mask, maskWith } from "../../secrets/mask";
import { redactSigned, redactText, redactValue } from "../../secrets/redact";

/** The first credential that a redactor comes upon. */
function firstFound({ finders }: Mask, redact: (mask: Mask) => unknown): string | undefined {
  let found: string | undefined;
  redact(
    maskWith(finders, (secret) => {
      found ??= secret;
      return SECRET_MARKER;
    }),
  );
  return found;
}

/** The line on which a file holds a credential. */
export function credentialLine(content: Buffer, gate: Mask): number | undefined {
  const text = content.toString();
  const secret = firstFound(gate, (mask) => redactText(text, mask));
  return secret === undefined ? undefined : text.slice(0, Math.max(0, text.indexOf(secret))).split("\n").length;
}

/** For one of mendcode's own files. They were redacted when written, but perhaps by a version that knew less. */
export function recordHoldsCredential(name: string, content: Buffer, gate: Mask): boolean {
  const text = content.toString();
  try {
    if (name.endsWith(".json")) return firstFound(gate, (mask) => redactValue(JSON.parse(text), mask)) !== undefined;
    if (name.endsWith(".jsonl")) {
      const rows = text
        .trimEnd()
        .split("\n")
        .map((row): unknown => JSON.parse(row));
      return firstFound(gate, (mask) => redactSigned(rows, mask)) !== undefined;
    }
  } catch (error) {
    // JSON that is broken, or nested too deeply to walk, is still searched as text.
    if (!(error instanceof SyntaxError || error instanceof RangeError)) throw error;
  }
  return firstFound(gate, (mask) => redactText(text, mask)) !== undefined;
}
