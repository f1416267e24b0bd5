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
  /** Where it ran, and its place among the turns of all sessions. */
  directory: string;
  order: number;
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
  /** Turns that were undone without their files. */
  kept?: ModelTurn[];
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

/** The turns whose changes are in the session's files. */
function applied(session: ModelSession): ModelTurn[] {
  return [...live(session), ...(session.kept ?? [])].sort((a, b) => a.order - b.order);
}

let turnsMade = 0;

export function addTurn(session: ModelSession, after: Tree, merged?: string[]): void {
  const number = (session.turns.at(-1)?.number ?? 0) + 1;
  session.turns.push({
    id: `${session.id} ${number}`,
    number,
    directory: session.directory,
    order: ++turnsMade,
    before: session.files,
    after,
    undone: false,
    merged,
  });
  session.files = after;
  session.redo = [];
}

/** Back to the last turn that both have, then forward, less the paths that are there already or come full circle. */
export function switchEdits(from: ModelSession, to: ModelSession, files: Tree): Edit[] {
  const common = applied(from).filter(({ id }, at) => id === applied(to)[at]?.id).length;
  const forwards = applied(to)
    .slice(common)
    .flatMap(({ before, after }) => editsBetween(before, after));
  const edits = [...backwards(applied(from).slice(common)), ...forwards];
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

/** The fork's unmerged turns and the hand edits before them, less those edits that the target's worktree has had. */
export function mergeEdits(fork: ModelSession, target: ModelSession): Edit[] {
  const turns = unmerged(fork, target);
  const [first, last] = [turns[0], turns.at(-1)];
  if (!first || !last) return [];
  const had = applied(target).map(({ id }) => id);
  const previousOf = (turn: ModelTurn) => live(fork).findLast(({ number }) => number < turn.number);
  const kept = (fork.kept ?? []).filter(
    ({ id, order }) => !had.includes(id) && order > (previousOf(first)?.order ?? 0) && order < last.order,
  );
  const mergedEarlier = live(fork).filter(
    ({ id, number }) => number > (fork.parent?.atTurn ?? 0) && number < first.number && !had.includes(id),
  );
  const changed = new Set(
    mergedEarlier.flatMap(({ before, after }) => editsBetween(before, after).map(({ path }) => path)),
  );
  const joined: Edit[] = [];
  const add = (edit: Edit) => {
    const earlier = joined.findLast(({ path }) => path === edit.path);
    if (earlier && [edit.from, edit.to].includes(earlier.to)) earlier.to = edit.to;
    else joined.push({ ...edit });
  };
  for (const turn of [...turns, ...kept].sort((a, b) => a.order - b.order)) {
    const previous = previousOf(turn);
    // Edits before an inherited turn that the fork has since undone were the parent's.
    const dropped = fork.turns.find(
      ({ id, number }) =>
        number > (previous?.number ?? 0) && number < turn.number && target.turns.some((it) => it.id === id),
    );
    const start = kept.includes(turn) ? turn.before : (dropped?.before ?? previous?.after ?? fork.turns[0]?.before);
    const isKnown =
      turn.directory === target.directory ||
      live(target).some(({ directory, order }) => directory === turn.directory && order > turn.order);
    for (const edit of editsBetween(start ?? {}, turn.before)) if (!isKnown || changed.has(edit.path)) add(edit);
    for (const edit of editsBetween(turn.before, turn.after)) {
      changed.add(edit.path);
      add(edit);
    }
  }
  return joined.filter(({ from, to }) => from !== to);
}
