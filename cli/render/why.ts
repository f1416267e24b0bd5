import { namePaths } from "../../core/base/errors";
import { nameSession } from "../../core/model/session-name";
import type { WhyJson, WhyTurn } from "../../core/query/why";
import { count, indent, showTime } from "../terminal/text";
import { type Colors, inert, type Lines, type Ui } from "../terminal/ui";
import { wrapCode } from "../terminal/wrap-words";

const SHOWN_LINES = 12;

function heading({ session, title, turn, at, agent }: WhyTurn, { yellow, dim }: Colors): string[] {
  return [
    `${yellow(`Turn ${turn}`)} of ${nameSession({ id: session, title })}`,
    dim(`  ${showTime(at)}, ${inert(agent)}`),
  ];
}

function amountOf({ lines, removed, files }: WhyTurn): string {
  const did = [lines > 0 && `wrote ${count(lines, "line")}`, removed > 0 && `removed ${count(removed, "line")}`];
  return did.some(Boolean) ? `${did.filter(Boolean).join(", ")} in ${namePaths(files)}` : `changed ${namePaths(files)}`;
}

export function showWhyCommit({ turns, unattributed, reformattedBy = [] }: WhyJson, { colors }: Ui): Lines {
  const rest =
    unattributed > 0
      ? `No recorded turn wrote ${turns.length > 0 ? "the other" : "its"} ${count(unattributed, "line")}.`
      : "";
  const blocks = turns.map((turn) => [
    ...heading(turn, colors),
    `  ${inert(turn.preview)}`,
    colors.dim(`  ${inert(amountOf(turn))}`),
  ]);
  if (rest || turns.length === 0) blocks.push([rest || "No recorded turn made its changes."]);
  for (const { turn, session, title, files } of reformattedBy)
    blocks.push([
      colors.dim(inert(`Turn ${turn} of ${nameSession({ id: session, title })} only reformatted ${namePaths(files)}.`)),
    ]);
  return blocks.flatMap((block, at) => (at > 0 ? ["", ...block] : block));
}

function said(speaker: string, text: string | undefined, { bold, dim }: Colors): string[] {
  const lines = text ? indent(inert(text), "    ") : [];
  const more = lines.length > SHOWN_LINES ? [dim(`    … ${count(lines.length - SHOWN_LINES, "more line")}`)] : [];
  return text ? [`  ${bold(speaker)}`, ...lines.slice(0, SHOWN_LINES), ...more] : [];
}

/** `first` is the number of the first line that was asked about. */
export function showWhyLines({ turns, unattributed, text = [] }: WhyJson, first: number, ui: Ui): Lines {
  const { colors, width } = ui;
  const subject = text.length === 1 ? "this line" : `${unattributed} of these lines`;
  const byHand =
    turns.length > 0 ? `The last change to ${subject} was no recorded turn's.` : "No recorded turn wrote this.";
  return [
    text.flatMap((line, at) => wrapCode(`${colors.dim(String(first + at))}  `, inert(line), width)),
    ...(unattributed > 0 ? ["", byHand] : []),
    ...turns.flatMap((turn) => [
      "",
      ...heading(turn, colors),
      ...said("You", turn.prompt, colors),
      ...said("Agent", turn.reply, colors),
    ]),
  ];
}
