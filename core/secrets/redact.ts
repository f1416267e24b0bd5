import { ASSIGNMENT, looksLikeValue, SECRET_KEY, SHAPES } from "./patterns";

/** Gives the text that stands for a secret. */
export type Mask = (secret: string) => string;

/** Keys whose values a model's API checks byte for byte. */
export const SIGNATURES = new Set(["signature", "thoughtSignature", "thinkingSignature", "encrypted_content"]);

const TOOL_INPUTS = new Set(["input", "arguments", "args"]);

export function redactText(text: string, mask: Mask): string {
  if (text.length < 8) return text;
  let result = text;
  for (const shape of SHAPES) {
    result = result.replace(shape, (whole, context, secret) =>
      typeof context === "string" ? context + mask(secret) : mask(whole),
    );
  }
  return result.replace(ASSIGNMENT, (whole, context, value) =>
    looksLikeValue(value, context) ? context + mask(value) : whole,
  );
}

/** Redacts every string in a JSON value. */
export function redactValue(value: unknown, mask: Mask): unknown {
  return redactDeep(value, mask, false);
}

/**
 * Redacts a row of an agent's log. Signatures and encoded data stay intact, and a signed block that
 * holds a secret is dropped, since its signature would not fit the redacted text.
 */
export function redactSigned(value: unknown, mask: Mask): unknown {
  return redactDeep(value, mask, true);
}

function redactDeep(value: unknown, mask: Mask, keepsSigned: boolean): unknown {
  if (typeof value === "string") return redactText(value, mask);
  if (Array.isArray(value))
    return value.map((item) => redactDeep(item, mask, keepsSigned)).filter((item) => item !== undefined);
  if (typeof value !== "object" || value === null) return value;
  const type = keepsSigned && "type" in value ? value.type : undefined;
  const isEncoded = type === "base64" || type === "redacted_thinking";
  const isSigned = type !== undefined && Object.keys(value).some((key) => SIGNATURES.has(key));
  const entries = Object.entries(value).map(([key, item]): [string, unknown] => {
    if ((isSigned && SIGNATURES.has(key)) || (isEncoded && key === "data")) return [key, item];
    const isNamedSecret = typeof item === "string" && SECRET_KEY.test(key) && looksLikeValue(item, `${key}"`);
    // A tool's input is the model's own JSON: nothing in it is a signature, whatever its keys are called.
    return [
      redactText(key, mask),
      isNamedSecret ? mask(item) : redactDeep(item, mask, keepsSigned && !TOOL_INPUTS.has(key)),
    ];
  });
  const redacted = Object.fromEntries(entries);
  return isSigned && !Bun.deepEquals(redacted, value) ? undefined : redacted;
}
