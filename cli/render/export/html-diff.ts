import { totalsOf } from "../../../core/changes/diff";
import type { ExportedChange } from "../../../core/transfer/export/turn";
import { count } from "../../terminal/text";
import { diffRows } from "./html-rows";
import { badges, type Html, html } from "./html-text";
import { changeFlags } from "./words";

/** A turn's diffs start open while they are this short together, so that its reply and the next turn stay in view. */
const OPEN_LINES = 80;

export interface Extent {
  additions: number;
  deletions: number;
}

export function extentOf(all: readonly Extent[]): Extent {
  return {
    additions: all.reduce((sum, { additions }) => sum + additions, 0),
    deletions: all.reduce((sum, { deletions }) => sum + deletions, 0),
  };
}

export function lineCounts({ additions, deletions }: Extent): Html {
  return html`<span class="counts"><span class="plus">+${additions}</span> <span class="minus">−${deletions}</span></span>`;
}

function titleHtml(change: ExportedChange): Html {
  const { path, binary } = change;
  const cut = path.lastIndexOf("/") + 1;
  return html`<span class="subject">${path.slice(0, cut)}<b>${path.slice(cut)}</b></span>
    ${badges(changeFlags(change))}${!binary && lineCounts(change)}`;
}

/** Infinite for a diff in several pieces, which is a long one. */
function rowCount(diff: Iterable<string>): number {
  const [piece = "", another] = diff;
  return another === undefined ? piece.split("\n").length : Number.POSITIVE_INFINITY;
}

export function* changesHtml(changes: readonly ExportedChange[]): Generator<Html> {
  const totals = totalsOf(changes);
  yield html`<section class="card changes"><h3>${count(totals.files, "file")} changed ${lineCounts(totals)}</h3>`;
  let room = OPEN_LINES;
  for (const change of changes) {
    if (!change.diff) {
      yield html`<div class="row">${titleHtml(change)}</div>`;
      continue;
    }
    const rows = rowCount(change.diff);
    const isOpen = rows <= room;
    if (isOpen) room -= rows;
    yield html`<details class="file"${isOpen && html` open`}>
      <summary class="row">${titleHtml(change)}</summary>
      <div class="diff">`;
    yield* diffRows(change.diff);
    yield html`</div></details>`;
  }
  yield html`</section>`;
}
