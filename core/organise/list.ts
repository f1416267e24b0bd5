import type { Location } from "../../git/discovery";
import { asUserError } from "../errors";
import { sessionSummaries } from "../index/summaries";
import type { Progress } from "../progress";
import { sessionDraft } from "../store/local";
import { knownProjects, projectFolder, registerProject } from "../store/projects";
import { type Host, type Workspace, workspaceAt } from "../workspace";
import { entriesOf, GROUPS, type SessionEntry } from "./entry";
import { parseQuery } from "./query";
import { dueReason, isEmpty, isLeftOver } from "./rules";
import type { AutoSettled } from "./tidy";

export const SORTS = ["recent", "created", "name"] as const;
export type Sort = (typeof SORTS)[number];

export interface ListOptions {
  /** See `splitQuery` for a query that is one line. */
  terms?: readonly string[];
  sort?: Sort;
  named?: boolean;
  /** Write nothing to the history: apply no settle rules, and leave empty sessions where they are. */
  readOnly?: boolean;
  /** Of the index, if it has to catch up. */
  progress?: Progress;
}

export interface SessionList {
  /** Pinned, then active, then settled. */
  sessions: SessionEntry[];
  /** What their rules settled just now. */
  settledNow: AutoSettled[];
  /** Ids of sessions, and folders of projects. */
  unreadable: string[];
}

async function collect(workspace: Workspace, { readOnly, progress }: ListOptions): Promise<SessionList> {
  const { repository, host } = workspace;
  let found = sessionSummaries(repository, progress);
  let settledNow: AutoSettled[] = [];
  const now = host.now();
  const hasDraft = (id: string) => Boolean(sessionDraft.read(repository, id)?.text);
  const due = found.sessions.filter((it) => dueReason(it, now) || (isLeftOver(it.head, now) && !hasDraft(it.id)));
  if (due.length > 0 && !readOnly) {
    settledNow = (await import("./tidy")).tidySessions(workspace, due);
    found = sessionSummaries(repository);
  }
  const listed = found.sessions.filter(({ id, head }) => !isEmpty(head) || hasDraft(id));
  // Sessions also arrive by a fetch or a clone, and a project can be moved.
  if (listed.length > 0) registerProject(repository);
  return { sessions: await entriesOf(repository, listed), settledNow, unreadable: found.unreadable };
}

function orderBy(sort: Sort): (a: SessionEntry, b: SessionEntry) => number {
  if (sort === "recent") return (a, b) => b.workedAt - a.workedAt;
  if (sort === "created") return (a, b) => b.createdAt - a.createdAt;
  const { compare } = new Intl.Collator("en", { numeric: true, sensitivity: "base" });
  return (a, b) => compare(a.title, b.title);
}

/** The query is parsed first, so that a faulty one changes nothing. */
async function narrowed(options: ListOptions, gather: () => Promise<SessionList[]>): Promise<SessionList> {
  const matches = parseQuery(options.terms ?? []);
  const lists = await gather();
  const order = orderBy(options.sort ?? "recent");
  return {
    sessions: lists
      .flatMap(({ sessions }) => sessions)
      .filter((session) => (session.named || !options.named) && matches(session))
      .sort((a, b) => GROUPS.indexOf(a.group) - GROUPS.indexOf(b.group) || order(a, b)),
    settledNow: lists.flatMap(({ settledNow }) => settledNow),
    unreadable: lists.flatMap(({ unreadable }) => unreadable),
  };
}

/** Outside any project there is no workspace, and so no session. */
export function findSessions(workspace: Workspace | undefined, options: ListOptions = {}): Promise<SessionList> {
  return narrowed(options, async () => (workspace ? [await collect(workspace, options)] : []));
}

async function collectElsewhere(host: Host, location: Location, options: ListOptions): Promise<SessionList> {
  try {
    const list = await collect(await workspaceAt(host, location), options);
    return { ...list, sessions: list.sessions.map((session) => ({ ...session, current: false })) };
  } catch (error) {
    if (!asUserError(error)) throw error;
    return { sessions: [], settledNow: [], unreadable: [projectFolder(location)] };
  }
}

export function findSessionsEverywhere(
  host: Host,
  here: Workspace | undefined,
  options: ListOptions,
): Promise<SessionList> {
  return narrowed(options, async () => {
    const lists = here ? [await collect(here, options)] : [];
    for (const location of knownProjects(host.env)) {
      if (location.commonDir !== here?.repository.location.commonDir)
        lists.push(await collectElsewhere(host, location, options));
    }
    return lists;
  });
}
