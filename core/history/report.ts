import type { LoggedCommit } from "../../git/history/log";
import { commitsSince } from "../../git/history/log";
import { readCommit } from "../../git/objects/commit";
import type { Repository } from "../../git/repository/repository";
import { nameUpToFive, unlessDamaged, unlessUserError } from "../base/errors";
import { shellWords } from "../base/shell-words";
import { preview } from "../base/text";
import { commitMarks } from "../changes/committed";
import type { ProjectHead, TurnRecord } from "../model/state";
import { subjectOf } from "../store/commit-format";
import { nameTurns } from "../store/find-turn";
import type { FileReport } from "./move-files";
import { wayBack } from "./way-back";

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
  /** The turns were undone already, and only their protected files have changed now. */
  wasUndone?: boolean;
}

function nameCommit({ id, subject }: LoggedCommit): string {
  return `${id.slice(0, 7)} (${preview(subject, 50)})`;
}

/** Newest first. Format 1 did not record them, so there they are the commits between the turn's two HEADs. */
async function commitsMadeDuring(repository: Repository, turn: TurnRecord): Promise<LoggedCommit[]> {
  const { spans, project, projectAfter } = turn;
  const { objects } = repository;
  if (spans[0].git) {
    const made = spans.flatMap(({ git }) => git?.made ?? []).filter((id) => objects.find(id)?.type === "commit");
    return made.reverse().map((id) => ({ id, subject: subjectOf(readCommit(objects, id).message) }));
  }
  if (!projectAfter.commit || project.branch !== projectAfter.branch) return [];
  return (await commitsSince(repository, projectAfter.commit, project.commit).catch(() => undefined)) ?? [];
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
    const made = await commitsMadeDuring(repository, turn);
    // Git does not say who committed. It may have been the user, while a call waited for permission.
    const what =
      made.length > 0
        ? `${nameUpToFive(made.map(nameCommit))} ${made.length > 1 ? "were" : "was"} committed during turn ${number}`
        : `HEAD moved from ${nameHead(project, projectAfter)} to ${nameHead(projectAfter, project)} during turn ${number}`;
    const { commit, branch } = repository.refs.head();
    // Once HEAD has moved on, going back would drop the commits that have been made since.
    const isStillThere = commit === projectAfter.commit && branch === projectAfter.branch && commit !== project.commit;
    const way = isStillThere && unlessDamaged(() => wayBack(repository, turn));
    const offer = way ? ` \`${shellWords(way.command)}\` ${way.effect}.` : "";
    notes.push(`${what}. HEAD, the index and your commits were left as they are.${offer}`);
  }
  return notes;
}

/** For turns that were committed after they ended. Ask before their files are moved. `turns` are oldest first. */
export function notesOnCommitted(repository: Repository, turns: readonly TurnRecord[]): string[] {
  const unmentioned = turns.filter(({ project, projectAfter }) => project.commit === projectAfter.commit);
  const marks = unmentioned.length > 0 ? unlessUserError(() => commitMarks(repository, turns)) : undefined;
  const numbers = unmentioned.map(({ number }) => number).filter((number) => marks?.has(number));
  if (numbers.length === 0) return [];
  const inPart = numbers.every((number) => marks?.get(number)?.partlyCommitted) ? "partly " : "";
  return [
    `The work of ${nameTurns(numbers)} was ${inPart}committed. HEAD keeps it, so git shows its removal as a new change.`,
  ];
}
