/** One line of the list. */

import { preview } from "../../core/base/text";
import type { Snippet } from "../../core/index/query";
import type { Presence } from "../../core/model/presence";
import { titleOf } from "../../core/model/state";
import { turnJson } from "../../core/query/turn-json";
import type { Journal } from "../../core/store/journal";
import type { Theme } from "../render/markdown";
import { showPresenceBriefly } from "../render/presence";
import { showTags } from "../render/sessions";
import { turnRemarks } from "../render/turn";
import { screenText } from "../render/wrap";
import { count, cut } from "../terminal/text";
import { fit, spread } from "./cells";
import { inheritedBy, recordOf } from "./forest";
import type { Row } from "./rows";

export interface RowView {
  width: number;
  theme: Theme;
  current: string | undefined;
  now: number;
  /** By session id. A session without one is idle. */
  presences?: ReadonlyMap<string, Presence>;
  forkStates?: ReadonlyMap<string, readonly Presence["state"][]>;
}

/** A row's text is shortened to make room for its marks, down to this width. After that, marks are dropped. */
const MIN_TEXT_WIDTH = 14;
const UNITS = [
  ["y", 525_600],
  ["d", 1440],
  ["h", 60],
  ["m", 1],
] as const;

interface Parts {
  start: string;
  text: string;
  marks: (string | false | undefined)[];
  /** At the right edge. */
  end: string;
}

const oneLine = (text: string) => screenText(preview(text));

function ageOf(at: number, now: number): string {
  const minutes = (now - at) / 60_000;
  const [unit, length] = UNITS.find(([, length]) => minutes >= length) ?? [];
  return length ? `${Math.floor(minutes / length)}${unit}` : "now";
}

/** Begins shortly before the first match, so that the match is seen in a narrow list. */
function highlighted({ snippet, highlights }: Snippet, { theme, width }: RowView): string {
  const first = highlights[0]?.[0] ?? 0;
  const isFar = Bun.stringWidth(snippet.slice(0, first)) > width / 3;
  const from = isFar ? first - (/(?<=\s)\S{0,12}\s?$/.exec(snippet.slice(0, first))?.[0].length ?? 0) : 0;
  const piece = (start = from, end?: number) => screenText(snippet.slice(start, end));
  const marked = highlights.map(
    ([start, end], at) => piece(highlights[at - 1]?.[1], start) + theme.bold(theme.underline(piece(start, end))),
  );
  return (isFar ? "…" : "") + marked.join("") + piece(highlights.at(-1)?.[1]);
}

/** Nothing for an idle session, as most are. The preview has room for the whole of a question. */
function stateMark({ id }: Journal, { presences, now, theme }: RowView): string | undefined {
  const presence = presences?.get(id);
  return presence && presence.state !== "idle" ? showPresenceBriefly(presence, now, theme) : undefined;
}

/** For a folded session, whose forks have no rows. */
function forksMark({ id }: Journal, { forkStates, theme }: RowView): string | undefined {
  const { waiting, working } = Object.groupBy(forkStates?.get(id) ?? [], (state) => state);
  if (waiting) return theme.yellow(`${count(waiting.length, "fork")} waiting`);
  return working && theme.green(`${count(working.length, "fork")} working`);
}

function turnParts({ journal, number, found }: Row, view: RowView): Parts {
  const { theme, current, now } = view;
  const { running, last } = journal.state;
  const turn = recordOf(journal, number);
  const start = theme.yellow(String(number));
  const isOpen = running?.number === number;
  const state = isOpen && stateMark(journal, view);
  if (!turn) return { start, text: oneLine(isOpen ? running.preview : "(cannot be read)"), marks: [state], end: "" };
  const text = found ? highlighted(found, view) : oneLine(turn.preview);
  const remarks = turnRemarks(turnJson(turn)).filter((remark) => remark !== "no snapshot");
  const marks = [
    journal.id === current && number === last && theme.green("← here"),
    state,
    remarks.length > 0 && (turn.undone ? theme.dim : theme.red)(`(${remarks.join(", ")})`),
    turn.label && theme.cyan(`[${cut(oneLine(turn.label), 24)}]`),
  ];
  return { start, text: turn.undone ? theme.dim(theme.strikethrough(text)) : text, marks, end: ageOf(turn.at, now) };
}

function sessionParts({ journal, isOpen }: Row, view: RowView): Parts {
  const { id, state } = journal;
  const { theme, current } = view;
  const marks = [
    stateMark(journal, view),
    isOpen === false && forksMark(journal, view),
    id === current && theme.green("current"),
    state.pinned && theme.yellow("pinned"),
    state.archived && theme.dim("settled"),
    state.readOnly && theme.dim("read-only"),
    ...showTags(state, theme),
  ];
  return {
    start: theme.blue(isOpen === undefined ? "•" : isOpen ? "▾" : "▸"),
    text: theme.bold(oneLine(titleOf(state)) || "(no title)"),
    marks,
    end: count(state.liveTurns, "turn"),
  };
}

function inheritedParts({ journal, isOpen }: Row, { theme }: RowView): Parts {
  const text = theme.dim(`inherited, to turn ${inheritedBy(journal)}`);
  return { start: theme.dim(isOpen ? "▾" : "▸"), text, marks: [], end: "" };
}

export function drawRow(row: Row, view: RowView): string {
  const { width, theme } = view;
  const { start, text, marks, end } = { session: sessionParts, inherited: inheritedParts, turn: turnParts }[row.kind](
    row,
    view,
  );
  // If the indentation would take over a third of the width, its outer levels are replaced by "…".
  const most = Math.max(4, Math.floor(width / 6) * 2);
  const lead = `${theme.dim(row.guide.length > most ? `…${row.guide.slice(1 - most)}` : row.guide)}${start} `;
  const kept = marks.filter((mark) => typeof mark === "string");
  const roomWith = (others: string[]) => width - Bun.stringWidth(lead + ["", ...others].join(" "));
  const least = Math.min(MIN_TEXT_WIDTH, Bun.stringWidth(text));
  while (kept.length > 0 && roomWith(kept) < least) kept.pop();
  const hasEnd = end !== "" && roomWith([...kept, "", end]) >= least;
  const line = lead + [cut(text, roomWith(hasEnd ? [...kept, "", end] : kept)), ...kept].join(" ");
  return hasEnd ? spread(line, theme.dim(end), width, 0) : fit(line, width);
}
