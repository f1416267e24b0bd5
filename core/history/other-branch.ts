/** A turn's work may have been committed to a branch that is not checked out. Undo cannot reach it there. */
import { entryInTree } from "../../git/merge/git-share";
import { containsChange } from "../../git/merge/replay-change";
import { readCommit } from "../../git/objects/commit";
import { TreeReader } from "../../git/objects/tree";
import type { Repository } from "../../git/repository/repository";
import { type Change, reversed, touchesContent } from "../../git/snapshot/compare";
import type { TurnRecord } from "../model/state";

const BRANCHES = "refs/heads/";

export interface OtherBranch {
  branch: string;
  paths: string[];
}

/** The branch that holds some of the turns' changes which the files lack. `undoing` are those changes, reversed. */
export function branchWithWork(
  { refs, objects }: Repository,
  turns: readonly TurnRecord[],
  undoing: readonly Change[],
): OtherBranch | undefined {
  const missing = undoing.filter(touchesContent).map(reversed);
  const [oldest] = turns;
  if (!oldest || missing.length === 0) return undefined;
  const trees = new TreeReader(objects);
  const holds = (tree: string, change: Change) =>
    containsChange(objects, entryInTree(trees, tree, change.path, [change.to, change.from]), change);
  const here = refs.head().branch;
  const ranOn = new Set(turns.map(({ projectAfter }) => projectAfter.branch));
  const branches = Array.from(refs.list(BRANCHES), ([ref, id]) => ({ branch: ref.slice(BRANCHES.length), id }));
  branches.sort((a, b) => Number(ranOn.has(b.branch)) - Number(ranOn.has(a.branch)));
  const headTree = treeOf(refs.head().commit);
  function treeOf(id: string | undefined): string | undefined {
    return id && objects.has(id) ? readCommit(objects, id).tree : undefined;
  }
  const startTree = treeOf(oldest.project.commit);
  // A change that was committed before the turn, or is committed here too, says nothing about another branch.
  const telling = missing.filter((change) => ![headTree, startTree].some((tree) => tree && holds(tree, change)));
  for (const { branch, id } of telling.length > 0 ? branches : []) {
    if (branch === here || !id || !objects.has(id)) continue;
    const { tree, at } = readCommit(objects, id);
    // An older branch lacks a file that the turn deleted only because it never had it.
    const isRecent = at >= Math.floor(oldest.at / 1000) * 1000;
    const held = telling.filter((change) => (change.to || isRecent) && holds(tree, change));
    if (held.length > 0) return { branch, paths: [...new Set(held.map(({ path }) => path))] };
  }
  return undefined;
}
