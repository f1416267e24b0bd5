/** The views that span all projects. */

import { STATES } from "../../../core/model/presence";
import type { SessionEntry } from "../../../core/query/entry";
import { querySessions, selection } from "../../../core/query/list";
import { type ProjectHit, querySearch, type SearchJson, searchEveryProject } from "../../../core/query/search";
import { splitQuery } from "../../../core/query/session-filter";
import { GROUPINGS, queryUsage, type UsageJson } from "../../../core/query/usage";
import { findTurn } from "../../../core/store/find-turn";
import { projectFolder } from "../../../core/store/projects";
import { readTranscript } from "../../../core/store/turn-commit";
import { UsageError } from "../../framework/command";
import { leftOut } from "../../render/usage";
import { boundOf } from "../../shared/dates";
import type { Params } from "../params";
import { protectedFileFinder } from "../protected-calls";
import type { Site } from "../site";

export function projectsView(site: Site): { project: string }[] {
  return site.projects().map((location) => ({ project: projectFolder(location) }));
}

export interface SessionsView {
  /** Those that wait come first, then those at work. */
  sessions: SessionEntry[];
  total: number;
  unreadable: string[];
}

export async function sessionsView(site: Site, params: Params): Promise<SessionsView> {
  const select = selection({ terms: splitQuery(params.optional("filter") ?? "") });
  const listed = params.optional("settled")
    ? await querySessions(site.host, await site.here(), { allProjects: true, archived: true })
    : await site.board.look();
  const urgency = ({ state }: SessionEntry) => STATES.indexOf(state);
  const sessions = select("json" in listed ? listed.json.sessions : listed.sessions).sort(
    (a, b) => urgency(a) - urgency(b),
  );
  return {
    sessions: sessions.slice(0, params.number("limit", 100)),
    total: sessions.length,
    unreadable: listed.unreadable,
  };
}

export interface SearchView extends SearchJson {
  onlyUndone: boolean;
  unreadable: string[];
}

/** The index does not say which call a snippet is from, so a turn with a protected call gives none of its tools' text. */
async function withoutProtectedText(site: Site, hit: ProjectHit & { project: string }): Promise<ProjectHit> {
  if (hit.field !== "tool") return hit;
  const session = await site.session(hit.project, hit.session);
  const { journal } = session;
  const { items, subAgents = [] } = readTranscript(journal.repository.objects, findTurn(journal, String(hit.turn)));
  const calls = [...items, ...subAgents.flatMap((log) => log.items)];
  return calls.flatMap(protectedFileFinder(session)).length > 0 ? { ...hit, snippet: "", highlights: [] } : hit;
}

export async function searchView(site: Site, params: Params): Promise<SearchView> {
  const terms = [params.text("q")];
  const project = params.optional("project");
  const options = { undone: Boolean(params.optional("undone")), limit: params.number("limit", 30) };
  const { json, ...rest } = project
    ? querySearch((await site.project(project)).repository, terms, options)
    : await searchEveryProject(site.host, await site.here(), terms, options);
  const hits = json.hits.map((hit) => withoutProtectedText(site, { ...hit, project: hit.project ?? project ?? "" }));
  return { ...json, ...rest, hits: await Promise.all(hits) };
}

export interface UsageView extends UsageJson {
  /** What the total does not hold, in words. */
  leftOut: string[];
  unreadable: string[];
}

export async function usageView(site: Site, params: Params): Promise<UsageView> {
  const by = GROUPINGS.find((known) => known === params.text("by"));
  if (!by) throw new UsageError(`Usage is grouped by one of ${GROUPINGS.join(", ")}.`);
  const project = params.optional("project");
  const since = boundOf("since", params.optional("since"), site.host.now());
  const here = await (project ? site.project(project) : site.here());
  if (here?.problem) throw here.problem;
  const { json, unreadable } = await queryUsage(site.host, here, { by, since, allProjects: !project });
  return { ...json, leftOut: leftOut(json.total), unreadable };
}
