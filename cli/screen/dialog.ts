/** A question, and how each key answers it. Nothing here reads, writes or draws. */
import { edited, type Key } from "./keys";
import { distanceOf } from "./state";

export interface Choice {
  /** The letter that picks it, and the dialog's answer if it is picked. */
  key: string;
  label: string;
  note?: string;
}

export interface Dialog {
  title: string;
  isProblem?: boolean;
  body?: readonly string[];
  choices?: readonly Choice[];
  /** The position of the choice that Enter picks. */
  cursor?: number;
  /** Only where the answer is a line of text. */
  input?: string;
  /** The body's first line. */
  scroll?: number;
}

/** The dialog as it now stands, or its end. One that was dismissed has no answer. */
export type DialogStep = { dialog: Dialog } | { answer: string | undefined };

/** `height` is how many lines of the body are shown, and `length` how many it has. */
export function answerWith(
  dialog: Dialog,
  key: Key,
  { height, length }: { height: number; length: number },
): DialogStep {
  const { choices = [], cursor = 0, input, scroll = 0 } = dialog;
  if (key.name === "escape") return { answer: undefined };
  if (key.name === "enter") return { answer: input ?? choices[cursor]?.key };
  if (input !== undefined) return { dialog: { ...dialog, input: edited(input, key) ?? input } };
  if (key.name === "text" && choices.some((choice) => choice.key === key.text)) return { answer: key.text };
  const distance = distanceOf(key, height);
  if (distance === undefined) return { dialog };
  const within = (wanted: number, last: number) => Math.max(0, Math.min(last, wanted));
  if (key.name.startsWith("page") || choices.length === 0)
    return { dialog: { ...dialog, scroll: within(scroll + distance, length - height) } };
  return { dialog: { ...dialog, cursor: within(cursor + distance, choices.length - 1) } };
}
