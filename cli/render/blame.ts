import type { BlamedLine } from "../../core/blame/blame";
import { cut, cutWords, roomAfter, showTime, table } from "../terminal/text";
import { type Colors, inert, type Lines, type Ui } from "../terminal/ui";
import { wrapCode } from "../terminal/wrap-words";

type Author = NonNullable<BlamedLine["author"]>;

const PROMPT_COLUMNS = 32;
/** Prompts stand beside the code only if it fits, or still gets this many columns. */
const CODE_COLUMNS = 100;
const SHORT_ID_LENGTH = 6;

function guttersWithPrompts(lines: readonly BlamedLine[], { yellow, dim }: Colors): string[][] {
  return lines.map(({ line, author }, at) => {
    const isRepeat = author && Bun.deepEquals(author, lines[at - 1]?.author);
    const who = author
      ? [yellow(author.session), `turn ${author.turn}`, isRepeat ? "" : cut(inert(author.preview), PROMPT_COLUMNS)]
      : [dim("-"), "", ""];
    return [...who, dim(String(line))];
  });
}

/** Each gutter ends in the line's number. */
function* withCode(
  gutters: readonly string[][],
  lines: readonly BlamedLine[],
  width: number | undefined,
): Generator<string> {
  for (const [at, gutter] of table(gutters, [(gutters[0]?.length ?? 0) - 1]).entries())
    yield* wrapCode(`${gutter}  `, inert(lines[at]?.text ?? ""), width).map((part) => part.trimEnd());
}

/** For a narrow terminal: each turn's prompt is given once, above the file. */
function showWithKey(lines: readonly BlamedLine[], { colors: { yellow, dim }, width }: Ui): Lines {
  const authors = new Map(
    lines.flatMap(({ author }) => (author ? [[`${author.session} ${author.turn}`, author]] : [])),
  );
  const oldestFirst = [...authors.values()].sort((a, b) => a.at - b.at);
  const isOneSession = new Set(oldestFirst.map(({ session }) => session)).size === 1;
  const nameOf = ({ session, turn }: Author) =>
    yellow(`${isOneSession ? "turn" : session.slice(0, SHORT_ID_LENGTH)} ${turn}`);
  const cellsOf = ({ session, turn }: Author) => [yellow(session), `turn ${turn}`];
  const room = roomAfter(oldestFirst.map(cellsOf), width);
  const key = table(oldestFirst.map((author) => [...cellsOf(author), cutWords(inert(author.preview), room)]));
  const gutters = lines.map(({ line, author }) => [author ? nameOf(author) : dim("-"), dim(String(line))]);
  return [...key, ...(key.length > 0 ? [""] : []), withCode(gutters, lines, width)];
}

export function showBlamedLines(lines: readonly BlamedLine[], ui: Ui): Lines {
  const gutters = guttersWithPrompts(lines, ui.colors);
  const room = roomAfter(gutters, ui.width);
  const fits = room >= CODE_COLUMNS || lines.every(({ text }) => Bun.stringWidth(text) <= room);
  return fits ? [withCode(gutters, lines, ui.width)] : showWithKey(lines, ui);
}

export function showBlamedLine({ line, text, author }: BlamedLine, { colors: { yellow, dim }, width }: Ui): Lines {
  const shown = wrapCode(`${dim(String(line))}  `, inert(text), width);
  if (!author) return [shown, "No recorded turn wrote this line."];
  const { session, turn, at, agent, preview } = author;
  return [shown, `${yellow(session)} turn ${turn}  ${dim(`${showTime(at)}  ${inert(agent)}`)}  ${inert(preview)}`];
}
