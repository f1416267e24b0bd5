import type { Location } from "../../git/base/location";
import { userErrorOrThrow } from "../base/errors";
import type { Progress } from "../base/progress";
import { type SessionSummary, sessionSummaries } from "../index/summaries";
import { sessionDraft } from "../store/local";
import { knownProjects, projectFolder, registerProject } from "../store/projects";
import { type Host, type Workspace, workspaceAt } from "../store/workspace";
import { entriesOf, GROUPS, type SessionEntry } from "./entry";
import { parseQuery } from "./session-filter";
import { dueReason, isEmpty, isLeftOver } from "./settle-rules";

export const SORTS = ["recent", "created", "name"] as const;
export type Sort = (typeof SORTS)[number];

export interface ListOptions {
  /** See `splitQuery` for a query that is one line. */
  terms?: readonly string[];
  sort?: Sort;
  named?: boolean;
  /** Only those that were worked on at or after this time. */
  since?: number;
  /** Only those with a turn on this branch. */
  branch?: string;
  /** Only those with an unsent prompt. */
  drafts?: boolean;
  /** List the sessions of every project that the user has recorded. */
  allProjects?: boolean;
  /** Reports progress while the index catches up with new turns. */
  progress?: Progress;
}

export interface SessionList {
  /** Pinned, then active, then settled. */
  sessions: SessionEntry[];
  /** By project, the sessions that a rule would settle now or that were left empty. `tidySessions` deals with them. */
  untidy: { workspace: Workspace; sessions: SessionSummary[] }[];
  /** What could not be read: the ids of sessions, and the folders of projects. */
  unreadable: string[];
}

export async function listProject(
  workspace: Workspace,
  progress: Progress | undefined,
): Promise<SessionList & { summaries: SessionSummary[] }> {
  const { repository, host } = workspace;
  const { sessions, unreadable } = sessionSummaries(repository, progress);
  const now = host.now();
  const hasDraft = (id: string) => Boolean(sessionDraft.read(repository, id)?.text);
  const untidy = sessions.filter((it) => dueReason(it, now) || (isLeftOver(it.state, now) && !hasDraft(it.id)));
  const listed = sessions.filter(({ id, state }) => !isEmpty(state) || hasDraft(id));
  // Recording registers a project too, but sessions also arrive by a fetch or a clone, and projects are moved.
  if (listed.length > 0) registerProject(repository);
  return {
    sessions: await entriesOf(repository, listed),
    summaries: listed,
    untidy: untidy.length > 0 ? [{ workspace, sessions: untidy }] : [],
    unreadable,
  };
}

async function listOtherProject(host: Host, location: Location, progress: Progress | undefined): Promise<SessionList> {
  try {
    const list = await listProject(await workspaceAt(host, location), progress);
    return { ...list, sessions: list.sessions.map((session) => ({ ...session, current: false })) };
  } catch (error) {
    userErrorOrThrow(error);
    return { sessions: [], untidy: [], unreadable: [projectFolder(location)] };
  }
}

function orderBy(sort: Sort): (a: SessionEntry, b: SessionEntry) => number {
  if (sort === "recent") return (a, b) => b.workedAt - a.workedAt;
  if (sort === "created") return (a, b) => b.createdAt - a.createdAt;
  const { compare } = new Intl.Collator("en", { numeric: true, sensitivity: "base" });
  return (a, b) => compare(a.title, b.title);
}

/** Returns the function that filters and orders sessions. A faulty query is refused at once. */
export function selection({
  terms = [],
  sort = "recent",
  named,
  since = 0,
  branch,
  drafts,
}: ListOptions): (sessions: SessionEntry[]) => SessionEntry[] {
  const matches = parseQuery(terms);
  const order = orderBy(sort);
  return (sessions) =>
    sessions
      .filter((it) => (it.named || !named) && (it.running || it.workedAt >= since))
      .filter((it) => !drafts || Boolean(it.draft))
      .filter((it) => (branch === undefined || it.branches.includes(branch)) && matches(it))
      .sort((a, b) => GROUPS.indexOf(a.group) - GROUPS.indexOf(b.group) || order(a, b));
}

/** `here` is undefined when the command runs outside any project. */
export async function findSessions(
  host: Host,
  here: Workspace | undefined,
  options: ListOptions = {},
): Promise<SessionList> {
  const { allProjects, progress } = options;
  const select = selection(options);
  const lists: SessionList[] = here ? [await listProject(here, progress)] : [];
  for (const location of allProjects ? knownProjects(host.env) : []) {
    if (location.commonDir !== here?.repository.location.commonDir)
      lists.push(await listOtherProject(host, location, progress));
  }
  return {
    sessions: select(lists.flatMap(({ sessions }) => sessions)),
    untidy: lists.flatMap(({ untidy }) => untidy),
    unreadable: lists.flatMap(({ unreadable }) => unreadable),
  };
}

export interface SessionsJson {
  sessions: SessionEntry[];
  /** How many settled sessions were left out. */
  settled?: number;
}

export interface ListedSessions extends Omit<SessionList, "sessions"> {
  json: SessionsJson;
  settled: SessionEntry[];
}

/** The pinned and active sessions, or with `archived` the settled ones. */
export async function querySessions(
  host: Host,
  here: Workspace | undefined,
  { archived, ...options }: ListOptions & { archived?: boolean } = {},
): Promise<ListedSessions> {
  const { sessions, untidy, unreadable } = await findSessions(host, here, options);
  const settled = sessions.filter(({ group }) => group === "settled");
  const open = sessions.filter(({ group }) => group !== "settled");
  const json = archived ? { sessions: settled } : { sessions: open, settled: settled.length || undefined };
  return { json, settled, untidy, unreadable };
}
