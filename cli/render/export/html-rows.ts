/** The rows of one file's diff. Numbers and signs are drawn by the style sheet, so that copying gives only the code. */

import { linesIn } from "../../../git/diff/hunks";
import { type HighlightBudget, highlightDiff, type Piece } from "../highlight/diff";
import { Html, html } from "./html-text";

/** Rows are given out in batches of about this size. */
const BATCH_CHARACTERS = 1 << 17;
const STRETCH = /.{1,30000}/gsu;

function piecesHtml(pieces: readonly Piece[]): string {
  const markup = pieces.map(({ text, syntax, isChanged }, at) => {
    const opens = isChanged && !pieces[at - 1]?.isChanged ? "<mark>" : "";
    const closes = isChanged && !pieces[at + 1]?.isChanged ? "</mark>" : "";
    const escaped = Bun.escapeHTML(text);
    return opens + (syntax ? `<span class="${syntax}">${escaped}</span>` : escaped) + closes;
  });
  return markup.join("");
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

export function* diffRows(path: string, diff: Iterable<string>, budget: HighlightBudget): Generator<Html> {
  const frames = new Frames();
  let markup = "";
  for (const { line, pieces } of highlightDiff(path, linesIn(diff), budget)) {
    const [open, close] = frames.around(line);
    const text = line.replace(/^(?:[-+ ]|\\ )/, "").replace(/\r$/, "");
    markup += open;
    if (pieces) markup += piecesHtml(pieces);
    else if (text.length < BATCH_CHARACTERS) markup += Bun.escapeHTML(text);
    else {
      // One line may be a whole large file, and escaping makes it longer still.
      yield new Html(markup);
      for (const [stretch] of text.matchAll(STRETCH)) yield html`${stretch}`;
      markup = "";
    }
    markup += close;
    if (markup.length < BATCH_CHARACTERS) continue;
    yield new Html(markup);
    markup = "";
  }
  yield new Html(markup);
}
