import type { Environment } from "../../git/base/environment";
import type { Ui } from "./ui";

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? "" : "s"}`;
}

/** Local time, to the minute. */
export function showTime(at: number): string {
  const date = new Date(at);
  return new Date(at - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16).replace("T", " ");
}

export function showBytes(bytes: number): string {
  const power = Math.min(3, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return `${(bytes / 1024 ** power).toFixed(power === 0 ? 0 : 1)} ${["B", "KiB", "MiB", "GiB"][power]}`;
}

export function indent(text: string, by = "  "): string[] {
  return text
    .trimEnd()
    .split("\n")
    .map((line) => (by + line).trimEnd());
}

/** How wide a line may be. Undefined for a pipe, unless $COLUMNS says. */
export function columnsOf({ width }: Ui, { COLUMNS = "" }: Environment): number | undefined {
  return width ?? (/^[1-9]\d*$/.test(COLUMNS) ? Number(COLUMNS) : undefined);
}

/** At most `width` columns, never cut inside a character or a colour code. */
export function cut(text: string, width: number): string {
  if (Bun.stringWidth(text) <= width) return text;
  // A slice that ends inside a wide character, such as 漢, includes all of it, and is then a column too wide.
  for (let end = width - 1; end > 0; end--) {
    const start = Bun.sliceAnsi(text, 0, end);
    if (Bun.stringWidth(start) < width) return `${start}…`;
  }
  return "";
}

/** Like `cut`, but it ends with a whole word, unless that would waste half of the room. */
export function cutWords(text: string, width: number | undefined): string {
  if (width === undefined || Bun.stringWidth(text) <= width) return text;
  const start = Bun.stripANSI(cut(text, width + 1));
  const whole = Bun.stringWidth(start.slice(0, Math.max(0, start.lastIndexOf(" "))).trimEnd());
  return whole * 2 >= width ? `${Bun.sliceAnsi(text, 0, whole)}…` : cut(text, width);
}

/** Sets phrases side by side, on as few lines as hold them. */
export function flow(phrases: readonly string[], width: number): string[] {
  const lines: string[] = [];
  for (const phrase of phrases) {
    const joined = `${lines.at(-1)}  ${phrase}`;
    if (lines.length > 0 && Bun.stringWidth(joined) <= width) lines[lines.length - 1] = joined;
    else lines.push(cut(phrase, width));
  }
  return lines;
}

function columnWidths(rows: readonly (readonly string[])[]): number[] {
  return (rows[0] ?? []).map((_, column) =>
    rows.reduce((most, row) => Math.max(most, Bun.stringWidth(row[column] ?? "")), 0),
  );
}

/** How many columns a `table` of these rows leaves for one more cell. Infinite without a width. */
export function roomAfter(rows: readonly (readonly string[])[], width = Number.POSITIVE_INFINITY): number {
  return columnWidths(rows).reduce((room, taken) => room - taken - 2, width);
}

/** Pads every column but the last. The columns whose numbers are in `right` are aligned to the right. */
export function table(rows: readonly (readonly string[])[], right: readonly number[] = []): string[] {
  const widths = columnWidths(rows);
  return rows.map((row) =>
    row
      .map((cell, column) => {
        const padding = " ".repeat((widths[column] ?? 0) - Bun.stringWidth(cell));
        return right.includes(column) ? padding + cell : cell + padding;
      })
      .join("  ")
      .trimEnd(),
  );
}

export function showTokens(tokens: number): string {
  if (tokens < 1000) return String(tokens);
  // Anything more would be rounded to "1000.0k".
  if (tokens < 999_950) return `${(tokens / 1e3).toFixed(1)}k`;
  if (tokens < 999_950_000) return `${(tokens / 1e6).toFixed(1)}M`;
  return `${(tokens / 1e9).toFixed(1)}B`;
}

export function showDuration(milliseconds: number): string {
  const seconds = Math.round(milliseconds / 1000);
  if (seconds < 60) return `${seconds}s`;
  const minutes = Math.round(milliseconds / 60_000);
  if (minutes < 60) return `${minutes}m`;
  return `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}
