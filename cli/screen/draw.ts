/** A whole frame, as one string a line. */

import { preview } from "../../core/base/text";
import { titleOf } from "../../core/model/state";
import type { Theme } from "../render/markdown";
import { screenText } from "../render/wrap";
import { cut } from "../terminal/text";
import { fit, spread, typing } from "./cells";
import type { Dialog } from "./dialog";
import { drawDialog } from "./draw-dialog";
import { drawRow, type RowView } from "./draw-row";
import { dialogHints, drawHints, screenHints } from "./hints";
import type { Preview } from "./preview";
import type { Row } from "./rows";
import type { State } from "./state";
import type { Size } from "./terminal";

const MIN_SIZE: Size = { columns: 20, rows: 8 };
const TWO_COLUMNS_FROM = 90;
const ONE_LINE_OF_HINTS_FROM = 72;

/**
 * The colour codes to take out of the selected row, where reverse video would turn them into coloured patches.
 * Underlining, which marks a match, stays.
 */
// biome-ignore lint/suspicious/noControlCharactersInRegex: it finds our own style codes
const COLOURS = /\x1b\[(?:2|3\d[;\d]*)m/g;

export interface Layout extends Size {
  isWide: boolean;
  listWidth: number;
  paneWidth: number;
  /** The height of the list and of the pane. */
  height: number;
  hintLines: number;
}

export interface Frame extends Omit<RowView, "width"> {
  title: string;
  /** What Enter does in a picker. */
  verb?: string;
  state: State;
  rows: readonly Row[];
  more: boolean;
  cursor: number;
  /** The first row in view. */
  top: number;
  preview: Preview | undefined;
  dialog?: Dialog;
  message?: string;
}

export function layoutOf({ columns, rows }: Size): Layout {
  const isWide = columns >= TWO_COLUMNS_FROM;
  const listWidth = isWide ? Math.min(72, Math.round(columns * 0.45)) : columns;
  const hintLines = columns >= ONE_LINE_OF_HINTS_FROM || rows < 12 ? 1 : 2;
  const paneWidth = Math.max(MIN_SIZE.columns, isWide ? columns - listWidth - 1 : columns) - 2;
  return { columns, rows, isWide, listWidth, paneWidth, height: Math.max(1, rows - 3 - hintLines), hintLines };
}

/** Scrolls as little as keeps the cursor, and a few rows around it, in view. */
export function topFor(previous: number, cursor: number, length: number, height: number): number {
  const margin = Math.min(3, (height - 1) >> 1);
  const near = Math.max(cursor + margin + 1 - height, Math.min(previous, cursor - margin));
  return Math.max(0, Math.min(near, length - height));
}

function header({ title, state, rows, cursor, more, theme, verb }: Frame, { columns }: Layout): string {
  const name = theme.bold(theme.cyan(title));
  const filter = state.filter === "all" || verb ? "" : `${theme.yellow(`${state.filter} only`)}  `;
  const place = filter + theme.dim(`${Math.min(cursor + 1, rows.length)}/${rows.length}${more ? "+" : ""}`);
  const room = columns - Bun.stringWidth(title + place) - 6;
  const width = room < 12 ? columns - 4 : room;
  const query = state.query ? typing(screenText(state.query), width) : theme.dim("type to search");
  return ` ${room < 12 ? `${theme.cyan("›")} ${query}` : spread(`${name} ${theme.dim("›")} ${query}`, place, columns - 2, 0)}`;
}

function rule(left: string, right: string, width: number, { dim }: Theme): string {
  const start = Bun.stringWidth(left) > 0 ? `${dim("─")} ${cut(left, width - 4)} ` : "";
  const end = Bun.stringWidth(right) > 0 && Bun.stringWidth(start + right) + 3 <= width ? ` ${right} ${dim("─")}` : "";
  return start + dim("─".repeat(width - Bun.stringWidth(start + end))) + end;
}

function whyEmpty({ state, more }: Frame): string {
  if (state.query) return more ? "Searching…" : "Nothing matches.";
  return state.filter === "labelled" ? "No turn has a label." : "Nothing here.";
}

/** A horizontal rule, and the rows below it. `paneColumn` has the same form. */
function listColumn(frame: Frame, { listWidth, height }: Layout): string[] {
  const { rows, top, cursor, state, theme, dialog } = frame;
  const hasFocus = state.focus === "list" && !dialog;
  const view = { ...frame, width: listWidth - 3 };
  const lines = rows.slice(top, top + height).map((row, at) => {
    const line = drawRow(row, view);
    if (top + at !== cursor) return `  ${line}`;
    return hasFocus ? theme.inverse(`❯ ${line.replace(COLOURS, "")} `) : `${theme.cyan("❯")} ${line}`;
  });
  const journal = rows[cursor]?.journal;
  const name = journal ? screenText(preview(titleOf(journal.state))) : "";

  return [
    rule(hasFocus ? theme.bold(name) : theme.dim(name), theme.dim(journal?.id ?? ""), listWidth, theme),
    ...(rows.length > 0 ? lines : ["", theme.dim(`  ${whyEmpty(frame)}`)]),
  ];
}

function paneColumn({ preview, dialog, state, theme }: Frame, { paneWidth, height }: Layout): string[] {
  const inset = (lines: string[]) => lines.map((line) => ` ${line}`);
  if (dialog) return [rule("", "", paneWidth + 2, theme), ...inset(drawDialog(dialog, paneWidth, height, theme))];
  const { lines = [], hasAbove, hasBelow } = preview?.window(state.scroll, height) ?? {};
  const active = (name: string) => (state.focus === "preview" ? theme.inverse : String)(theme.bold(`[${name}]`));
  const tab = (name: string) => (name.toLowerCase() === state.tab ? active(name) : theme.dim(` ${name} `));
  const rest = hasAbove || hasBelow ? theme.dim(`${hasAbove ? "↑" : ""}${hasBelow ? "↓" : ""} more`) : "";
  const calls =
    state.tab === "conversation" && state.calls !== "shown" ? ` ${theme.yellow(`calls ${state.calls}`)}` : "";
  return [rule(`${tab("Conversation")} ${tab("Diff")}${calls}`, rest, paneWidth + 2, theme), ...inset(lines)];
}

export function drawFrame(frame: Frame, layout: Layout): string[] {
  const { columns, rows, isWide, listWidth, height, hintLines } = layout;
  const { theme, state, dialog, message, verb } = frame;
  if (columns < MIN_SIZE.columns || rows < MIN_SIZE.rows)
    return Array.from({ length: rows }, (_, at) => (at === 0 ? cut("Too small", columns) : ""));
  const hasPane = isWide || dialog !== undefined || state.focus === "preview";
  const list = isWide || !hasPane ? listColumn(frame, layout) : [];
  const pane = hasPane ? paneColumn(frame, layout) : [];
  const body = Array.from({ length: height + 1 }, (_, at) =>
    isWide
      ? fit(list[at] ?? "", listWidth) + theme.dim(at ? "│" : "┬") + (pane[at] ?? "")
      : (list[at] ?? pane[at] ?? ""),
  );
  const foot =
    isWide && !message
      ? theme.dim(`${"─".repeat(listWidth)}┴`.padEnd(columns, "─"))
      : rule(message ?? "", "", columns, theme);
  const hints = dialog ? dialogHints(dialog) : screenHints(state, frame.rows[frame.cursor], isWide, verb);
  const lines = [header(frame, layout), ...body, foot, ...drawHints(hints, columns - 2, hintLines, theme)];
  return lines.map((line) => cut(line, columns));
}
