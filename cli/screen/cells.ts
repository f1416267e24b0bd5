/** Fitting text to an exact number of columns. */
import { cut } from "../terminal/text";

export function fit(text: string, width: number): string {
  const shown = cut(text, width);
  return shown + " ".repeat(Math.max(0, width - Bun.stringWidth(shown)));
}

/** `right` stands at the right edge, and goes if it would leave `left` with less than `least` columns. */
export function spread(left: string, right: string, width: number, least = 20): string {
  const room = width - Bun.stringWidth(right) - 1;
  return right && room >= Math.min(least, Bun.stringWidth(left)) ? `${fit(left, room)} ${right}` : fit(left, width);
}

/** The end of what is being typed, with a cursor after it. */
export function typing(text: string, width: number): string {
  const excess = Bun.stringWidth(text) + 1 - width;
  return `${excess > 0 ? `…${Bun.sliceAnsi(text, excess + 2)}` : text}▏`;
}
