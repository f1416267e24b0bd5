/** A diff's lines in pieces, by syntax and by changed words. The terminal and the HTML page each colour them. */
import { isGenerated } from "../generated";
import type { Token } from "./syntax";
import type { Stretch } from "./words";

export interface Piece extends Token {
  isChanged: boolean;
}

export interface HighlightedLine {
  /** As in the diff, with its sign. */
  line: string;
  /** All between the sign and any carriage return at the end. Absent for a line that is not highlighted. */
  pieces?: Piece[];
}

/** A grammar may take quadratic time, so it is given only short lines, and only so much text at once. */
const MAX_LINE_CHARACTERS = 500;
const BLOCK_CHARACTERS = 16_000;
const FILE_CHARACTERS = 100_000;
const OUTPUT_CHARACTERS = 500_000;

/** How much more of one output may be highlighted. The rest has only the colours of its signs. */
export class HighlightBudget {
  characters = OUTPUT_CHARACTERS;
}

type Highlighter = typeof import("./syntax") & typeof import("./words");
let highlighter: Highlighter | undefined;

/** Nothing is highlighted until this has been called. */
export async function loadHighlighter(): Promise<void> {
  highlighter ??= { ...(await import("./syntax")), ...(await import("./words")) };
}

/** Cuts tokens where a changed stretch begins or ends. */
function piecesOf(tokens: readonly Token[], stretches: readonly Stretch[] = []): Piece[] {
  const edges = stretches.flat();
  const pieces: Piece[] = [];
  let offset = 0;
  for (const { text, syntax } of tokens) {
    const end = offset + text.length;
    let start = offset;
    for (const stop of [...edges.filter((edge) => edge > offset && edge < end), end]) {
      const isChanged = stretches.some(([from, to]) => from <= start && start < to);
      pieces.push({ text: text.slice(start - offset, stop - offset), syntax, isChanged });
      start = stop;
    }
    offset = end;
  }
  return pieces;
}

function highlightBlock(
  { tokensOf, changedWords }: Highlighter,
  path: string,
  lines: readonly string[],
): HighlightedLine[] {
  const signs = lines.map((line) => line.charAt(0) || "?").join("");
  const isCode = lines.map((line) => /^[-+ ]/.test(line) && line.length <= MAX_LINE_CHARACTERS);
  const texts = lines.map((line, at) => (isCode[at] ? line.slice(1).replace(/\r$/, "") : ""));
  const tokens = new Map<number, Token[] | undefined>();
  // The old and the new text are each read as the code that they are. An unchanged line keeps the new reading.
  for (const sign of signs.includes("-") ? "-+" : "+") {
    const side = [...lines.keys()].filter((at) => signs[at] === sign || signs[at] === " ");
    const read = tokensOf(
      path,
      side.map((at) => texts[at] ?? ""),
    );
    for (const [position, at] of side.entries()) tokens.set(at, read?.[position]);
  }
  const stretches = changedWords(signs, texts);
  return lines.map((line, at) => {
    if (!isCode[at]) return { line };
    const text = texts[at] ?? "";
    const read = tokens.get(at);
    // A grammar that gives up midway must not cost the line any of its text.
    const isWhole = read?.map((token) => token.text).join("") === text;
    return { line, pieces: piecesOf(isWhole ? read : [{ text }], stretches.get(at)) };
  });
}

/** `lines` are one file's unified diff, from its first `@@` on. They are read a hunk at a time, or less. */
export function* highlightDiff(
  path: string,
  lines: Iterable<string>,
  budget: HighlightBudget,
): Generator<HighlightedLine> {
  const loaded = isGenerated(path) ? undefined : highlighter;
  let room = FILE_CHARACTERS;
  let block: string[] = [];
  let size = 0;
  for (const line of lines) {
    const isSpent = room <= 0 || budget.characters <= 0;
    if (loaded && size > 0 && (isSpent || size >= BLOCK_CHARACTERS || line.startsWith("@"))) {
      yield* highlightBlock(loaded, path, block);
      block = [];
      size = 0;
    }
    if (!loaded || isSpent) {
      yield { line };
      continue;
    }
    block.push(line);
    size += line.length + 1;
    room -= line.length + 1;
    budget.characters -= Math.min(line.length + 1, MAX_LINE_CHARACTERS);
  }
  if (loaded && size > 0) yield* highlightBlock(loaded, path, block);
}
