import { totalsOf } from "../../../core/changes/diff";
import type { ExportedChange } from "../../../core/transfer/export/turn";
import { count } from "../../terminal/text";
import { isGenerated } from "../generated";
import type { HighlightBudget } from "../highlight/diff";
import { diffRows } from "./html-rows";
import { badges, type Html, html } from "./html-text";
import { changeFlags } from "./words";

/** A turn's diffs start open while they are this short together, so that its reply and the next turn stay in view. */
const OPEN_LINES = 80;
/** Well under the size of a diff's first piece, so a diff that starts open has no other piece. */
const OPEN_CHARACTERS = 16_000;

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

function titleHtml(change: ExportedChange, isMadeByTool: boolean): Html {
  const { path, binary } = change;
  const cut = path.lastIndexOf("/") + 1;
  return html`<span class="subject">${path.slice(0, cut)}<b>${path.slice(cut)}</b></span>
    ${badges([...changeFlags(change), ...(isMadeByTool ? ["generated"] : [])])}${!binary && lineCounts(change)}`;
}

export function* changesHtml(changes: readonly ExportedChange[], budget: HighlightBudget): Generator<Html> {
  const totals = totalsOf(changes);
  yield html`<section class="card changes"><h3>${count(totals.files, "file")} changed ${lineCounts(totals)}</h3>`;
  let room = OPEN_LINES;
  for (const change of changes) {
    const [start = ""] = change.diff ?? [];
    const isMadeByTool = isGenerated(change.path, start);
    if (!change.diff) {
      yield html`<div class="row">${titleHtml(change, isMadeByTool)}</div>`;
      continue;
    }
    const rows = start.split("\n", OPEN_LINES + 1).length;
    const isOpen = !isMadeByTool && rows <= room && start.length <= OPEN_CHARACTERS;
    if (isOpen) room -= rows;
    yield html`<details class="file"${isOpen && html` open`}>
      <summary class="row">${titleHtml(change, isMadeByTool)}</summary>
      <div class="diff">`;
    yield* diffRows(change.path, change.diff, budget);
    yield html`</div></details>`;
  }
  yield html`</section>`;
}
