/**
 * What git itself did to a worktree between two moments. A position is cheap to take, and git's reflog then tells a
 * commit, which writes no file, from a pull or a checkout, which does.
 */
import { lstatIfPresent, readIfPresent } from "../base/disk";
import { findGit, runGit } from "../base/system-git";
import { readCommit } from "../objects/commit";
import type { ReflogEntry } from "../refs/reflog";
import type { Repository } from "../repository/repository";

export interface GitPosition {
  /** HEAD's commit. */
  commit?: string;
  /** The length of HEAD's reflog in bytes, by which its later entries are found. */
  logSize?: number;
  /** The tree that an unfinished merge, rebase or cherry-pick has written, conflict markers included. */
  unfinished?: string;
}

/** Git changed the files from one tree to another. An absent tree is empty. */
export interface TreeUpdate {
  from?: string;
  to?: string;
  /** Git may have left the files alone, as `reset --soft` does. The update counts only where the files show it. */
  isDoubtful?: boolean;
}

export interface GitActivity {
  /** Oldest first. */
  updates: TreeUpdate[];
  /** The commits that were made from the worktree's files. */
  commits: string[];
  /** Commits were taken in by a command that never writes over uncommitted work, such as a pull. */
  hasMerged?: boolean;
}

const UNFINISHED_MARKERS = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "SQUASH_MSG", "rebase-merge"];

/** A `merge --squash` that could have been a fast-forward merges nothing. Its message lists the commits, tip first. */
function fastForwardSquash({ location, objects }: Repository, head: string | undefined): string | undefined {
  const message = readIfPresent(`${location.gitDir}/SQUASH_MSG`)?.toString() ?? "";
  const ids = Array.from(message.matchAll(/^commit ([0-9a-f]{40,64})\b/gm), ([, id = ""]) => id);
  const commits = ids.filter((id) => objects.has(id)).map((id) => readCommit(objects, id));
  return head && commits.some(({ parents }) => parents.includes(head)) ? commits[0]?.tree : undefined;
}

function unfinishedTree(repository: Repository, head: string | undefined): string | undefined {
  const { gitDir } = repository.location;
  const has = (name: string) => lstatIfPresent(`${gitDir}/${name}`) !== undefined;
  const tree = fastForwardSquash(repository, head) ?? readIfPresent(`${gitDir}/AUTO_MERGE`)?.toString().trim();
  if (!tree) return undefined;
  // Git leaves AUTO_MERGE behind after some operations that have finished. `cherry-pick -n` leaves only its message.
  return UNFINISHED_MARKERS.some(has) || (has("MERGE_MSG") && !has("REVERT_HEAD")) ? tree : undefined;
}

/** Given an `earlier` position, HEAD is read only if it may have moved. */
export function gitPosition(repository: Repository, earlier?: GitPosition): GitPosition {
  const logSize = lstatIfPresent(`${repository.location.gitDir}/logs/HEAD`)?.size;
  const isUnmoved = logSize !== undefined && logSize === earlier?.logSize;
  const commit = isUnmoved ? earlier.commit : repository.refs.head().commit;
  return { commit, logSize, unfinished: unfinishedTree(repository, commit) };
}

/** Where git keeps no reflog, or has shortened it, one entry without an action stands for all that happened. */
function movesBetween(repository: Repository, before: GitPosition, after: GitPosition): ReflogEntry[] {
  if (before.logSize === after.logSize && before.commit === after.commit) return [];
  const since = ({ logSize }: GitPosition) => (logSize === undefined ? [] : repository.refs.reflog("HEAD", logSize));
  // `after` may itself be in the past.
  const appended = since(before).slice(0, -since(after).length || undefined);
  if (appended.length > 0 && appended[0]?.from === before.commit) return appended;
  if (!after.commit || after.commit === before.commit) return [];
  const whole = repository.refs.reflog("HEAD");
  const log = whole.slice(0, whole.findLastIndex(({ to }) => to === after.commit) + 1);
  const start = log.findLastIndex(({ from }) => from === before.commit);
  return start >= 0 ? log.slice(start) : [{ from: before.commit, to: after.commit, action: "" }];
}

/** Commits of the worktree's own files. A revert counts too, since what it takes out is work that it destroys. */
const COMMITTING = /^(?:commit|revert)\b|^[^:]*\(continue\):/;
const MERGING = /^(?:pull|merge|rebase|cherry-pick|am)\b/;
const WRITING_FILES = /^(?:checkout|pull|merge|rebase|cherry-pick|am)\b/;

/** With no action to go by: a child of the old HEAD that was committed since then. */
function isFreshCommit({ objects }: Repository, { from, to }: ReflogEntry, since: number): boolean {
  for (let id: string | undefined = to; id !== from; ) {
    if (!id || !objects.has(id)) return false;
    const { parents, at } = readCommit(objects, id);
    if (parents.length > 1 || at < Math.floor(since / 1000) * 1000) return false;
    id = parents[0];
  }
  return true;
}

function mergeBase(repository: Repository, a: string, b: string): string | undefined {
  if (a === b) return a;
  if (!findGit(repository.env)) return undefined;
  return runGit(repository, ["merge-base", a, b], { accept: [1, 128] }).trim() || undefined;
}

export interface Since {
  /** When the work that is being followed began. */
  at: number;
  /** The newest commit that this work made, or else HEAD's commit when it began. */
  ownCommit?: string;
}

/**
 * The commits that a reset drops are destroyed work, which has to come back, so only what it gains is git's. But if it
 * keeps `ownCommit`, it drops only what git has brought since, as `git reset --hard ORIG_HEAD` does after a pull.
 */
function startOfReset(repository: Repository, from: string, to: string, ownCommit: string | undefined): string {
  if (ownCommit && mergeBase(repository, ownCommit, to) === ownCommit) return from;
  return mergeBase(repository, from, to) ?? to;
}

export function gitActivity(
  repository: Repository,
  before: GitPosition,
  after: GitPosition,
  since: Since,
): GitActivity {
  const { objects } = repository;
  const activity: GitActivity = { updates: [], commits: [] };
  const moves = movesBetween(repository, before, after);
  if (moves.length === 0 && before.unfinished === after.unfinished) return activity;
  const commits = moves.flatMap(({ from, to }) => (from ? [from, to] : [to]));
  if (!commits.every((id) => objects.has(id))) return activity;
  const treeOf = (commit: string | undefined) => commit && readCommit(objects, commit).tree;
  const add = (update: TreeUpdate) => {
    const last = activity.updates.at(-1);
    // A rebase goes to the new base and comes back commit by commit. Only where it ends up matters.
    if (last && last.to === update.from && last.isDoubtful === update.isDoubtful) last.to = update.to;
    else activity.updates.push(update);
  };
  let { unfinished } = before;
  for (const move of moves) {
    const { from, to, action } = move;
    if (action ? COMMITTING.test(action) : isFreshCommit(repository, move, since.at)) activity.commits.push(to);
    else if (unfinished || WRITING_FILES.test(action)) add({ from: unfinished ?? treeOf(from), to: treeOf(to) });
    else if (!from || !action.startsWith("reset")) add({ from: treeOf(from), to: treeOf(to), isDoubtful: true });
    else {
      const start = startOfReset(repository, from, to, activity.commits.at(-1) ?? since.ownCommit);
      add({ from: treeOf(start), to: treeOf(to), isDoubtful: true });
    }
    if (!unfinished && MERGING.test(action)) activity.hasMerged = true;
    unfinished = undefined;
  }
  if (after.unfinished) add({ from: unfinished ?? treeOf(after.commit), to: after.unfinished });
  return { ...activity, updates: activity.updates.filter(({ from, to }) => from !== to) };
}

/** The commits of the stash, newest first. */
export function stashCommits({ refs }: Repository): string[] {
  const entries = refs.reflog("refs/stash");
  return entries.map(({ to }) => to).reverse();
}

/** What applying a stash does to the files: its tracked changes, then its untracked files. */
export function stashUpdates({ objects }: Repository, stash: string): TreeUpdate[] {
  if (!objects.has(stash)) return [];
  const { tree, parents } = readCommit(objects, stash);
  const [base, , untracked] = parents.map((parent) => readCommit(objects, parent).tree);
  const tracked = { from: base, to: tree, isDoubtful: true };
  return untracked ? [tracked, { to: untracked, isDoubtful: true }] : [tracked];
}
