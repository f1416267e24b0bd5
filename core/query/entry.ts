import type { Repository } from "../../git/repository/repository";
import { unlessUserError } from "../base/errors";
import type { SessionSummary } from "../index/summaries";
import type { Color, PullRequest, SettleRules } from "../model/organisation";
import type { SessionState } from "../model/state";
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
  /** Someone chose the title. It is not the first prompt, nor a fork's default title. */
  named: boolean;
  group: Group;
  pinned: boolean;
  tags: string[];
  color?: Color;
  archivedAt?: number;
  archiveReason?: string;
  /** How many turns are live. */
  turns: number;
  /** This is the current session of the worktree in which the list was asked for. */
  current: boolean;
  running: boolean;
  parent?: string;
  createdAt: number;
  /** The time of the latest change of any kind, including a rename or a tag. */
  updatedAt: number;
  workedAt: number;
  usage: Usage;
  agents: string[];
  models: string[];
  /** The folder in which the session last ran. */
  directory: string;
  project: string;
  pullRequest?: PullRequest;
  settleRules?: SettleRules;
  draft?: string;
}

/** Draft texts by session id. For speed, a journal is opened only if it has a stored draft or an undone prompt. */
async function draftsAmong(
  repository: Repository,
  summaries: readonly SessionSummary[],
): Promise<Map<string, string | undefined>> {
  const stored = new Set(sessionDraft.keys(repository));
  const candidates = summaries.filter(({ id, state }) => state.redo.length > 0 || stored.has(id));
  const drafts = new Map<string, string | undefined>();
  if (candidates.length === 0) return drafts;
  const { draftOf } = await import("../store/draft");
  for (const { id } of candidates) {
    // One damaged turn must not hide every session.
    const draft = unlessUserError(() => {
      const journal = Journal.open(repository, id);
      return journal && draftOf(journal);
    });
    drafts.set(id, draft?.text);
  }
  return drafts;
}

/**
 * The ids of the sessions that are really running: a turn whose agent is gone does not count. Telling the two apart
 * needs the agents' adapters, so those are loaded only if some turn is open.
 */
async function runningAmong(repository: Repository, summaries: readonly SessionSummary[]): Promise<Set<string>> {
  const open = summaries.flatMap(({ id, state }) => (state.running && Journal.open(repository, id)) || []);
  if (open.length === 0) return new Set();
  const { isAbandoned } = await import("./activity");
  return new Set(open.filter((journal) => !isAbandoned(journal)).map(({ id }) => id));
}

function groupOf({ archived, pinned }: SessionState): Group {
  if (archived) return "settled";
  return pinned ? "pinned" : "active";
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
    group: groupOf(state),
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
