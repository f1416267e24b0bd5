import type { Review } from "../../core/review/review";
import type { Hunk } from "../../core/review/reviewed-file";
import { quotePath } from "../../git/base/quote-path";
import { cutWords } from "../terminal/text";
import { type Colors, inert } from "../terminal/ui";

const MAX_PROMPTS = 3;

export function hunkTitle({ id, path, what }: Hunk, { yellow, bold, dim }: Colors): string {
  return `${yellow(id)}  ${bold(quotePath(path))}${what ? `  ${dim(inert(what))}` : ""}`;
}

/** The prompts behind a hunk, a line each. */
export function hunkPrompts(
  { turns }: Hunk,
  { journal }: Review,
  { cyan }: Colors,
  width = Number.POSITIVE_INFINITY,
): string[] {
  const earlier = turns.length > MAX_PROMPTS ? [cyan(`turns ${turns.slice(0, -MAX_PROMPTS).join(", ")}`)] : [];
  const prompts = turns
    .slice(-MAX_PROMPTS)
    .map((number) => `${cyan(`turn ${number}`)}  ${inert(journal.turn(number)?.preview ?? "")}`);
  return [...earlier, ...prompts].map((line) => cutWords(line, width));
}
