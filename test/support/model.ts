/** What mendcode promises about files and timelines, in the plainest terms. It shares no code with the product. */

/** By path: `PERMISSIONS CONTENT` for a file, or `link TARGET`. Folders are implied. */
export type Tree = Record<string, string>;

export interface Edit {
  path: string;
  from?: string;
  to?: string;
}

export interface ModelTurn {
  number: number;
  before: Tree;
  after: Tree;
  undone: boolean;
  label?: string;
}

export interface ModelSession {
  id: string;
  directory: string;
  files: Tree;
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

export function addTurn(session: ModelSession, after: Tree): void {
  const number = (session.turns.at(-1)?.number ?? 0) + 1;
  session.turns.push({ number, before: session.files, after, undone: false });
  session.files = after;
  session.redo = [];
}
