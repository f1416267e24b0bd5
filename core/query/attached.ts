/** What the user can attach to a session: notes, tags and a pull request. */

import type { Color, PullRequest } from "../model/organisation";
import type { SessionState } from "../model/state";
import type { Journal } from "../store/journal";

export interface NotesJson {
  session: string;
  text: string;
  /** 0 until the notes are first written. */
  version: number;
}

export function queryNotes(journal: Journal): NotesJson {
  return { session: journal.id, text: journal.notes(), version: journal.state.notes?.version ?? 0 };
}

export interface TagsJson {
  session: string;
  tags: string[];
  color?: Color;
}

export function queryTags({ id, tags = [], color }: SessionState): TagsJson {
  return { session: id, tags, color };
}

export interface PullRequestJson {
  session: string;
  pullRequest: PullRequest | null;
}

export function queryPullRequest({ id, pullRequest }: SessionState): PullRequestJson {
  return { session: id, pullRequest: pullRequest ?? null };
}
