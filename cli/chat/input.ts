/** The text being typed, which may have several lines. Keys change it by pure functions. */
import { screenText } from "../render/wrap";
import type { Key } from "../screen/keys";

export interface Input {
  text: string;
  /** An offset into `text`. */
  cursor: number;
}

const graphemes = new Intl.Segmenter();

export function inputOf(text: string): Input {
  return { text, cursor: text.length };
}

function lineStart(text: string, at: number): number {
  return at === 0 ? 0 : text.lastIndexOf("\n", at - 1) + 1;
}

function lineEnd(text: string, at: number): number {
  const end = text.indexOf("\n", at);
  return end < 0 ? text.length : end;
}

function characterStart(text: string, at: number): number {
  return graphemes.segment(text).containing(at)?.index ?? at;
}

function left({ text, cursor }: Input): number {
  return characterStart(text, Math.max(0, cursor - 1));
}

function right({ text, cursor }: Input): number {
  return cursor + (graphemes.segment(text).containing(cursor)?.segment.length ?? 0);
}

function wordLeft({ text, cursor }: Input): number {
  const before = text.slice(0, cursor).trimEnd();
  return Math.max(...[" ", "\n", "\t"].map((space) => before.lastIndexOf(space))) + 1;
}

function wordRight({ text, cursor }: Input): number {
  return cursor + (/^\s*\S*/.exec(text.slice(cursor))?.[0].length ?? 0);
}

/** Undefined from the first or last line, where the key belongs to the history. */
function lineAway({ text, cursor }: Input, step: 1 | -1): number | undefined {
  const start = lineStart(text, cursor);
  const inOther = step < 0 ? start - 1 : lineEnd(text, cursor) + 1;
  if (inOther < 0 || inOther > text.length) return undefined;
  return characterStart(text, Math.min(lineStart(text, inOther) + cursor - start, lineEnd(text, inOther)));
}

type Reach = (input: Input) => number | undefined;

const toLineStart: Reach = ({ text, cursor }) => lineStart(text, cursor);
const toLineEnd: Reach = ({ text, cursor }) => lineEnd(text, cursor);

const MOVES: Record<string, Reach> = {
  left,
  right,
  "ctrl-b": left,
  "ctrl-f": right,
  "ctrl-left": wordLeft,
  "ctrl-right": wordRight,
  "alt-left": wordLeft,
  "alt-right": wordRight,
  "alt-b": wordLeft,
  "alt-f": wordRight,
  home: toLineStart,
  end: toLineEnd,
  "ctrl-a": toLineStart,
  "ctrl-e": toLineEnd,
  up: (input) => lineAway(input, -1),
  down: (input) => lineAway(input, 1),
};

const DELETIONS: Record<string, Reach> = {
  backspace: left,
  delete: right,
  "ctrl-d": right,
  "ctrl-w": wordLeft,
  "alt-backspace": wordLeft,
  "alt-d": wordRight,
  "ctrl-k": toLineEnd,
};

function replaced({ text, cursor }: Input, other: number, inserted: string): Input {
  const [from, to] = [Math.min(cursor, other), Math.max(cursor, other)];
  return { text: text.slice(0, from) + inserted + text.slice(to), cursor: from + inserted.length };
}

/** Undefined if the key does not edit. */
export function afterKey(input: Input, { name, text }: Key): Input | undefined {
  const { cursor } = input;
  if (text !== undefined) return replaced(input, cursor, text);
  if (name === "alt-enter" || name === "ctrl-j") return replaced(input, cursor, "\n");
  if (name === "enter" && input.text[cursor - 1] === "\\") return replaced(input, cursor - 1, "\n");
  const deletedTo = DELETIONS[name]?.(input);
  if (deletedTo !== undefined) return replaced(input, deletedTo, "");
  const movedTo = MOVES[name]?.(input);
  return movedTo === undefined ? undefined : { ...input, cursor: movedTo };
}

export interface InputRows {
  rows: string[];
  cursor: { row: number; column: number };
  /** Some rows did not fit. */
  isCut: boolean;
}

/** The rows around the cursor. Only the text that can be among them is measured, however much was pasted. */
export function inputRows({ text, cursor }: Input, width: number, height: number): InputRows {
  const reach = width * height * 2;
  const from =
    cursor <= reach ? 0 : characterStart(text, Math.max(lineStart(text, cursor - reach), cursor - 2 * reach));
  const near = text.slice(from, cursor + reach);
  const rows = [""];
  let column = 0;
  let place = { row: 0, column: 0 };
  // The space at the end stands for the cursor there, which needs a column too.
  for (const { segment, index } of [...graphemes.segment(near), { segment: " ", index: near.length }]) {
    const shown = segment === "\n" ? "" : screenText(segment);
    const columns = Bun.stringWidth(shown);
    if (column + columns > width) {
      rows.push("");
      column = 0;
    }
    if (from + index <= cursor) place = { row: rows.length - 1, column };
    rows[rows.length - 1] += shown;
    column += columns;
    if (segment !== "\n") continue;
    rows.push("");
    column = 0;
  }
  const top = Math.max(0, Math.min(place.row - (height >> 1), rows.length - height));
  return {
    rows: rows.slice(top, top + height).map((row) => row.trimEnd()),
    cursor: { ...place, row: place.row - top },
    isCut: rows.length > height,
  };
}
