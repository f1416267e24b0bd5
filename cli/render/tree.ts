import type { SessionNode, TurnNode } from "../../core/family/tree";
import { titleOf } from "../../core/model/state";
import { preview } from "../../core/model/transcript";
import { type Colors, inert } from "../ui";
import { showDuration, showPath, showTokens } from "./text";
import { turnRemarks } from "./turn";

export const FILTERS = ["everything", "turns", "branches", "labelled"] as const;
export type Filter = (typeof FILTERS)[number];

/** When a line has to fit, the extras go first and then the text is shortened. The name and the marks stay. */
interface Line {
  name: string;
  text: string;
  marks: string[];
  extras: string[];
  children: Line[];
}

export interface TreeView {
  filter: Filter;
  current: string | undefined;
  colors: Colors;
  width: number | undefined;
}

const MIN_TEXT_WIDTH = 12;

function turnLines({ turn, subAgents, forks }: TurnNode, isHere: boolean, view: TreeView): Line[] {
  const { dim, yellow, cyan, green, strikethrough } = view.colors;
  const below = forks.map((fork) => sessionLine(fork, view));
  const isShown = view.filter === "branches" ? false : view.filter !== "labelled" || turn.label !== undefined;
  if (!isShown) return below;
  const remarks = turnRemarks(turn);
  const helpers = subAgents.map(
    ({ agent = "sub-agent", model, state = "", result }): Line => ({
      name: cyan(`◇ ${inert(preview(agent, 30))}`),
      text: inert(preview(result?.trimStart().split("\n", 1)[0] ?? "")),
      marks: [dim(`(${inert(preview(state, 20))})`)],
      extras: model ? [dim(inert(preview(model, 40)))] : [],
      children: [],
    }),
  );
  const marks = [
    turn.label && cyan(`[${inert(turn.label)}]`),
    remarks.length > 0 && dim(`(${remarks.join(", ")})`),
    isHere && green("← here"),
  ];
  const text = turn.undone ? dim(strikethrough(inert(turn.preview))) : inert(turn.preview);
  return [
    {
      name: yellow(String(turn.number)),
      text,
      marks: marks.filter((mark) => typeof mark === "string"),
      extras: [],
      children: [...helpers, ...below],
    },
  ];
}

function sessionLine(node: SessionNode, view: TreeView): Line {
  const { bold, dim, yellow, green } = view.colors;
  const { id, head } = node.journal;
  const isCurrent = id === view.current;
  const turns = node.turns.flatMap((turn) => turnLines(turn, isCurrent && turn.turn.number === head.last, view));
  const showsHere = turns.some(
    ({ name, marks }) => name === yellow(String(head.last)) && marks.includes(green("← here")),
  );
  const marks = [
    node.unmerged > 0 && yellow(`+${node.unmerged} unmerged`),
    head.running && "running",
    head.readOnly && dim("read-only"),
    isCurrent && !showsHere && green("← here"),
  ];
  const extras = [
    view.filter !== "everything" && view.filter !== "turns" && head.parent && `at turn ${head.parent.atTurn}`,
    `${showTokens(node.tokens)} tokens, ${showDuration(node.activeMs)}`,
    node.directory && `in ${showPath(node.directory)}`,
  ];
  return {
    name: bold(`● ${id}`),
    text: inert(titleOf(head)),
    marks: marks.filter((mark) => typeof mark === "string"),
    extras: extras.flatMap((extra) => (extra ? [dim(extra)] : [])),
    children: [...node.forks.map((fork) => sessionLine(fork, view)), ...turns],
  };
}

function cut(text: string, width: number): string {
  return Bun.stringWidth(text) <= width ? text : width < 2 ? "" : `${Bun.sliceAnsi(text, 0, width - 1)}…`;
}

function fit(indentation: string, { name, text, marks, extras }: Line, width = Number.POSITIVE_INFINITY): string {
  // Deep in a narrow terminal, the outer levels give way.
  const prefix =
    indentation.length > width / 3 ? `…${indentation.slice(-Math.max(3, Math.floor(width / 3) - 1))}` : indentation;
  const roomWith = (kept: string[]) => width - Bun.stringWidth([prefix + name, "", ...marks, ...kept].join("  "));
  const kept = [...extras];
  while (kept.length > 0 && roomWith(kept) < Math.min(MIN_TEXT_WIDTH, Bun.stringWidth(text))) kept.pop();
  return cut([prefix + name, cut(text, roomWith(kept)), ...marks, ...kept].filter(Boolean).join("  "), width);
}

export function showTree(roots: readonly SessionNode[], view: TreeView): string[] {
  const draw = (line: Line, first: string, rest: string): string[] => [
    fit(first, line, view.width),
    ...line.children.flatMap((child, position) =>
      position === line.children.length - 1
        ? draw(child, `${rest}└─ `, `${rest}   `)
        : draw(child, `${rest}├─ `, `${rest}│  `),
    ),
  ];
  return roots.flatMap((root) => draw(sessionLine(root, view), "", ""));
}
