import type { DocumentChange } from "../../../core/model/session-document";
import { count } from "../../terminal/text";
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

/** Numbers and signs are drawn by the style sheet, so that copying from a diff gives only its code. */
function diffRows(diff: string): Html[] {
  const lines = diff.split(/\r?\n/);
  const pairs = counterparts(lines);
  let older = 0;
  let newer = 0;
  return lines.map((line, at) => {
    const hunk = /^@@ -(\d+),\d+ \+(\d+),/.exec(line);
    if (hunk) {
      older = Number(hunk[1]);
      newer = Number(hunk[2]);
    }
    if (!/^[-+ ]/.test(line)) return html`<div class="hunk">${line.replace(/^\\ /, "")}</div>`;
    const text = line.slice(1).replace(/\r$/, "");
    const other = pairs.get(at)?.slice(1);
    const code = other === undefined ? text : marked(text, other);
    if (line[0] === "+") return html`<div data-new="${newer++}"><ins>${code}</ins></div>`;
    if (line[0] === "-") return html`<div data-old="${older++}"><del>${code}</del></div>`;
    return html`<div data-old="${older++}" data-new="${newer++}"><span>${code}</span></div>`;
  });
}

function fileHtml(change: DocumentChange, rows: readonly Html[], isOpen: boolean): Html {
  const { path, binary } = change;
  const cut = path.lastIndexOf("/") + 1;
  const title = html`<span class="subject">${path.slice(0, cut)}<b>${path.slice(cut)}</b></span>
    ${badges(changeFlags(change))}${!binary && lineCounts(change)}`;
  if (rows.length === 0) return html`<div class="row">${title}</div>`;
  return html`<details class="file"${isOpen && html` open`}>
    <summary class="row">${title}</summary>
    <div class="diff">${rows}</div>
  </details>`;
}

export function changesHtml(changes: readonly DocumentChange[]): Html {
  let room = OPEN_LINES;
  const files = changes.map((change) => {
    const rows = change.diff ? diffRows(change.diff) : [];
    const isOpen = rows.length <= room;
    if (isOpen) room -= rows.length;
    return fileHtml(change, rows, isOpen);
  });
  const changed = count(new Set(changes.map(({ path }) => path)).size, "file");
  return html`<section class="card changes">
    <h3>${changed} changed ${lineCounts(extentOf(changes))}</h3>${files}
  </section>`;
}
