/** Pairs the lines of two versions although a formatter, or an edit, has changed them. */
import { matchLines, UNMATCHED } from "./line-matches";

/** A string, a word, or one sign. Brackets, commas and semicolons are no tokens, since formatters add and move them. */
const TOKEN = /"(?:[^"\\]|\\.){0,500}"|(?<![\w])'(?:[^'\\]|\\.){0,500}'|[\w$\x80-\xff]+|[^\s()[\]{},;\\]/g;
const WORD = /[\w$\x80-\xff]+|[^\s"'`()[\]{},;]/g;
const COMMENT = /^\s*(?:\/\/+|#+|\/?\*+|--)(?:\s|$)/;
/** Past this many bytes of changed lines, only white space within a line is overlooked. */
const MAX_REWRAPPED_BYTES = 1 << 20;
/** A rewritten line is looked for among this many lines that were removed in its place. */
const MAX_COMPARED = 200;
const MIN_LIKENESS = 0.4;

/** A comment's words are marked, so that commenting a line out is a change, and rewrapping a comment is none. */
function tokensOf(line = ""): string[] {
  const comment = COMMENT.exec(line)?.[0];
  if (comment) return (line.slice(comment.length).match(WORD) ?? []).map((word) => `#${word}`);
  return (line.match(TOKEN) ?? []).map(withDoubleQuotes);
}

function withDoubleQuotes(token: string): string {
  return token.length > 1 && /^["']/.test(token) ? `"${token.slice(1, -1).replace(/\\(?=["'])/g, "")}"` : token;
}

/**
 * For a line that was not rewrapped: whether its brackets and commas are where they were. A formatter may still put
 * brackets around an arrow function's argument, add a last comma, or move the last brackets to the next line.
 */
function haveSameShape(a = "", b = ""): boolean {
  const [shorter = "", longer = ""] = [a, b]
    .map((line) => line.replace(/\((\w+)\)(?=\s*=>)/g, "$1").replace(TOKEN, "_"))
    .map((shape) => shape.replace(/[\s;\\]/g, "").replace(/,(?=[)\]}]|$)/g, ""))
    .sort();
  return longer.startsWith(shorter) && /^(?:[)\]}]*|[([{]*)$/.test(longer.slice(shorter.length));
}

/** The positions that are still without a partner, on each side. */
function unpaired(matches: Int32Array, older: readonly string[]): { newLines: number[]; oldLines: number[] } {
  const taken = new Set(matches);
  return {
    newLines: [...matches.keys().filter((at) => matches[at] === UNMATCHED)],
    oldLines: [...older.keys().filter((at) => !taken.has(at))],
  };
}

function pairRespaced(matches: Int32Array, newer: readonly string[], older: readonly string[]): void {
  const { newLines, oldLines } = unpaired(matches, older);
  const bare = (lines: readonly string[], places: number[]) =>
    places.map((at) => lines[at]?.replace(/[ \t]+/g, "") ?? "");
  const loose = matchLines(bare(newer, newLines), bare(older, oldLines));
  for (const [position, at] of newLines.entries()) matches[at] = oldLines[loose[position] ?? UNMATCHED] ?? UNMATCHED;
}

interface Token {
  text: string;
  line: number;
  /** Its place among all the tokens of its side. */
  at: number;
}

function tokensIn(lines: readonly string[], places: readonly number[]): Token[] {
  let at = 0;
  return places.flatMap((line) => tokensOf(lines[line]).map((text) => ({ text, line, at: at++ })));
}

/** A new line is paired if its tokens stand in a row in old lines that have lost none. It gets the first of those. */
function pairRewrapped(matches: Int32Array, newer: readonly string[], older: readonly string[]): void {
  const { newLines, oldLines } = unpaired(matches, older);
  const bytesIn = (lines: readonly string[], places: number[]) =>
    places.reduce((sum, at) => sum + (lines[at]?.length ?? 0), 0);
  if (newLines.length === 0 || bytesIn(newer, newLines) + bytesIn(older, oldLines) > MAX_REWRAPPED_BYTES) return;
  const [newTokens, oldTokens] = [tokensIn(newer, newLines), tokensIn(older, oldLines)];
  const partners = matchLines(
    newTokens.map(({ text }) => text),
    oldTokens.map(({ text }) => text),
  );
  const kept = new Set(partners);
  const changedLines = new Set(oldTokens.filter(({ at }) => !kept.has(at)).map(({ line }) => line));
  const oldByLine = Map.groupBy(oldTokens, ({ line }) => line);
  for (const [line, tokens] of Map.groupBy(newTokens, ({ line }) => line)) {
    const sources = tokens.map(({ at }) => oldTokens[partners[at] ?? UNMATCHED]);
    const [first] = sources;
    const isInARow = sources.every((it, at) => it && first && it.at === first.at + at && !changedLines.has(it.line));
    if (!first || !isInARow) continue;
    const isOneForOne = oldByLine.get(first.line)?.length === tokens.length && sources.at(-1)?.line === first.line;
    if (!isOneForOne || haveSameShape(newer[line], older[first.line])) matches[line] = first.line;
  }
  // A line of brackets goes with the rewrapped line above it. If no token has changed at all, so does any other.
  const isOnlyLayout = changedLines.size === 0 && !partners.includes(UNMATCHED);
  const rewrapped = new Set(newLines);
  for (const line of newLines) {
    const goesWithAbove = tokensOf(newer[line]).length === 0 && (isOnlyLayout || rewrapped.has(line - 1));
    if (goesWithAbove) matches[line] = matches[line - 1] ?? UNMATCHED;
  }
}

/** As `matchLines`, without regard to white space, line breaks and quotes. Several new lines may get one old line. */
export function matchReformatted(newer: readonly string[], older: readonly string[]): Int32Array {
  const matches = matchLines(newer, older);
  if (!matches.includes(UNMATCHED)) return matches;
  pairRespaced(matches, newer, older);
  pairRewrapped(matches, newer, older);
  return matches;
}

/** In these, indentation is part of the meaning. */
const INDENTED = /\.(?:pyi?|ya?ml)$/;

/** How many levels deep each line is, whatever the width of a level. */
function depthsOf(lines: readonly string[]): number[] {
  const open: number[] = [];
  return lines.map((line) => {
    const indent = line.search(/\S/);
    if (indent < 0) return 0;
    while ((open.at(-1) ?? -1) >= indent) open.pop();
    return open.push(indent);
  });
}

/** As `matchReformatted`, except where white space means something: in a string, and as the depth of Python or YAML. */
export function matchSameMeaning(newer: readonly string[], older: readonly string[], path: string): Int32Array {
  const bare = (line = "") => line.replace(/[ \t]+/g, "");
  const [newDepths, oldDepths] = INDENTED.test(path) ? [depthsOf(newer), depthsOf(older)] : [];
  return matchReformatted(newer, older).map((match, at) => {
    const [now, before] = [newer[at], older[match]];
    if (match === UNMATCHED || now === before || bare(now) !== bare(before)) return match;
    return newDepths?.[at] === oldDepths?.[match] && `${tokensOf(now)}` === `${tokensOf(before)}` ? match : UNMATCHED;
  });
}

function likeness(a: ReadonlySet<string>, b: ReadonlySet<string>): number {
  return (2 * a.intersection(b).size) / Math.max(1, a.size + b.size);
}

/** As `matchReformatted`, and a changed line gets the line that it replaced: the one most alike, or the only one. */
export function matchRewritten(newer: readonly string[], older: readonly string[]): Int32Array {
  const matches = matchReformatted(newer, older);
  for (let start = matches.indexOf(UNMATCHED); start >= 0; ) {
    let end = start;
    while (matches[end] === UNMATCHED) end++;
    const first = (matches[start - 1] ?? -1) + 1;
    const replaced = older.slice(first, Math.min(matches[end] ?? older.length, first + MAX_COMPARED));
    const words = replaced.map((line) => new Set(line.match(WORD)));
    for (let at = start; at < end; at++) {
      const own = new Set(newer[at]?.match(WORD));
      const scores = words.map((theirs) => likeness(own, theirs));
      const best = Math.max(...scores);
      const inPlace = replaced.length === end - start ? at - start : undefined;
      if (inPlace !== undefined && (best < MIN_LIKENESS || scores[inPlace] === best)) matches[at] = first + inPlace;
      else if (best >= MIN_LIKENESS) matches[at] = first + scores.indexOf(best);
    }
    start = matches.indexOf(UNMATCHED, end);
  }
  return matches;
}
