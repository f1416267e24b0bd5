import type { Repository } from "../../git/repository";
import { asUserError } from "../errors";
import type { SessionSummary } from "../index/summaries";
import type { Color, PullRequest, SettleRules } from "../model/organisation";
import { titleOf } from "../model/state";
import type { Usage } from "../model/transcript";
import { Journal } from "../store/journal";
import { currentSessionId, sessionDraft } from "../store/local";
import { projectFolder } from "../store/projects";

export const GROUPS = ["pinned", "active", "settled"] as const;
export type Group = (typeof GROUPS)[number];

/** A session as it is listed. */
export interface SessionEntry {
  id: string;
  title: string;
  /** Its title was given, and is not the first prompt or a fork's default. */
  named: boolean;
  group: Group;
  pinned: boolean;
  tags: string[];
  color?: Color;
  archivedAt?: number;
  archiveReason?: string;
  /** Live ones. */
  turns: number;
  /** In the worktree from which it was listed. */
  current: boolean;
  running: boolean;
  parent?: string;
  createdAt: number;
  /** Of any change, a rename or a tag included. */
  updatedAt: number;
  workedAt: number;
  usage: Usage;
  agents: string[];
  models: string[];
  /** Where it last ran. */
  directory: string;
  project: string;
  pullRequest?: PullRequest;
  settleRules?: SettleRules;
  draft?: string;
}

/** Only a session with a stored draft, or with an undo that gave a prompt back, is opened. */
async function draftsAmong(
  repository: Repository,
  summaries: readonly SessionSummary[],
): Promise<Map<string, string | undefined>> {
  const stored = repository.refs.list(sessionDraft.ref(""));
  const candidates = summaries.filter(({ id, head }) => head.redo.length > 0 || stored.has(sessionDraft.ref(id)));
  const drafts = new Map<string, string | undefined>();
  if (candidates.length === 0) return drafts;
  const { draftOf } = await import("../drive/draft");
  for (const { id } of candidates) {
    try {
      const journal = Journal.open(repository, id);
      drafts.set(id, journal && draftOf(journal)?.text);
    } catch (error) {
      // One damaged turn must not hide every session.
      if (!asUserError(error)) throw error;
    }
  }
  return drafts;
}

/** A turn whose agent is gone is not running. Telling that takes the adapters, which most listings never load. */
async function runningAmong(repository: Repository, summaries: readonly SessionSummary[]): Promise<Set<string>> {
  const open = summaries.flatMap(({ id, head }) => (head.running && Journal.open(repository, id)) || []);
  if (open.length === 0) return new Set();
  const { isAbandoned } = await import("../record/abandoned");
  return new Set(open.filter((journal) => !isAbandoned(journal)).map(({ id }) => id));
}

export async function entriesOf(repository: Repository, summaries: readonly SessionSummary[]): Promise<SessionEntry[]> {
  const current = currentSessionId(repository);
  const drafts = await draftsAmong(repository, summaries);
  const running = await runningAmong(repository, summaries);
  const project = projectFolder(repository.location);
  return summaries.map(({ id, head, workedAt, agents, models, home }) => ({
    id,
    title: titleOf(head),
    named: head.title !== undefined && !(head.parent && !head.renames && head.title.endsWith("(fork)")),
    group: head.archived ? "settled" : head.pinned ? "pinned" : "active",
    pinned: head.pinned ?? false,
    tags: head.tags ?? [],
    color: head.color,
    archivedAt: head.archived?.at,
    archiveReason: head.archived?.reason,
    turns: head.liveTurns,
    current: id === current,
    running: running.has(id),
    parent: head.parent?.session,
    createdAt: head.createdAt,
    updatedAt: head.updatedAt,
    workedAt,
    usage: head.usage,
    agents,
    models,
    directory: home?.directory ?? head.origin?.directory ?? project,
    project,
    pullRequest: head.pullRequest,
    settleRules: head.settleRules,
    draft: drafts.get(id),
  }));
}
