/** Puts recorded text into a Markdown document in such a way that it cannot break what follows. */
import MarkdownIt from "markdown-it";

const blocks = MarkdownIt().disable("inline");

function longestRun(text: string): number {
  return (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
}

function fenceAround(longestRun: number): string {
  return "`".repeat(Math.max(3, longestRun + 1));
}

export function fenced(text: string, language = ""): string {
  const fence = fenceAround(longestRun(text));
  return `${fence}${language}\n${text.replace(/\n$/, "")}\n${fence}`;
}

/** As `fenced`, for a text in pieces that has no line end after its last line. The pieces are read twice. */
export function* fencedPieces(pieces: Iterable<string>, language: string): Generator<string> {
  let longest = 0;
  let openRun = 0;
  for (const piece of pieces) {
    let lastRun = 0;
    for (const { 0: ticks, index } of piece.matchAll(/`+/g)) {
      const length = ticks.length + (index === 0 ? openRun : 0);
      longest = Math.max(longest, length);
      if (index + ticks.length === piece.length) lastRun = length;
    }
    openRun = lastRun;
  }
  const fence = fenceAround(longest);
  yield `${fence}${language}\n`;
  yield* pieces;
  yield `\n${fence}`;
}

export function codeSpan(text: string): string {
  const ticks = "`".repeat(longestRun(text) + 1);
  const padding = ticks.length > 1 ? " " : "";
  return ticks + padding + text.replace(/[\r\n]+/g, " ") + padding + ticks;
}

/** One line in which nothing is markup. */
export function literal(text: string): string {
  return text.replace(/[\r\n]+/g, " ").replace(/[\\`*[\]<~]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])/g, "\\$&");
}

export function quoted(text: string): string {
  return text
    .split("\n")
    .map((line) => (line ? `> ${line}` : ">"))
    .join("\n");
}

/**
 * Matches an escape, a code span or an autolink, which are kept as they are. The second group matches the start of a
 * tag or an image, which is escaped.
 */
const INLINE = /\\.|(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)|<https?:[^\s<>]*>|(<(?=[a-z/!?])|!(?=\[))/gi;

function disarm(line: string): string {
  return line.replace(INLINE, (whole, _, start) => (start === "!" ? "!\\" : start ? `\\${start}` : whole));
}

/**
 * A message keeps its Markdown, but its HTML is shown as text, its headings rank below the turn's, and a code block
 * that it left open is closed.
 */
export function contained(message: string): string {
  const text = message.replace(/\r\n?/g, "\n").trimEnd();
  if (!/[<#]|!\[|```|~~~/.test(text)) return text;
  const lines = text.split("\n");
  const safe = lines.map((line) => disarm(line).replace(/^#{1,6}(?= )/, (marks) => `${marks}##`.slice(0, 6)));
  // A fence that is left open takes in the line added here.
  for (const { type, map, markup } of blocks.parse(`${text}\n\nend`, {})) {
    if (!map || (type !== "fence" && type !== "code_block")) continue;
    for (let at = map[0]; at < Math.min(map[1], lines.length); at++) safe[at] = lines[at] ?? "";
    if (map[1] > lines.length + 1) safe.push(markup);
  }
  return safe.join("\n");
}
