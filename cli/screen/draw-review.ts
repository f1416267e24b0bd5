/** One frame of the review screen. */
import { quotePath } from "../../git/base/quote-path";
import { hunkPrompts, hunkTitle } from "../render/hunk";
import { showHunk } from "../render/patch";
import { wrap } from "../render/wrap";
import { count, cut, flow } from "../terminal/text";
import { type Colors, inert } from "../terminal/ui";
import { wrapCode, wrapWords } from "../terminal/wrap-words";
import { spread, typing } from "./cells";
import type { Hint } from "./hints";
import type { ReviewWalk } from "./review-walk";
import type { Size } from "./terminal";

export interface ReviewView {
  /** How many lines of the body are above the screen. */
  scroll: number;
  /** A question that is being answered. */
  input?: { question: string; text: string };
  message?: string;
}

const HUNK_KEYS: Hint[] = [
  ["y", "keep"],
  ["d", "drop"],
  ["s", "split"],
  ["e", "edit"],
  ["c", "comment"],
  ["a", "keep rest of file"],
  ["←→", "move"],
  ["↑↓", "scroll"],
  ["q", "finish"],
];
const SUMMARY_KEYS: Hint[] = [
  ["enter", "do it"],
  ["←", "back"],
  ["^C", "leave all as it was"],
];
const INPUT_KEYS: Hint[] = [
  ["enter", "accept"],
  ["esc", "back"],
];

function summaryLines(walk: ReviewWalk, width: number): string[] {
  const kept = walk.decisions.values().filter(({ verdict }) => verdict === "keep");
  const rows = walk.toTell.map(({ hunk, verdict, comment }) =>
    inert(
      `${(verdict === "keep" ? "comment" : verdict).padEnd(7)}  ${quotePath(hunk.path)}${comment ? `: ${comment}` : ""}`,
    ),
  );
  const { length: left } = walk.undecided;
  return [
    ...rows,
    `${"keep".padEnd(7)}  ${count([...kept].length, "hunk")}`,
    "",
    ...(rows.length > 0
      ? ["This becomes a turn that `mendcode undo` takes back. The agent is told with its next prompt."]
      : []),
    left > 0 ? `${count(left, "hunk")} will wait for the next review.` : "These turns then count as reviewed.",
  ].flatMap((line) => wrapWords(line, width));
}

/** All that can be scrolled through. */
export function reviewBody(walk: ReviewWalk, width: number, colors: Colors): string[] {
  const { hunk } = walk;
  if (!hunk) return summaryLines(walk, width);
  return showHunk(hunk.path, hunk.lines, colors)
    .flatMap((line) => wrapCode("", line, width))
    .flatMap((line) => (Bun.stringWidth(line) > width ? wrap(line, width, true) : line));
}

export interface ReviewFrame {
  lines: string[];
  /** How many lines of the body it has room for. */
  room: number;
}

export function drawReview(
  walk: ReviewWalk,
  body: readonly string[],
  view: ReviewView,
  size: Size,
  colors: Colors,
): ReviewFrame {
  const { bold, dim, red } = colors;
  const { columns, rows } = size;
  const { hunk, hunks, position } = walk;
  const decision = hunk && walk.decisions.get(hunk);
  const state = decision ? `${bold({ keep: "kept", drop: "dropped", edit: "edited" }[decision.verdict])}  ` : "";
  const top = hunk
    ? [
        spread(hunkTitle(hunk, colors), state + dim(`${position + 1} of ${hunks.length}`), columns),
        ...hunkPrompts(hunk, walk.review, colors, columns),
      ]
    : [bold("Finish the review?")];
  const { input, message, scroll } = view;
  const keys = input ? INPUT_KEYS : hunk ? HUNK_KEYS : SUMMARY_KEYS;
  const bottom = [
    ...(message ? wrapWords(red(inert(message)), columns) : []),
    ...(input ? [cut(bold(input.question), columns), typing(input.text, columns)] : []),
    ...flow(
      keys.map(([key, does]) => `${bold(key)} ${dim(does)}`),
      columns,
    ),
  ];
  const room = Math.max(1, rows - top.length - bottom.length - 2);
  const below = body.length - scroll - room;
  const rule = (label = "") => dim(label.padEnd(columns, "─"));
  const shown = Array.from({ length: room }, (_, at) => body[scroll + at] ?? "");
  return {
    lines: [...top, rule(), ...shown, rule(below > 0 ? `── ${count(below, "more line")} ` : ""), ...bottom],
    room,
  };
}
