/** Redaction for text that belongs to no session's record, and so has no numbers for its secrets. */
import { redactText } from "./redact";

export const unnumbered = () => "‹secret›";

export function withoutSecrets(text: string): string {
  return redactText(text, unnumbered);
}

/** Makes recorded text comparable with text that was redacted here. */
export function withoutNumbers(text: string): string {
  return text.replace(/‹secret:\d+›/g, unnumbered);
}
