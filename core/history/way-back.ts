/** The git command to offer once a turn that moved HEAD is taken back. It has to work on the files as they are then. */
import { startOfRebase, stoppedCommand, worktreeWith } from "../../git/history/checkouts";
import { nearestAncestors } from "../../git/history/log";
import { entryInTree } from "../../git/merge/git-share";
import { readCommit } from "../../git/objects/commit";
import { compareTrees } from "../../git/objects/compare-trees";
import { TreeReader } from "../../git/objects/tree";
import type { Repository } from "../../git/repository/repository";
import { isContent } from "../../git/snapshot/compare";
import { SnapshotView } from "../../git/snapshot/view";
import { turnChangeSet } from "../changes/turn-changes";
import { lastCommitOf, type TurnRecord } from "../model/state";

export interface WayBack {
  command: string[];
  /** What it does, as the rest of a sentence. */
  effect: string;
}

/** The files that a turn's move of HEAD changed, once the turn is taken back. */
interface MovedFiles {
  areAsIn(commit: string | undefined): boolean;
  /** Some of them hold what git brought, which undo leaves. */
  hasBrought: boolean;
}

function movedFiles(repository: Repository, turn: TurnRecord): MovedFiles {
  const { objects } = repository;
  const trees = new TreeReader(objects);
  const treeOf = (commit: string | undefined) => commit && readCommit(objects, commit).tree;
  const paths = [...compareTrees(trees, treeOf(turn.project.commit), treeOf(turn.projectAfter.commit))];
  const atEnd = SnapshotView.of(objects, lastCommitOf(turn));
  const { changes, skipped } = turnChangeSet(repository, turn, { direction: "back" });
  const restored = new Map(changes.map(({ path, to }) => [path, to]));
  const brought = new Set(skipped.filter(({ reason }) => reason === "git").map(({ path }) => path));
  const areAsIn = (commit: string | undefined) => {
    const tree = treeOf(commit);
    return paths.every((path) => {
      const entry = restored.has(path) ? restored.get(path) : atEnd.entry(path);
      return (isContent(entry) ? entry.id : undefined) === entryInTree(trees, tree, path, [])?.id;
    });
  };
  return { areAsIn, hasBrought: paths.some((path) => brought.has(path)) };
}

function back(...words: string[]): WayBack {
  return { command: ["git", ...words], effect: "moves HEAD back" };
}

/** Undefined if no single command would do. */
export function wayBack(repository: Repository, turn: TurnRecord): WayBack | undefined {
  const { project, projectAfter } = turn;
  const { branch } = project;
  if (!project.commit) return undefined;
  if (stoppedCommand(repository))
    return startOfRebase(repository) === project.commit ? back("rebase", "--abort") : undefined;
  const commit = project.commit.slice(0, 12);
  const files = movedFiles(repository, turn);
  const followHead = files.areAsIn(projectAfter.commit);
  if (branch !== projectAfter.branch) {
    const isFree =
      branch && repository.refs.list("refs/heads/").has(`refs/heads/${branch}`) && !worktreeWith(repository, branch);
    // A plain switch refuses to touch a file that the undo has rewritten.
    return back("switch", ...(followHead ? [] : ["--merge"]), ...(isFree ? [branch] : ["--detach", commit]));
  }
  // The files that git brought have to go with HEAD. `reset --keep` would refuse any file that was just rewritten.
  if (followHead) return back("switch", ...(branch ? ["-C", branch] : ["--detach"]), commit);
  if (!files.hasBrought) return back("reset", commit);
  // A reset to the start would leave what git brought as uncommitted edits, on which the next pull stops.
  const made = turn.spans.flatMap(({ git }) => git?.made ?? []);
  const brought = nearestAncestors(repository, projectAfter.commit, made.length).find(files.areAsIn);
  if (!brought) return undefined;
  return { command: ["git", "reset", brought.slice(0, 12)], effect: "drops those commits and keeps what git brought" };
}
