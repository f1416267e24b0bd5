export { quotePath as showPath } from "../../git/quote-path";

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

/** Pads every column but the last. Those listed in `right` are aligned to the right. */
export function table(rows: readonly (readonly string[])[], right: readonly number[] = []): string[] {
  const widths = (rows[0] ?? []).map((_, column) =>
    rows.reduce((most, row) => Math.max(most, Bun.stringWidth(row[column] ?? "")), 0),
  );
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
  return tokens < 1000
    ? String(tokens)
    : tokens < 999_950
      ? `${(tokens / 1e3).toFixed(1)}k`
      : `${(tokens / 1e6).toFixed(1)}M`;
}

export function showDuration(milliseconds: number): string {
  const [seconds, minutes] = [Math.round(milliseconds / 1000), Math.round(milliseconds / 60_000)];
  return seconds < 60 ? `${seconds}s` : minutes < 60 ? `${minutes}m` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}
