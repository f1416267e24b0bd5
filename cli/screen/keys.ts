/** From the bytes that a terminal sends to the keys that they stand for. */

import { emitKeypressEvents, type Interface, type Key as Keypress } from "node:readline";
import { PassThrough } from "node:stream";

export interface Key {
  /** `text` for a typed character, `paste`, or a name such as `up`, `shift-up`, `enter` or `ctrl-f`. */
  name: string;
  text?: string;
}

/** How long a lone Escape may still turn out to be the start of a sequence. */
const ESCAPE_MS = 50;
const MAX_TYPED = 1000;

function keysOf({ name = "", sequence = "", ctrl, meta, shift }: Keypress): Key[] {
  if (name === "escape") return Array.from(sequence, () => ({ name }));
  if (/^\P{Cc}+$/u.test(sequence)) return [{ name: "text", text: sequence }];
  const base = name === "return" ? "enter" : name;
  return [{ name: `${ctrl ? "ctrl-" : ""}${meta ? "alt-" : ""}${shift ? "shift-" : ""}${base}` }];
}

function asOneLine(pasted: string): string {
  return pasted.replace(/[\s\p{Cc}]+/gu, " ").trim();
}

function asLines(pasted: string): string {
  return pasted.replace(/\r\n?/g, "\n").replace(/[^\P{Cc}\n\t]/gu, "");
}

/**
 * Returns what to feed the bytes to. A paste is one key, so nothing in it can act. Only with `hasLines` does it keep its
 * line breaks, and is Ctrl-J another key than Enter.
 */
export function keyDecoder(onKey: (key: Key) => void, { hasLines = false } = {}): (bytes: Buffer) => void {
  const stream = new PassThrough();
  let pasted: string | undefined;
  emitKeypressEvents(stream, { escapeCodeTimeout: ESCAPE_MS } as unknown as Interface);
  stream.on("keypress", (_, press: Keypress) => {
    if (press.name === "paste-start") pasted ??= "";
    else if (pasted === undefined && hasLines && press.sequence === "\n") onKey({ name: "ctrl-j" });
    else if (pasted === undefined) keysOf(press).forEach(onKey);
    else if (press.name !== "paste-end") pasted += press.sequence;
    else {
      const text = Bun.stripANSI(pasted);
      pasted = undefined;
      onKey({ name: "paste", text: hasLines ? asLines(text) : asOneLine(text) });
    }
  });
  return (bytes) => stream.write(bytes);
}

/** A line of input after a key. Undefined if the key is not one that edits. */
export function edited(line: string, { name, text }: Key): string | undefined {
  if (text !== undefined) return (line + text).slice(0, MAX_TYPED).toWellFormed();
  if (name === "ctrl-u") return "";
  if (name === "ctrl-w" || name === "alt-backspace") return line.replace(/\S*\s*$/, "");
  if (name !== "backspace") return undefined;
  return line.slice(0, new Intl.Segmenter().segment(line).containing(line.length - 1)?.index ?? 0);
}
