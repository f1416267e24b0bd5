import { withOwnStyles } from "../terminal/styles";
import { inert } from "../terminal/ui";

/** Recorded text, fit for a screen on which every column counts. */
export function screenText(text: string): string {
  return inert(text).replaceAll("\t", "    ");
}

/** Lines of at most `width` columns. Each opens and closes its own styles, so that it can be drawn alone. */
export function wrap(text: string, width: number, isCode = false): string[] {
  const lines = Bun.wrapAnsi(text, Math.max(2, width), { hard: true, wordWrap: !isCode, trim: !isCode }).split("\n");
  return withOwnStyles(lines);
}

/** Breaks between words, and keeps each line's indentation on all that it becomes. */
export function wrapIndented(text: string, width: number): string[] {
  return text.split("\n").flatMap((line) => {
    const margin = " ".repeat(Math.min(width >> 1, line.length - line.trimStart().length));
    return wrap(line, width - margin.length).map((part) => margin + part);
  });
}
