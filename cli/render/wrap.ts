import { inert } from "../terminal/ui";

// biome-ignore lint/suspicious/noControlCharactersInRegex: it finds our own style codes
const STYLE = /\x1b\[(\d+)m/g;

/** The code that ends a style, given the one that begins it. */
function closerOf(code: number): number {
  // 22 ends bold (1) and dim (2), 23 to 29 end the styles 3 to 9, and 39 ends a colour.
  if (code <= 2) return 22;
  return code < 10 ? code + 20 : 39;
}

/** Recorded text, fit for a screen on which every column counts. */
export function screenText(text: string): string {
  return inert(text).replaceAll("\t", "    ");
}

/** Lines of at most `width` columns. Each opens and closes its own styles, so that it can be drawn alone. */
export function wrap(text: string, width: number, isCode = false): string[] {
  const lines = Bun.wrapAnsi(text, Math.max(2, width), { hard: true, wordWrap: !isCode, trim: !isCode }).split("\n");
  const codes = (list: number[]) => list.map((code) => `\x1b[${code}m`).join("");
  let open: number[] = [];
  return lines.map((line) => {
    const before = codes(open);
    for (const code of Array.from(line.matchAll(STYLE), ([, digits]) => Number(digits))) {
      open = open.filter((opened) => opened !== code && closerOf(opened) !== code);
      if (code < 10 || (code >= 30 && code !== 39)) open.push(code);
    }
    return before + line + codes(open.map(closerOf));
  });
}

/** Breaks between words, and keeps each line's indentation on all that it becomes. */
export function wrapIndented(text: string, width: number): string[] {
  return text.split("\n").flatMap((line) => {
    const margin = " ".repeat(Math.min(width >> 1, line.length - line.trimStart().length));
    return wrap(line, width - margin.length).map((part) => margin + part);
  });
}
