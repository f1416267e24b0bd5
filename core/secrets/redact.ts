import { isSecretValue } from "./assignments";
import { Cues } from "./cues";
import type { Mask } from "./mask";
import { NAME_CUES, secretName } from "./names";
import { SECRET_PATTERNS } from "./patterns";
import { withoutTerminalCodes } from "./terminal-codes";

/** Keys whose values a model's API checks byte for byte. */
export const SIGNATURES = new Set(["signature", "thoughtSignature", "thinkingSignature", "encrypted_content"]);

const TOOL_INPUTS = new Set(["input", "arguments", "args"]);

const SHORTEST_SECRET = 6;
const NAME_CUE = new RegExp(NAME_CUES.join("|"), "i");
const WORTH_REMEMBERING = 256;
const CLEAN_CHARACTERS = 1 << 20;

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

function redactByPatterns(text: string, mask: Mask): string {
  const isLong = text.length >= WORTH_REMEMBERING;
  if (isLong && clean.get(text.length) === text) return text;
  cues ??= new Cues(SECRET_PATTERNS.map((pattern) => pattern.cues));
  const possible = cues.groupsIn(text);
  let result = text;
  for (let group = 0; possible >> group !== 0; group++)
    if (possible & (1 << group)) result = SECRET_PATTERNS[group]?.redact(result, mask) ?? result;
  if (isLong && result === text) rememberClean(text);
  return result;
}

function redactAsWritten(text: string, mask: Mask): string {
  let result = text;
  for (const find of mask.finders ?? []) result = find(result, mask);
  return redactByPatterns(result, mask);
}

export function redactText(text: string, mask: Mask): string {
  if (text.length < SHORTEST_SECRET) return text;
  const result = redactAsWritten(text, mask);
  if (!result.includes("\x1b[")) return result;
  // Colour codes can split a secret, or part it from its name, as `grep --color` does. Such a text loses its colours.
  const plain = withoutTerminalCodes(result);
  const redacted = redactAsWritten(plain, mask);
  return redacted === plain ? result : redacted;
}

function isSecretField(key: string, value: unknown): value is string {
  const name = typeof value === "string" && NAME_CUE.test(key) ? secretName(key) : undefined;
  return name !== undefined && isSecretValue(value as string, name, "quoted");
}

/** Redacts every string in a JSON value. What holds no secret is returned as it is, not copied. */
export function redactValue(value: unknown, mask: Mask): unknown {
  return redactDeep(value, mask, false);
}

/**
 * Redacts a row of an agent's log. Signatures and encoded data stay intact. A signature would not fit a redacted text,
 * so a signed block that holds a secret loses it, and if the block is reasoning, it is dropped.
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

function needsSignature({ type, thought, encrypted_content }: Record<string, unknown>): boolean {
  return type === "thinking" || type === "reasoning" || Boolean(thought) || encrypted_content !== undefined;
}

function redactFields(fields: Record<string, unknown>, mask: Mask, keepsSigned: boolean): unknown {
  const keys = Object.keys(fields);
  const type = keepsSigned ? fields.type : undefined;
  const isEncoded = type === "base64" || type === "redacted_thinking";
  // Gemini's blocks have no type.
  const isBlock = type !== undefined || (keepsSigned && "thoughtSignature" in fields);
  const isSigned = isBlock && keys.some((key) => SIGNATURES.has(key));
  let changed: [string, unknown][] | undefined;
  for (let at = 0; at < keys.length; at++) {
    const key = keys[at] ?? "";
    const item = fields[key];
    if ((isSigned && SIGNATURES.has(key)) || (isEncoded && key === "data")) continue;
    const name = redactText(key, mask);
    // A tool's input is the model's own JSON: nothing in it is a signature, whatever its keys are called.
    const redacted = isSecretField(key, item)
      ? mask(item)
      : redactDeep(item, mask, keepsSigned && !TOOL_INPUTS.has(key));
    if (name === key && redacted === item) continue;
    changed ??= Object.entries(fields);
    changed[at] = [name, redacted];
  }
  if (!changed) return fields;
  if (!isSigned) return Object.fromEntries(changed);
  return needsSignature(fields) ? undefined : Object.fromEntries(changed.filter(([key]) => !SIGNATURES.has(key)));
}
