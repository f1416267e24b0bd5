/** The forest as a list of rows, folded and filtered. */
import type { Snippet } from "../../core/index/query";
import type { Journal } from "../../core/store/journal";
import { type Forest, type ForestNode, inheritedBy, recordOf } from "./forest";
import { marksOf } from "./marks";
import type { RowFilter, SelectableRow, State } from "./state";

export interface Row extends SelectableRow {
  /** `inherited` stands for the turns that a fork has from its parent. */
  kind: "session" | "inherited" | "turn";
  journal: Journal;
  /** 0 for a row that is no turn. */
  number: number;
  /** The lines of the tree that lead to it. */
  guide: string;
  /** Only among search results. */
  found?: Snippet;
}

interface RowNode extends Omit<Row, "guide" | "parent"> {
  children?: RowNode[];
}

export function keyOf(session: string, turn = 0): string {
  return turn > 0 ? `${session}/${turn}` : session;
}

const inheritedKey = (session: string) => `${session}/inherited`;

export function flatRow(journal: Journal, number = 0): Row {
  return { key: keyOf(journal.id, number), kind: number > 0 ? "turn" : "session", journal, number, guide: "" };
}

/** Reads no record unless the filter needs it. */
export function passes(journal: Journal, number: number, filter: RowFilter): boolean {
  if (filter === "labelled") return marksOf(journal).get(number)?.label !== undefined;
  return filter === "all" || (filter === "live" && !marksOf(journal).get(number)?.undone);
}

function numbers(first: number, last: number): number[] {
  return Array.from({ length: last - first + 1 }, (_, at) => first + at);
}

function inheritedNodes(journal: Journal, { filter, opened }: State): RowNode[] {
  if (inheritedBy(journal) === 0 || filter === "sessions") return [];
  const key = inheritedKey(journal.id);
  const isOpen = opened.get(key) ?? filter === "labelled";
  const children = numbers(1, isOpen ? inheritedBy(journal) : 0)
    .filter((number) => recordOf(journal, number) && passes(journal, number, filter))
    .map((number) => flatRow(journal, number));
  return isOpen && children.length === 0 ? [] : [{ key, kind: "inherited", journal, number: 0, isOpen, children }];
}

function sessionNodes(forest: Forest, { journal, forks }: ForestNode, state: State): RowNode[] {
  const { filter, opened } = state;
  const isSparse = filter === "labelled" || filter === "sessions";
  const canFold = forks.length > 0 || (filter !== "sessions" && journal.state.nextNumber > 1);
  const isOpen = canFold ? (opened.get(journal.id) ?? (isSparse || forest.isInFocus(journal))) : undefined;
  const node = { ...flatRow(journal), isOpen };
  if (isOpen === false) return [node];
  const hanging = Map.groupBy(forks, ({ stem }) => stem?.turn);
  const forksAt = (turn: number) => hanging.get(turn)?.flatMap((fork) => sessionNodes(forest, fork, state)) ?? [];
  const turns = numbers(inheritedBy(journal) + 1, journal.state.nextNumber - 1).flatMap((number): RowNode[] =>
    passes(journal, number, filter) ? [{ ...flatRow(journal, number), children: forksAt(number) }] : forksAt(number),
  );
  const children = [...inheritedNodes(journal, state), ...forksAt(0), ...turns];
  return filter === "labelled" && children.length === 0 ? [] : [{ ...node, children }];
}

export function treeRows(forest: Forest, state: State): Row[] {
  const rows: Row[] = [];
  const add = ({ children = [], ...node }: RowNode, guide: string, below: string, parent?: string) => {
    rows.push({ ...node, guide, parent });
    for (const child of children) {
      const [first, rest] = child === children.at(-1) ? ["└ ", "  "] : ["├ ", "│ "];
      add(child, below + first, below + rest, node.kind === "turn" ? parent : node.key);
    }
  };
  for (const root of forest.roots) for (const node of sessionNodes(forest, root, state)) add(node, "", "");
  return rows;
}

/** The session's own turns and the inherited ones. Their records are read only if some number may be missing. */
export function turnRows(journal: Journal): Row[] {
  const { nextNumber, liveTurns } = journal.state;
  const ended = numbers(1, nextNumber - 1).filter(
    (number) => liveTurns === nextNumber - 1 || recordOf(journal, number),
  );
  return ended.map((number) => flatRow(journal, number));
}

/** Selects a row, and opens whatever would hide it. */
export function reveal(forest: Forest, state: State, session: string, turn = 0): State {
  const opened = new Map(state.opened);
  const node = forest.nodes.get(session);
  if (node && turn > 0) opened.set(session, true);
  if (node && turn > 0 && turn <= inheritedBy(node.journal)) opened.set(inheritedKey(session), true);
  const above = new Set<ForestNode>();
  for (let stem = node?.stem; stem && !above.has(stem.node); stem = stem.node.stem) above.add(stem.node);
  for (const { journal } of above) opened.set(journal.id, true);
  return { ...state, opened, selected: keyOf(session, turn), scroll: 0 };
}
