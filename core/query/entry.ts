import type { Repository } from "../../git/repository/repository";
import { asUserError } from "../base/errors";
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
  const candidates = summaries.filter(({ id, state }) => state.redo.length > 0 || stored.has(sessionDraft.ref(id)));
  const drafts = new Map<string, string | undefined>();
  if (candidates.length === 0) return drafts;
  const { draftOf } = await import("../store/draft");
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
  const open = summaries.flatMap(({ id, state }) => (state.running && Journal.open(repository, id)) || []);
  if (open.length === 0) return new Set();
  const { isAbandoned } = await import("./activity");
  return new Set(open.filter((journal) => !isAbandoned(journal)).map(({ id }) => id));
}

export async function entriesOf(repository: Repository, summaries: readonly SessionSummary[]): Promise<SessionEntry[]> {
  const current = currentSessionId(repository);
  const drafts = await draftsAmong(repository, summaries);
  const running = await runningAmong(repository, summaries);
  const project = projectFolder(repository.location);
  return summaries.map(({ id, state, workedAt, agents, models, home }) => ({
    id,
    title: titleOf(state),
    named: state.title !== undefined && !(state.parent && !state.renames && state.title.endsWith("(fork)")),
    group: state.archived ? "settled" : state.pinned ? "pinned" : "active",
    pinned: state.pinned ?? false,
    tags: state.tags ?? [],
    color: state.color,
    archivedAt: state.archived?.at,
    archiveReason: state.archived?.reason,
    turns: state.liveTurns,
    current: id === current,
    running: running.has(id),
    parent: state.parent?.session,
    createdAt: state.createdAt,
    updatedAt: state.updatedAt,
    workedAt,
    usage: state.usage,
    agents,
    models,
    directory: home?.directory ?? state.origin?.directory ?? project,
    project,
    pullRequest: state.pullRequest,
    settleRules: state.settleRules,
    draft: drafts.get(id),
  }));
}
