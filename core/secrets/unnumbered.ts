/** Redaction for text that belongs to no session's record, and so has no numbers for its secrets. */
import { redactText } from "./redact";

export const SECRET_MARKER = "‹secret›";

/** A `Mask` that gives every secret the same marker. */
export function unnumbered(): string {
  return SECRET_MARKER;
}

export function withoutSecrets(text: string): string {
  return redactText(text, unnumbered);
}

/** Makes recorded text comparable with text that was redacted here. */
export function withoutNumbers(text: string): string {
  return text.replace(/‹secret:\d+›/g, unnumbered);
}
