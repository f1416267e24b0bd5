import { commitsSince } from "../../git/history/log";
import type { Repository } from "../../git/repository/repository";
import { nameUpToFive } from "../base/errors";
import { preview } from "../base/text";
import type { TurnRecord } from "../model/state";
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

/** Taking files back never moves HEAD, which is worth saying when a turn had moved it. */
export async function notesOnCommits(repository: Repository, turns: readonly TurnRecord[]): Promise<string[]> {
  const notes: string[] = [];
  for (const { number, project, projectAfter } of turns) {
    if (project.commit === projectAfter.commit || !projectAfter.commit) continue;
    const made = await commitsSince(repository, projectAfter.commit, project.commit).catch(() => undefined);
    const what = made?.length
      ? `committed ${nameUpToFive(made.map(({ id, subject }) => `${id.slice(0, 7)} (${preview(subject, 50)})`))}`
      : `moved HEAD from ${project.commit?.slice(0, 7) ?? "no commit"} to ${projectAfter.commit.slice(0, 7)}`;
    notes.push(`Turn ${number} ${what}. HEAD, the index and your commits were left as they are.`);
  }
  return notes;
}
