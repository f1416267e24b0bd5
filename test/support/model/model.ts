/** What mendcode promises about files and timelines, in the plainest terms. It shares no code with the product. */

/** By path: `PERMISSIONS CONTENT` for a file, or `link TARGET`. Folders are implied. */
export type Tree = Record<string, string>;

export interface Edit {
  path: string;
  from?: string;
  to?: string;
}

export interface ModelTurn {
  /** The same in every session that has the turn. */
  id: string;
  number: number;
  before: Tree;
  after: Tree;
  undone: boolean;
  label?: string;
  /** The ids of the turns that a merge brought. */
  merged?: string[];
}

export interface ModelSession {
  id: string;
  directory: string;
  files: Tree;
  parent?: { id: string; atTurn: number };
  turns: ModelTurn[];
  /** Each undo that can be redone: its turns, and the edits that redo it. */
  redo: { turns: ModelTurn[]; edits: Edit[] }[];
}

export function put(tree: Tree, path: string, value: string | undefined): Tree {
  const { [path]: _, ...rest } = tree;
  return value ? { ...rest, [path]: value } : rest;
}

export function editsBetween(from: Tree, to: Tree): Edit[] {
  return Object.keys({ ...from, ...to })
    .filter((path) => from[path] !== to[path])
    .map((path) => ({ path, from: from[path], to: to[path] }));
}

/** The edits that take turns back, newest first. */
export function backwards(turns: readonly ModelTurn[]): Edit[] {
  return turns.toReversed().flatMap(({ before, after }) => editsBetween(after, before));
}

/** Undefined if a path is neither as an edit expects it nor as the edit leaves it. */
export function play(files: Tree, edits: readonly Edit[], force = false): Tree | undefined {
  let tree = files;
  for (const { path, from, to } of edits) {
    if (!force && tree[path] !== from && tree[path] !== to) return undefined;
    tree = put(tree, path, to);
  }
  return tree;
}

export function live({ turns }: ModelSession): ModelTurn[] {
  return turns.filter(({ undone }) => !undone);
}

export function addTurn(session: ModelSession, after: Tree, merged?: string[]): void {
  const number = (session.turns.at(-1)?.number ?? 0) + 1;
  session.turns.push({ id: `${session.id} ${number}`, number, before: session.files, after, undone: false, merged });
  session.files = after;
  session.redo = [];
}

/** Back to the last turn that both have, then forward, less the paths that are there already or come full circle. */
export function switchEdits(from: ModelSession, to: ModelSession, files: Tree): Edit[] {
  const common = live(from).filter(({ id }, at) => id === live(to)[at]?.id).length;
  const forwards = live(to)
    .slice(common)
    .flatMap(({ before, after }) => editsBetween(before, after));
  const edits = [...backwards(live(from).slice(common)), ...forwards];
  return edits.filter(({ path }) => {
    const chain = edits.filter((edit) => edit.path === path);
    return files[path] !== chain.at(-1)?.to && !chain.every(({ from }, at) => from === chain.at(at - 1)?.to);
  });
}

/** A fork's live turns that the target has never had. */
export function unmerged(fork: ModelSession, target: ModelSession): ModelTurn[] {
  const had = live(target).flatMap(({ id, merged = [] }) => [id, ...merged]);
  const isNew = ({ id, number }: ModelTurn) =>
    number > (fork.parent?.atTurn ?? 0) || !target.turns.some((it) => it.id === id);
  return live(fork).filter((turn) => isNew(turn) && !had.includes(turn.id));
}

/** From where the fork's unmerged work starts to where it ends, less the hand edits that the target has had too. */
export function mergeEdits(fork: ModelSession, target: ModelSession): Edit[] {
  const turns = unmerged(fork, target);
  const atTurn = fork.parent?.atTurn ?? 0;
  const previous = live(fork).findLast((turn) => !turns.includes(turn));
  const dropped = fork.turns.find(({ number, undone }) => undone && number <= atTurn);
  const start = (dropped && (previous?.number ?? 0) <= atTurn ? dropped.before : previous?.after) ?? {};
  const common = live(fork).map(({ id }) => id);
  const met = live(target).findLastIndex(({ id, merged = [] }) => [id, ...merged].some((it) => common.includes(it)));
  const had = [
    target.files,
    ...live(target)
      .slice(met + 1)
      .map(({ before }) => before),
  ];
  const base = turns
    .flatMap(({ before }, at) => editsBetween(turns[at - 1]?.after ?? start, before))
    .filter(({ path, to }) => had.some((files) => files[path] === to))
    .reduce((tree, { path, to }) => put(tree, path, to), start);
  return editsBetween(base, turns.at(-1)?.after ?? base);
}
