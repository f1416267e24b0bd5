/**
 * Wrapping for text that may be copied. `Bun.wrapAnsi` would break a command in backticks at any of its spaces. Here
 * such a command is one word, and a word that is wider than the terminal is left whole for the terminal to fold.
 */
import { withOwnStyles } from "./styles";

/** A word, and the spaces before it. */
const WORD = /( *)((?:`[^`]*`|[^ ])+)/g;

/** An indentation, with any label or list marker that follows it. */
const OPENING = /^ *(?:(?:hint|note|warning|error): |[-*•] |\d+\. )?/;

/** A row's cells are two spaces apart. It goes on under the last cell that leaves this many columns. */
const LEAST_CELL_COLUMNS = 24;

/** A longer line is data, such as minified code, and is left to the terminal. */
const MAX_CHARACTERS = 20_000;

/** The column at which the later lines of `line` begin. */
function hangOf(line: string, width: number): number {
  const plain = Bun.stripANSI(line);
  const cells = Array.from(plain.slice(0, width).matchAll(/\S {2,}(?=\S)/g), ({ index, 0: gap }) =>
    Bun.stringWidth(plain.slice(0, index + gap.length)),
  );
  const opening = Math.min(OPENING.exec(plain)?.[0].length ?? 0, width >> 1);
  return cells.findLast((column) => width - column >= LEAST_CELL_COLUMNS) ?? opening;
}

function wrapLine(line: string, width: number, hang: number | undefined): string[] {
  if (line.length > MAX_CHARACTERS || Bun.stringWidth(line) <= width) return [line];
  const margin = hang ?? hangOf(line, width);
  const lines: { indent: number; text: string }[] = [];
  let used = 0;
  for (const [, gap = "", word = ""] of line.trimEnd().matchAll(WORD)) {
    const columns = Bun.stringWidth(word);
    const last = lines.at(-1);
    if (!last) lines.push({ indent: 0, text: gap + word });
    // A style's code may stand alone, and needs no line of its own.
    else if (columns === 0 && used + gap.length > width) last.text += word;
    else if (used + gap.length + columns <= width || used <= margin) last.text += gap + word;
    else {
      // The indentation gives way to a word that fits only without it.
      const indent = columns > width ? margin : Math.min(margin, width - columns);
      lines.push({ indent, text: word });
      used = indent + columns;
      continue;
    }
    used += gap.length + columns;
  }
  const styled = withOwnStyles(lines.map(({ text }) => text));
  return lines.map(({ indent }, at) => " ".repeat(indent) + styled[at]);
}

/**
 * Breaks each line between words, and never inside backticks. Later lines hang under the text of a hint or a list's
 * item, or under a row's last cell, unless `hang` gives their column. Without a width, the text stays as it is.
 */
export function wrapWords(text: string, width: number | undefined, hang?: number): string[] {
  if (width === undefined) return [text];
  return text.split("\n").flatMap((line) => wrapLine(line, width, hang));
}

/** A line of code after a gutter, such as a diff's sign. Its later lines hang a little deeper than it begins. */
export function wrapCode(gutter: string, code: string, width: number | undefined): string[] {
  if (width === undefined) return [gutter + code];
  const spaced = code.replaceAll("\t", "    ").replace("\r", "");
  const depth = /^[-+]? */.exec(Bun.stripANSI(spaced))?.[0].length ?? 0;
  return wrapWords(gutter + spaced, width, Math.min(Bun.stringWidth(gutter) + depth + 2, width >> 1));
}
