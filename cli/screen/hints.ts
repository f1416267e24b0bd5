/** The keys that apply just now. */
import type { Theme } from "../render/markdown";
import { flow } from "../terminal/text";
import type { Dialog } from "./dialog";
import { type CallView, nextCallView, type SelectableRow, type State } from "./state";

/** When hints do not fit, they are dropped from the last but one backwards. The last always stays. */
export type Hint = [key: string, does: string];

const when = (applies: unknown, key: string, does: string): Hint[] => (applies ? [[key, does]] : []);

const CALL_HINTS: Record<CallView, string> = { shown: "show calls", counted: "count calls", hidden: "hide calls" };

export function dialogHints({ choices, input }: Dialog): Hint[] {
  if (input === undefined && !choices) return [["esc", "close"]];
  return [
    ["enter", choices ? "choose" : "accept"],
    ...when(choices, "↑↓", "move"),
    ...when(choices, "letter", "choose at once"),
    ...when(input, "^U", "clear"),
    ["esc", "back"],
  ];
}

/** `verb` is what Enter does in a picker. */
export function screenHints(state: State, row: SelectableRow | undefined, isWide: boolean, verb?: string): Hint[] {
  const { focus, tab, query, isFull, calls } = state;
  const choose = when(row, "enter", verb ?? (isWide ? "undo, fork, resume…" : "actions"));
  const other = tab === "diff" ? "conversation" : "diff";
  if (focus === "preview")
    return [
      ["↑↓", "scroll"],
      [tab === "diff" ? "←" : "→", other],
      ...choose,
      ...when(tab === "conversation", "^O", isFull ? "shorten output" : "all output"),
      ...when(tab === "conversation", "^T", CALL_HINTS[nextCallView(calls)]),
      ["esc", "list"],
    ];
  return [
    ...choose,
    ...when(row, "↑↓", "move"),
    ...when(row, "tab", "read"),
    ...when(row?.isOpen === false, "→", "unfold"),
    ...when(row?.isOpen, "←", "fold"),
    ...when(row?.parent && !row.isOpen, "←", "parent"),
    ...when(!verb, "^F", "filter"),
    ...when(row && isWide, "^D", other),
    ["esc", query ? "clear" : verb ? "cancel" : "quit"],
  ];
}

export function drawHints(hints: readonly Hint[], width: number, height: number, theme: Theme): string[] {
  const phrases = hints.map(([key, does]) => `${theme.bold(key)} ${theme.dim(does)}`);
  while (phrases.length > 1 && flow(phrases, width).length > height) phrases.splice(-2, 1);
  const lines = flow(phrases, width);
  return Array.from({ length: height }, (_, at) => ` ${lines[at] ?? ""}`);
}
