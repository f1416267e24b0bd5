/** Redaction for text that belongs to no session's record, and so has no numbers for its secrets. */
import { SECRET_MARKER } from "./markers";
import { type Finder, type Mask, maskWith } from "./mask";
import { redactText } from "./redact";

/** A `Mask` that gives every secret the same marker. */
export function unnumbered(known?: Finder): Mask {
  return maskWith(known && [known], () => SECRET_MARKER);
}

export function withoutSecrets(text: string, known?: Finder): string {
  return redactText(text, unnumbered(known));
}
