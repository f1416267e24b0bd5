/** Finds given values in a text, in one pass however many they are. */
import type { Finder } from "./mask";

/** No value is shorter. */
const START = 6;
const SLOTS = 1 << 16;

/** As it is, in a JSON string, in an address, and as `base64` prints it. */
function formsOf(value: string): Set<string> {
  const base64 = (text: string) => Buffer.from(text).toBase64({ omitPadding: true });
  const wellFormed = value.toWellFormed();
  return new Set([
    value,
    JSON.stringify(value).slice(1, -1),
    encodeURIComponent(wellFormed),
    base64(value),
    base64(`${value}\n`),
  ]);
}

/** A hash of the last `START` characters: each step shifts the oldest one's bits out. */
function rolled(hash: number, character: number): number {
  return ((hash << 3) ^ character) & (SLOTS - 1);
}

/** What a terminal shows. Colours may split a value, as `grep` does, and so do the zero bytes of UTF-16. */
export function visibleText(text: string): string {
  return Bun.stripANSI(text).replace(/[\0\ufffd]/g, "");
}

export function knownValues(values: Iterable<string>): Finder {
  const starts = new Uint8Array(SLOTS);
  const byStart = new Map<string, [form: string, value: string][]>();
  for (const value of new Set(values)) {
    for (const form of value.length >= START ? formsOf(value) : []) {
      const start = form.slice(0, START);
      starts[start.split("").reduce((hash, it) => rolled(hash, it.charCodeAt(0)), 0)] = 1;
      byStart.getOrInsert(start, []).push([form, value]);
    }
  }
  for (const forms of byStart.values()) forms.sort(([a], [b]) => b.length - a.length);
  const find: Finder = (text, mask) => {
    let result = "";
    let done = 0;
    for (let at = 0, hash = 0; byStart.size > 0 && at < text.length; at++) {
      hash = rolled(hash, text.charCodeAt(at));
      const start = at + 1 - START;
      if (starts[hash] === 0 || start < done) continue;
      const found = byStart.get(text.slice(start, at + 1))?.find(([form]) => text.startsWith(form, start));
      if (!found) continue;
      result += text.slice(done, start) + mask(found[1]);
      done = start + found[0].length;
    }
    return done === 0 ? text : result + text.slice(done);
  };
  return (text, mask) => {
    const result = find(text, mask);
    if (byStart.size === 0 || !(result.includes("\x1b") || result.includes("\0"))) return result;
    const visible = visibleText(result);
    const redacted = find(visible, mask);
    return redacted === visible ? result : redacted;
  };
}
