import type { Repository } from "../../git/repository/repository";
import { unlessUserError } from "../base/errors";
import type { SessionSummary } from "../index/summaries";
import type { Color, PullRequest, SettleRules } from "../model/organisation";
import type { Presence } from "../model/presence";
import type { SessionState } from "../model/state";
import { titleOf } from "../model/state";
import type { Usage } from "../model/transcript";
import { Journal } from "../store/journal";
import { currentSessionId, sessionDraft } from "../store/local";
import { projectFolder } from "../store/projects";
import { type Standing, standingOf } from "./standing";

export const GROUPS = ["pinned", "active", "settled"] as const;
export type Group = (typeof GROUPS)[number];

/** A session as it is listed. */
export interface SessionEntry extends Presence, Standing {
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
  /** Its `state` is not `idle`. */
  running: boolean;
  parent?: string;
  createdAt: number;
  /** The time of the latest change of any kind, including a rename or a tag. */
  updatedAt: number;
  workedAt: number;
  usage: Usage;
  agents: string[];
  models: string[];
  /** Every branch on which one of its own turns began or ended. */
  branches: string[];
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

/** By session id, for those with an open turn. That needs the agents' adapters, which are loaded only then. */
async function presenceAmong(
  repository: Repository,
  summaries: readonly SessionSummary[],
): Promise<Map<string, Presence>> {
  const open = summaries.flatMap(({ id, state }) => (state.running && Journal.open(repository, id)) || []);
  return open.length > 0 ? (await import("./presence")).presencesOf(open) : new Map();
}

export function withPresence(entry: SessionEntry, { state, tool, waitingFor }: Presence): SessionEntry {
  return { ...entry, running: state !== "idle", state, tool, waitingFor };
}

function groupOf({ archived, pinned }: SessionState): Group {
  if (archived) return "settled";
  return pinned ? "pinned" : "active";
}

function idleEntry(
  summary: SessionSummary,
  project: string,
  current: string | undefined,
  draft: string | undefined,
): SessionEntry {
  const { id, state, workedAt, agents, models, branches, home } = summary;
  const { agent, branch, worktree, unreviewed } = standingOf(summary);
  return {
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
    running: false,
    state: "idle",
    agent,
    branch,
    worktree,
    unreviewed,
    parent: state.parent?.session,
    createdAt: state.createdAt,
    updatedAt: state.updatedAt,
    workedAt,
    usage: state.usage,
    agents,
    models,
    branches,
    directory: home?.directory ?? state.origin?.directory ?? project,
    project,
    pullRequest: state.pullRequest,
    settleRules: state.settleRules,
    draft,
  };
}

export async function entriesOf(repository: Repository, summaries: readonly SessionSummary[]): Promise<SessionEntry[]> {
  const current = currentSessionId(repository);
  const drafts = await draftsAmong(repository, summaries);
  const presences = await presenceAmong(repository, summaries);
  const project = projectFolder(repository.location);
  return summaries.map((summary) => {
    const entry = idleEntry(summary, project, current, drafts.get(summary.id));
    const presence = presences.get(summary.id);
    return presence ? withPresence(entry, presence) : entry;
  });
}
