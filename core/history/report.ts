import type { LoggedCommit } from "../../git/history/log";
import { commitsSince } from "../../git/history/log";
import { entryInTree } from "../../git/merge/git-share";
import { readCommit } from "../../git/objects/commit";
import { compareTrees } from "../../git/objects/compare-trees";
import { TreeReader } from "../../git/objects/tree";
import type { Repository } from "../../git/repository/repository";
import { isContent } from "../../git/snapshot/compare";
import { SnapshotView } from "../../git/snapshot/view";
import { nameUpToFive, unlessDamaged } from "../base/errors";
import { shellWords } from "../base/shell-words";
import { preview } from "../base/text";
import { turnChangeSet } from "../changes/turn-changes";
import { lastCommitOf, type ProjectHead, type TurnRecord } from "../model/state";
import { subjectOf } from "../store/commit-format";
import type { FileReport } from "./move-files";

/** What undo, redo and revert did. */
export interface Report extends FileReport {
  session: string;
  /** Oldest first. */
  turns: TurnRecord[];
  /** The oldest turn's prompt, to be sent again. */
  prompt: string;
  canRedo: boolean;
  /** The agents whose own conversation still holds a turn that is undone. */
  rememberedBy?: string[];
  /** The oldest turn stands at this tool call. */
  part?: number;
}

function nameCommit({ id, subject }: LoggedCommit): string {
  return `${id.slice(0, 7)} (${preview(subject, 50)})`;
}

/** Newest first. Format 1 did not record them, so there they are the commits between the turn's two HEADs. */
async function commitsMadeBy(repository: Repository, turn: TurnRecord): Promise<LoggedCommit[]> {
  const { spans, project, projectAfter } = turn;
  const { objects } = repository;
  if (spans[0].git) {
    const made = spans.flatMap(({ git }) => git?.made ?? []).filter((id) => objects.find(id)?.type === "commit");
    return made.reverse().map((id) => ({ id, subject: subjectOf(readCommit(objects, id).message) }));
  }
  if (!projectAfter.commit || project.branch !== projectAfter.branch) return [];
  return (await commitsSince(repository, projectAfter.commit, project.commit).catch(() => undefined)) ?? [];
}

/** Whether, with the turn taken back, each file that its move of HEAD changed is as the new HEAD has it. */
function filesFollowHead(repository: Repository, turn: TurnRecord): boolean {
  const { objects } = repository;
  const trees = new TreeReader(objects);
  const [before, after] = [turn.project, turn.projectAfter].map(
    ({ commit }) => commit && readCommit(objects, commit).tree,
  );
  const atEnd = SnapshotView.of(objects, lastCommitOf(turn));
  const { changes } = turnChangeSet(repository, turn, { direction: "back" });
  const restored = new Map(changes.map(({ path, to }) => [path, to]));
  return compareTrees(trees, before, after).every((path) => {
    const entry = restored.has(path) ? restored.get(path) : atEnd.entry(path);
    return (isContent(entry) ? entry.id : undefined) === entryInTree(trees, after, path, [])?.id;
  });
}

/** The git command that puts HEAD back where a turn found it. */
function wayBack(repository: Repository, turn: TurnRecord): string[] | undefined {
  const { project, projectAfter } = turn;
  const commit = project.commit?.slice(0, 12);
  if (project.branch && project.branch !== projectAfter.branch) return ["git", "switch", project.branch];
  if (!commit) return undefined;
  if (project.branch !== projectAfter.branch) return ["git", "switch", "--detach", commit];
  if (!unlessDamaged(() => filesFollowHead(repository, turn))) return ["git", "reset", commit];
  // The files that git brought have to go with HEAD. `reset --keep` would refuse any file that was just rewritten.
  return ["git", "switch", ...(project.branch ? ["-C", project.branch] : ["--detach"]), commit];
}

function nameHead({ commit, branch }: ProjectHead, other: ProjectHead): string {
  return (branch !== other.branch && branch) || (commit?.slice(0, 7) ?? "no commit");
}

/** Taking files back never moves HEAD, which is worth saying when a turn had moved it. `turns` are oldest first. */
export async function notesOnCommits(repository: Repository, turns: readonly TurnRecord[]): Promise<string[]> {
  const notes: string[] = [];
  for (const turn of turns) {
    const { number, project, projectAfter } = turn;
    if (project.commit === projectAfter.commit && !turn.spans[0].git?.made) continue;
    const made = await commitsMadeBy(repository, turn);
    const what =
      made.length > 0
        ? `Turn ${number} committed ${nameUpToFive(made.map(nameCommit))}`
        : `HEAD moved from ${nameHead(project, projectAfter)} to ${nameHead(projectAfter, project)} during turn ${number}`;
    const { commit, branch } = repository.refs.head();
    // Once HEAD has moved on, going back would drop the commits that have been made since.
    const isStillThere = commit === projectAfter.commit && branch === projectAfter.branch && commit !== project.commit;
    const command = isStillThere && wayBack(repository, turn);
    const offer = command ? ` \`${shellWords(command)}\` moves HEAD back.` : "";
    notes.push(`${what}. HEAD, the index and your commits were left as they are.${offer}`);
  }
  return notes;
}
