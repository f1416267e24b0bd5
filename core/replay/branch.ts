/** Which sessions belong to a branch of the project. */

import { byteLines, isBinary } from "../../git/base/text";
import {
  type CommittedChange,
  commitsOfBranch,
  committedChanges,
  defaultBranchName,
  findBranch,
} from "../../git/history/branch-changes";
import { shallowEnds } from "../../git/history/log";
import type { ObjectStore } from "../../git/objects/store";
import type { Repository } from "../../git/repository/repository";
import { type Change, isContent, knownChanges } from "../../git/snapshot/compare";
import { SnapshotView } from "../../git/snapshot/view";
import { UserError, unlessUserError } from "../base/errors";
import { liveTurns, type ProjectHead, type TurnRecord } from "../model/state";
import { ownTurns } from "../store/family";
import type { Journal } from "../store/journal";
import { revivedTurns } from "../store/revived-turns";
import { listSessions } from "../store/sessions";
import { filesAfter, hasFiles } from "./stages";

/** A shorter line, such as `return;`, turns up in anyone's work. */
const TELLING_LINE = 10;

export interface BranchSession {
  journal: Journal;
  /** It has turns that were made on the branch, or whose work was committed to it later. */
  reason: "made" | "committed";
}

function addedLines(objects: ObjectStore, from: string | undefined, to: string | undefined): Set<string> {
  const lines = (id: string | undefined) => {
    const content = id && objects.find(id)?.content;
    // Without spaces, quotes and closing marks, which a formatter may have changed on the way to the commit.
    const bare = content && !isBinary(content) ? byteLines(content).map((line) => line.replace(/[\s"';,]/g, "")) : [];
    return new Set(bare.filter((line) => line.length >= TELLING_LINE));
  };
  return lines(to).difference(lines(from));
}

/** The commit has the file as the turn left it, or adds at least half of the lines that the turn added. */
function isSameWork(objects: ObjectStore, change: Change, committed: readonly CommittedChange[]): boolean {
  const [from, to] = [change.from, change.to].map((entry) => (isContent(entry) ? entry.id : undefined));
  if (from === to || committed.length === 0) return false;
  if (committed.some((it) => it.to === to)) return true;
  const added = addedLines(objects, from, to);
  const kept = (it: CommittedChange) => addedLines(objects, it.from, it.to).intersection(added).size;
  return added.size > 0 && committed.some((it) => kept(it) * 2 >= added.size);
}

function wasCommitted(objects: ObjectStore, turn: TurnRecord, byPath: Map<string, CommittedChange[]>): boolean {
  if (!hasFiles(turn) || byPath.size === 0) return false;
  const { changes } = knownChanges(SnapshotView.of(objects, turn.spans[0].base), filesAfter(objects, turn));
  // Git keeps whole seconds.
  const isLater = ({ at }: CommittedChange) => at + 1000 > turn.at;
  return changes.some((change) => isSameWork(objects, change, byPath.get(change.path)?.filter(isLater) ?? []));
}

export interface Branch {
  name: string;
  /** A commit whose history is not the branch's own. By default, the default branch. */
  base?: string;
  /** The tip of a branch of another repository, such as a contributor's. Here its name may mean some other branch. */
  head?: string;
}

/** Oldest first. */
export async function sessionsOfBranch(
  repository: Repository,
  { name, base, head: foreignTip }: Branch,
): Promise<{ found: BranchSession[]; unreadable: string[]; notes: string[] }> {
  const { sessions, unreadable } = listSessions(repository);
  const head = repository.refs.head();
  const known = foreignTip ?? findBranch(repository, name);
  const tip = known ?? (head.branch === undefined ? head.commit : undefined);
  const trunk = base === undefined ? defaultBranchName(repository) : undefined;
  const from = base ?? (trunk && (trunk !== name || foreignTip) ? findBranch(repository, trunk) : undefined);
  const ownCommits = foreignTip ? commitsOfBranch(repository, foreignTip, from) : undefined;
  const isOnBranch = ({ branch, commit = "" }: ProjectHead) => branch === name && (ownCommits?.has(commit) ?? true);
  const since = sessions.reduce((first, { state }) => Math.min(first, state.createdAt), Date.now());
  const byPath = tip && sessions.length > 0 ? await committedChanges(repository, tip, from, since) : new Map();
  const ids = new Set(sessions.map(({ id }) => id));
  const reasonFor = (journal: Journal): BranchSession["reason"] | undefined => {
    // If a fork's parent is in this repository, the turns that both have count for the parent.
    const hasParent = ids.has(journal.state.parent?.session ?? "");
    const turns = hasParent ? [...revivedTurns(journal), ...ownTurns(journal)] : [...liveTurns(journal)];
    if (turns.some(({ project, projectAfter }) => isOnBranch(project) || isOnBranch(projectAfter))) return "made";
    return turns.some((turn) => wasCommitted(repository.objects, turn, byPath)) ? "committed" : undefined;
  };
  const found: BranchSession[] = [];
  for (const journal of sessions.toSorted((a, b) => a.state.createdAt - b.state.createdAt)) {
    const read = unlessUserError(() => ({ reason: reasonFor(journal) }));
    if (!read) unreadable.push(journal.id);
    else if (read.reason) found.push({ journal, reason: read.reason });
  }
  if (!tip && found.length === 0 && head.branch !== name)
    throw new UserError("not_found", `There is no branch "${name}".`, "Check its name, or fetch it first.");
  const notes: string[] = [];
  if (tip && !known) notes.push(`This clone has no branch "${name}", so the detached HEAD stands for it.`);
  if (!from && trunk !== name && shallowEnds(repository).length > 0)
    notes.push("This shallow clone has no base branch, so any work that is in its files counts. Give --base REV.");
  return { found, unreadable, notes };
}
