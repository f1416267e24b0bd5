import { Cues } from "./cues";
import { ASSIGNMENT, ASSIGNMENT_CUES, looksLikeValue, SECRET_KEY, SECRET_PATTERNS } from "./patterns";

/** Gives the text that stands for a secret. */
export type Mask = (secret: string) => string;

/** Keys whose values a model's API checks byte for byte. */
export const SIGNATURES = new Set(["signature", "thoughtSignature", "thinkingSignature", "encrypted_content"]);

const TOOL_INPUTS = new Set(["input", "arguments", "args"]);

const SHORTEST_SECRET = 8;
const WORTH_REMEMBERING = 256;
const CLEAN_CHARACTERS = 1 << 20;
/** All bits set, as if the text held every group of cues. */
const EVERY_PATTERN = -1;

let cues: Cues | undefined;
/** Recent texts in which nothing was found, by length. A turn holds most text twice: as items, and as log rows. */
const clean = new Map<number, string>();
let cleanCharacters = 0;

function rememberClean(text: string): void {
  cleanCharacters += text.length;
  if (cleanCharacters <= CLEAN_CHARACTERS) clean.set(text.length, text);
  else {
    clean.clear();
    cleanCharacters = 0;
  }
}

export function redactText(text: string, mask: Mask): string {
  const isLong = text.length >= WORTH_REMEMBERING;
  if (text.length < SHORTEST_SECRET || (isLong && clean.get(text.length) === text)) return text;
  cues ??= new Cues([...SECRET_PATTERNS.map((secret) => secret.cues), ASSIGNMENT_CUES]);
  let possible = cues.groupsIn(text);
  const found: Mask = (secret) => {
    // Masking changes the text, so the cues found before no longer rule out any pattern.
    possible = EVERY_PATTERN;
    return mask(secret);
  };
  let result = text;
  for (let group = 0; possible !== 0 && group < SECRET_PATTERNS.length; group++) {
    const pattern = possible & (1 << group) ? SECRET_PATTERNS[group]?.pattern : undefined;
    if (!pattern) continue;
    result = result.replace(pattern, (whole, context, secret) =>
      typeof context === "string" ? context + found(secret) : found(whole),
    );
  }
  if (possible & (1 << SECRET_PATTERNS.length))
    result = result.replace(ASSIGNMENT, (whole, context, value) =>
      looksLikeValue(value, context) ? context + found(value) : whole,
    );
  if (isLong && possible !== EVERY_PATTERN) rememberClean(text);
  return result;
}

/** Redacts every string in a JSON value. What holds no secret is returned as it is, not copied. */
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
  if (typeof value !== "object" || value === null) return value;
  if (!Array.isArray(value)) return redactFields(value as Record<string, unknown>, mask, keepsSigned);
  const items = value.map((item) => redactDeep(item, mask, keepsSigned));
  const isSame = items.every((item, at) => item !== undefined && item === value[at]);
  return isSame ? value : items.filter((item) => item !== undefined);
}

function redactFields(fields: Record<string, unknown>, mask: Mask, keepsSigned: boolean): unknown {
  const keys = Object.keys(fields);
  const type = keepsSigned ? fields.type : undefined;
  const isEncoded = type === "base64" || type === "redacted_thinking";
  const isSigned = type !== undefined && keys.some((key) => SIGNATURES.has(key));
  let changed: [string, unknown][] | undefined;
  for (let at = 0; at < keys.length; at++) {
    const key = keys[at] ?? "";
    const item = fields[key];
    if ((isSigned && SIGNATURES.has(key)) || (isEncoded && key === "data")) continue;
    const name = redactText(key, mask);
    const isNamedSecret = typeof item === "string" && SECRET_KEY.test(key) && looksLikeValue(item, `${key}"`);
    // A tool's input is the model's own JSON: nothing in it is a signature, whatever its keys are called.
    const redacted = isNamedSecret ? mask(item) : redactDeep(item, mask, keepsSigned && !TOOL_INPUTS.has(key));
    if (name === key && redacted === item) continue;
    changed ??= Object.entries(fields);
    changed[at] = [name, redacted];
  }
  if (!changed) return fields;
  return isSigned ? undefined : Object.fromEntries(changed);
}
