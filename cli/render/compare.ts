import { namePaths } from "../../core/base/errors";
import { lastLinesOf } from "../../core/base/shell";
import { preview } from "../../core/base/text";
import type { Compared, Contender } from "../../core/query/compare";
import { count, cut, flow, indent, showTokens, table } from "../terminal/text";
import { type Colors, inert } from "../terminal/ui";
import { showCost } from "./cost";
import { showLineCounts } from "./patch";

const TITLE_WIDTH = 30;
const ANSWER_WIDTH = 60;
const RECAP_WIDTH = 100;
/** With less than this for titles and answers together, each session gets a paragraph in place of a row. */
const MIN_TEXT_WIDTH = 24;

const oneLine = (text: string, width: number) => cut(inert(preview(text)), width);

function verdict({ check }: Contender, { green, red }: Colors): string[] {
  if (!check) return [];
  if (check.inSetup) return [red("not set up")];
  return [check.exitCode === 0 ? green("passed") : red(`failed (${check.exitCode})`)];
}

function asTable(contenders: readonly Contender[], colors: Colors, width: number): string[] | undefined {
  const checked = contenders.some(({ check }) => check) ? ["check"] : [];
  const priced = contenders.some(({ tokens }) => tokens > 0) ? ["cost"] : [];
  const draw = (titleWidth: number, answerWidth: number) => {
    const counts = ["state", "turns", "files", "lines", "tokens", ...priced, ...checked];
    const header = ["session", cut("title", titleWidth), ...counts, cut("last answer", answerWidth)];
    const rows = contenders.map((it) => [
      colors.yellow(it.session),
      oneLine(it.title, titleWidth),
      it.state,
      String(it.turns),
      String(it.files),
      showLineCounts(it, colors),
      showTokens(it.tokens),
      ...priced.map(() => showCost(it)),
      ...verdict(it, colors),
      oneLine(it.lastAnswer, answerWidth),
    ]);
    return table([header.map(colors.dim), ...rows], [3, 4, 6, ...priced.map(() => 7)]);
  };
  const widest = (lines: string[]) => Math.max(...lines.map((line) => Bun.stringWidth(line)));
  const room = width - widest(draw(0, 0)) - 2;
  if (room < MIN_TEXT_WIDTH) return undefined;
  const titles = widest(["title", ...contenders.map(({ title }) => oneLine(title, TITLE_WIDTH))]);
  const titleWidth = Math.min(titles, Math.floor(room / 2));
  return draw(titleWidth, Math.min(ANSWER_WIDTH, room - titleWidth));
}

function asParagraph(it: Contender, colors: Colors, width: number): string[] {
  const facts = [
    it.state,
    count(it.turns, "turn"),
    count(it.files, "file"),
    showLineCounts(it, colors),
    `${showTokens(it.tokens)} tokens`,
    showCost(it),
    ...verdict(it, colors).map((result) => `check ${result}`),
  ];
  const lines = [...flow(facts.filter(Boolean), width - 2), oneLine(it.lastAnswer, width - 2)];
  return [
    cut(`${colors.yellow(it.session)}  ${inert(it.title)}`, width),
    ...lines.filter(Boolean).map((line) => `  ${line}`),
  ];
}

/** The sessions within `width` columns, their recaps, then the end of each failed check's output as it was. */
export function showContenders(contenders: readonly Compared[], colors: Colors, width = Infinity): string[] {
  const recaps = contenders.flatMap(({ session, recap }) =>
    recap
      ? [
          "",
          colors.bold(`Recap of ${session}:`),
          ...indent(Bun.wrapAnsi(inert(recap), Math.min(width - 2, RECAP_WIDTH))),
        ]
      : [],
  );
  const failures = contenders.flatMap(({ session, check }) =>
    check?.exitCode && check.output.trim()
      ? [
          "",
          colors.bold(`The ${check.inSetup ? "set-up" : "check"} in ${session} ended with:`),
          ...indent(inert(lastLinesOf(check.output).join("\n"))),
        ]
      : [],
  );
  const summary = asTable(contenders, colors, width) ?? contenders.flatMap((it) => asParagraph(it, colors, width));
  return [...summary, ...recaps, ...failures];
}

/** What makes a check's verdict, or a fork's worktree, differ from what a merge would bring. */
export function warningsOn({ session, check }: Contender): string[] {
  const { looseEdits, leftChanged } = check ?? {};
  return [
    ...(looseEdits
      ? [
          `The check in ${session} saw edits to ${namePaths(looseEdits)} that no turn has recorded. A merge would not bring them.`,
        ]
      : []),
    ...(leftChanged
      ? [
          `The check changed ${namePaths(leftChanged)} in the worktree of ${session}. Take that back, or the fork's next turn records it.`,
        ]
      : []),
  ];
}
