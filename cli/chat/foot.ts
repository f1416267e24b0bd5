/** What is drawn below the conversation: the reply so far, the queue, the input and a status line. */
import { preview } from "../../core/base/text";
import type { Theme } from "../render/markdown";
import { screenText } from "../render/wrap";
import type { Size } from "../screen/terminal";
import { count, cut, showDuration } from "../terminal/text";
import type { Foot } from "./inline-terminal";
import { type Input, inputRows } from "./input";
import { completionsOf } from "./slash";

const MAX_INPUT_ROWS = 10;
const MAX_QUEUED_ROWS = 3;

export interface FootState {
  streaming: string[];
  queued: string[];
  /** The kind of permission that is asked for. */
  question?: string;
  input: Input;
  attachments: string[];
  /** Such as `claude (opus)`. */
  agent: string;
  workingMs?: number;
  isCancelling: boolean;
}

function statusOf({ input, agent, workingMs, isCancelling }: FootState): string {
  const completions = completionsOf(input.text);
  if (completions.length > 0) return completions.map((name) => `/${name}`).join(" ");
  if (isCancelling) return "cancelling…";
  if (workingMs === undefined) return `${agent} · /help · Ctrl-D leaves`;
  return `working ${showDuration(workingMs)} · Esc cancels · Tab queues · ${agent}`;
}

function queuedRows(queued: readonly string[]): string[] {
  const rows = queued.slice(0, MAX_QUEUED_ROWS).map((text, at) => `queued ${at + 1}: ${screenText(preview(text))}`);
  return queued.length > MAX_QUEUED_ROWS
    ? [...rows, `and ${count(queued.length - MAX_QUEUED_ROWS, "more prompt")}`]
    : rows;
}

export function drawFoot(state: FootState, size: Size, { dim, cyan, yellow, bold }: Theme): Foot {
  const { streaming, queued, question, attachments } = state;
  const width = Math.max(4, size.columns - 1);
  const input = inputRows(state.input, width - 2, Math.max(1, Math.min(MAX_INPUT_ROWS, size.rows >> 1)));
  const extent = input.isCut ? `─ ${count(state.input.text.split("\n").length, "line")} ` : "";
  const above = [
    ...streaming,
    "",
    ...queuedRows(queued).map(dim),
    ...(question ? [bold(yellow(`Allow this? Type y, n, or a for every ${question} in this chat, then Enter`))] : []),
    dim(extent.padEnd(width, "─")),
  ];
  const below = [
    ...(attachments.length > 0 ? [`attached: ${screenText(attachments.join(", "))}`] : []),
    screenText(statusOf(state)),
  ];
  // A row that scrolled off the screen could not be erased.
  const fitting = above.slice(Math.max(0, above.length - (size.rows - 1 - input.rows.length - below.length)));
  const typed = input.rows.map((row, at) => `${at === 0 ? cyan("›") : " "} ${row}`);
  return {
    rows: [...fitting, ...typed, ...below.map(dim)].map((row) => cut(row, width)),
    cursor: { row: fitting.length + input.cursor.row, column: input.cursor.column + 2 },
  };
}
