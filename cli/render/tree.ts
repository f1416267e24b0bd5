import { preview } from "../../core/base/text";
import { titleOf } from "../../core/model/state";
import type { SessionNode, TurnNode } from "../../core/query/family-tree";
import type { SubAgentNode } from "../../core/query/sub-agent-nodes";
import type { TreeFilter } from "../../core/query/tree";
import { isListed } from "../../core/query/tree";
import { turnJson } from "../../core/query/turn-json";
import { quotePath } from "../../git/base/quote-path";
import { cut, flow, showDuration, showTokens } from "../terminal/text";
import { type Colors, inert } from "../terminal/ui";
import { showCost } from "./cost";
import { showPresence, showStanding } from "./presence";
import { turnRemarks } from "./turn";

/** When a line has to fit, its text is shortened, and then its notes move to the lines below. */
interface Line {
  name: string;
  text: string;
  notes: string[];
  children: Line[];
}

export interface TreeView {
  filter: TreeFilter;
  current: string | undefined;
  colors: Colors;
  width: number | undefined;
  now: number;
}

const MIN_TEXT_WIDTH = 24;

function subAgentLine(node: SubAgentNode, session: string, view: TreeView): Line {
  const { agent = "sub-agent", model, state = "", result, tokens, shownAt, children } = node;
  const { dim, cyan } = view.colors;
  const notes = [
    `(${inert(preview(state, 20))})`,
    model && inert(preview(model, 40)),
    tokens === undefined ? "tokens not counted" : `${showTokens(tokens)} tokens`,
    shownAt &&
      `show ${shownAt.turn} --sub-agent ${shownAt.number}${session === view.current ? "" : ` --session ${session}`}`,
  ];
  return {
    name: cyan(`◇ ${inert(preview(agent, 30))}`),
    text: inert(preview(result?.trimStart().split("\n", 1)[0] ?? "")),
    notes: notes.flatMap((note) => (note ? dim(note) : [])),
    children: children.map((child) => subAgentLine(child, session, view)),
  };
}

function turnLines({ turn, subAgents, forks }: TurnNode, session: string, isHere: boolean, view: TreeView): Line[] {
  const { dim, yellow, cyan, green, strikethrough } = view.colors;
  const below = forks.map((fork) => sessionLine(fork, session, view));
  if (!isListed(turn, view.filter)) return below;
  const remarks = turnRemarks(turnJson(turn));
  const subAgentLines = subAgents.map((node) => subAgentLine(node, session, view));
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
      notes: marks.filter((mark) => typeof mark === "string"),
      children: [...subAgentLines, ...below],
    },
  ];
}

/** `under` is the id of the session below which this one is drawn. */
function sessionLine(node: SessionNode, under: string | undefined, view: TreeView): Line {
  const { bold, dim, yellow, green } = view.colors;
  const { id, state } = node;
  const isCurrent = id === view.current;
  const here = isCurrent && node.turns.find(({ turn }) => turn.number === state.last && isListed(turn, view.filter));
  const forkedFrom = state.parent?.session;
  const notes = [
    showPresence(node.presence, view.now, view.colors),
    node.unmerged > 0 && yellow(`+${node.unmerged} unmerged`),
    state.readOnly && dim("read-only"),
    isCurrent && !here && green("← here"),
    forkedFrom !== undefined &&
      forkedFrom !== under &&
      dim(`from ${forkedFrom}${forkedFrom === node.parent ? "" : " (deleted)"}`),
    view.filter !== "everything" && view.filter !== "turns" && state.parent && dim(`at turn ${state.parent.atTurn}`),
    ...(node.standing ? showStanding(node.standing, view.colors) : []),
    dim(`${showTokens(node.tokens)} tokens`),
    node.tokens > 0 && dim(showCost(node)),
    dim(showDuration(node.activeMs)),
    node.directory && dim(`in ${inert(quotePath(node.directory))}`),
  ];
  return {
    name: bold(`● ${id}`),
    text: inert(titleOf(state)),
    notes: notes.filter((note) => typeof note === "string"),
    children: [
      ...node.forks.map((fork) => sessionLine(fork, id, view)),
      ...node.turns.flatMap((turn) => turnLines(turn, id, turn === here, view)),
    ],
  };
}

/** `first` is drawn before the line itself, and `rest` before what follows it. */
function fit({ name, text, notes, children }: Line, first: string, rest: string, width: number): string[] {
  // If the indentation would take over a third of the width, its outer levels are replaced by "…".
  const hidden = first.length - Math.max(6, Math.floor(width / 9) * 3);
  const shallow = (prefix: string) => (hidden > 0 ? `…${prefix.slice(hidden + 1)}` : prefix);
  const start = shallow(first) + name;
  const roomWith = (kept: string[]) => width - Bun.stringWidth([start, "", ...kept].join("  "));
  const kept = [...notes];
  while (kept.length > 0 && roomWith(kept) < Math.min(MIN_TEXT_WIDTH, Bun.stringWidth(text))) kept.pop();
  const moved = notes.slice(kept.length);
  const isCramped = roomWith(kept) < Math.min(MIN_TEXT_WIDTH / 3, Bun.stringWidth(text));
  const below = shallow(rest + (children.length > 0 ? "│ " : "  "));
  return [
    cut([start, isCramped ? "" : cut(text, roomWith(kept)), ...kept].filter(Boolean).join("  "), width),
    ...flow(isCramped && text ? [text, ...moved] : moved, width - below.length).map((line) => cut(below + line, width)),
  ];
}

export function showTree(roots: readonly SessionNode[], view: TreeView): string[] {
  const draw = (line: Line, first: string, rest: string): string[] => [
    ...fit(line, first, rest, view.width ?? Number.POSITIVE_INFINITY),
    ...line.children.flatMap((child, position) =>
      position === line.children.length - 1
        ? draw(child, `${rest}└─ `, `${rest}   `)
        : draw(child, `${rest}├─ `, `${rest}│  `),
    ),
  ];
  return roots.flatMap((root) => draw(sessionLine(root, undefined, view), "", ""));
}
