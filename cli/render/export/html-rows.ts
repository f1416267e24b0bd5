/** The rows of one file's diff. Numbers and signs are drawn by the style sheet, so that copying gives only the code. */
import { linesIn } from "../../../git/diff/hunks";
import { Html, html } from "./html-text";

/** Rows are made from about this much of a diff at a time. A longer change has no words highlighted. */
const BATCH_CHARACTERS = 1 << 17;
const STRETCH = /.{1,30000}/gsu;

/** Where as many lines are added as were removed just before, each is paired with its counterpart. */
function counterparts(lines: readonly string[]): Map<number, string> {
  const pairs = new Map<number, string>();
  const signs = lines.map((line) => line.charAt(0) || " ").join("");
  for (const { index, 1: removed = "", 2: added = "" } of signs.matchAll(/(-+)(\+*)/g)) {
    if (removed.length !== added.length) continue;
    for (let at = index; at < index + added.length; at++)
      pairs.set(at, lines[at + added.length] ?? "").set(at + added.length, lines[at] ?? "");
  }
  return pairs;
}

/**
 * Highlights the words of `text` that lie between the start and the end that it shares with `other`. If the lines have
 * little in common, nothing is highlighted.
 */
function marked(text: string, other: string): Html {
  const [ours = [], theirs = []] = [text, other].map((line) => line.match(/\w+|./gsu) ?? []);
  const shorter = Math.min(ours.length, theirs.length);
  let start = 0;
  let end = 0;
  while (start < shorter && ours[start] === theirs[start]) start++;
  while (start + end < shorter && ours.at(-1 - end) === theirs.at(-1 - end)) end++;
  const part = (from: number, to?: number) => ours.slice(from, to).join("");
  const before = part(0, start);
  const middle = part(start, ours.length - end);
  const after = part(ours.length - end);
  const isAlike = (before + after).trim().length * 4 >= Math.max(text.length, other.length);
  return isAlike && middle ? html`${before}<mark>${middle}</mark>${after}` : html`${text}`;
}

interface Batch {
  lines: string[];
  /** False if it begins or ends within a change, whose lines then cannot be paired. */
  isWhole: boolean;
}

/** A batch ends at an unchanged line, unless it has grown to twice its size without one. */
function* batchesOf(diff: Iterable<string>): Generator<Batch> {
  let batch: Batch = { lines: [], isWhole: true };
  let characters = 0;
  for (const line of linesIn(diff)) {
    batch.lines.push(line.replace(/\r$/, ""));
    characters += line.length + 1;
    const isWithinChange = !line.startsWith(" ");
    if (characters < BATCH_CHARACTERS * (isWithinChange ? 2 : 1)) continue;
    yield { lines: batch.lines, isWhole: batch.isWhole && !isWithinChange };
    batch = { lines: [], isWhole: !isWithinChange };
    characters = 0;
  }
  yield batch;
}

/** Gives each row's tags in turn, counting its lines. */
class Frames {
  private older = 0;
  private newer = 0;

  around(line: string): [open: string, close: string] {
    if (line[0] === "+") return [`<div data-new="${this.newer++}"><ins>`, "</ins></div>"];
    if (line[0] === "-") return [`<div data-old="${this.older++}"><del>`, "</del></div>"];
    if (line[0] === " ") return [`<div data-old="${this.older++}" data-new="${this.newer++}"><span>`, "</span></div>"];
    const hunk = /^@@ -(\d+),\d+ \+(\d+),/.exec(line);
    if (hunk) {
      this.older = Number(hunk[1]);
      this.newer = Number(hunk[2]);
    }
    return ['<div class="hunk">', "</div>"];
  }
}

export function* diffRows(diff: Iterable<string>): Generator<Html> {
  const frames = new Frames();
  for (const { lines, isWhole } of batchesOf(diff)) {
    const pairs = isWhole ? counterparts(lines) : undefined;
    let markup = "";
    for (const [at, line] of lines.entries()) {
      const [open, close] = frames.around(line);
      const text = line.replace(/^(?:[-+ ]|\\ )/, "");
      const other = pairs?.get(at)?.slice(1);
      markup += open;
      if (other !== undefined) markup += marked(text, other).markup;
      else if (text.length < BATCH_CHARACTERS) markup += Bun.escapeHTML(text);
      else {
        // One line may be a whole large file, and escaping makes it longer still.
        yield new Html(markup);
        for (const [stretch] of text.matchAll(STRETCH)) yield html`${stretch}`;
        markup = "";
      }
      markup += close;
    }
    yield new Html(markup);
  }
}
