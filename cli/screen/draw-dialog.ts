/** A dialog, as a box that takes the preview's place. */
import type { Theme } from "../render/markdown";
import { screenText, wrap, wrapIndented } from "../render/wrap";
import { cut } from "../terminal/text";
import { fit, typing } from "./cells";
import type { Dialog } from "./dialog";

/** The border and a space, on both sides. */
const FRAME = 4;

function controlLines({ choices = [], cursor = 0, input }: Dialog, width: number, theme: Theme): string[] {
  if (input !== undefined) return [`${theme.cyan("›")} ${typing(screenText(input), width - 2)}`];
  const widest = Math.max(...choices.map(({ label }) => Bun.stringWidth(label)));
  return choices.map(({ key, label, note }, at) => {
    const name = at === cursor ? theme.bold(label) : label;
    const text = note && width - widest > 20 ? `${fit(name, widest)}  ${theme.dim(screenText(note))}` : name;
    return `${at === cursor ? theme.cyan("❯") : " "} ${theme.cyan(key)}  ${text}`;
  });
}

/** The body's lines, and how many of them the box has room for. */
export function dialogBody(
  { body = [], choices = [], input }: Dialog,
  width: number,
  height: number,
): { lines: string[]; height: number } {
  const inner = width - FRAME;
  const wrapped = (line: string) => {
    const text = line.replace(/\r$/, "").replaceAll("\t", "    ");
    if (Bun.stringWidth(text) <= inner && !text.includes("\n")) return [text];
    return text.startsWith("  ") ? wrapIndented(text, inner) : wrap(text, inner);
  };
  const controls = input === undefined ? choices.length : 1;
  return { lines: body.flatMap(wrapped), height: Math.max(0, height - 2 - (controls > 0 ? controls + 1 : 0)) };
}

export function drawDialog(dialog: Dialog, width: number, height: number, theme: Theme): string[] {
  const { title, isProblem, scroll = 0, cursor = 0 } = dialog;
  const inner = width - FRAME;
  const border = isProblem ? theme.red : theme.cyan;
  const body = dialogBody(dialog, width, height);
  const shown = body.lines.slice(scroll, scroll + body.height);
  const hidden = body.lines.length - scroll - shown.length;
  const controls = controlLines(dialog, inner, theme).slice(Math.max(0, cursor + 3 - height));
  const gap = shown.length > 0 && controls.length > 0 ? [hidden > 0 ? theme.dim(`… ${hidden} more: PgDn`) : ""] : [];
  const heading = cut(screenText(title), inner - 2);
  return [
    `${border("╭─")} ${theme.bold(heading)} ${border(`${"─".repeat(Math.max(0, inner - Bun.stringWidth(heading) - 1))}╮`)}`,
    ...[...shown, ...gap, ...controls]
      .slice(0, height - 2)
      .map((line) => `${border("│")} ${fit(line, inner)} ${border("│")}`),
    border(`╰${"─".repeat(inner + 2)}╯`),
  ];
}
