import type { Repository } from "../../git/repository/repository";
import { byRank } from "../index/best-turns";
import { regexQuery } from "../index/query";
import { DEFAULT_HITS, type Hit, type SearchOptions, type SearchResult, search } from "../index/search";
import { projectFolder } from "../store/projects";
import type { Host, Workspace } from "../store/workspace";
import { readEveryProject } from "./projects";

export interface ProjectHit extends Hit {
  /** The project's folder, in a search of all projects. */
  project?: string;
}

export interface SearchJson extends Pick<SearchResult, "byWords" | "didYouMean"> {
  /** Best first. */
  hits: ProjectHit[];
  /** A higher limit would find more. */
  more: boolean;
}

export interface SearchAnswer extends Pick<SearchResult, "onlyUndone" | "unreadable"> {
  json: SearchJson;
}

export function querySearch(repository: Repository, terms: readonly string[], options?: SearchOptions): SearchAnswer {
  const { hits, more, byWords, didYouMean, onlyUndone, unreadable } = search(repository, terms, options);
  return { json: { hits, more, byWords, didYouMean }, onlyUndone, unreadable };
}

interface ProjectResult extends SearchResult {
  project: string;
}

/** A project that has the phrase puts out those that only have its words, as a turn does within a project. */
function merged(results: readonly ProjectResult[], limit: number): Omit<SearchAnswer, "unreadable"> {
  const withHits = results.filter(({ hits }) => hits.length > 0);
  const byWords = withHits.length > 0 && withHits.every((result) => result.byWords);
  const best = withHits.filter((result) => result.byWords === byWords);
  const hits = best
    .flatMap(({ ranked, project }) => ranked.map(({ hit, rank }) => ({ hit: { ...hit, project }, rank })))
    .sort((a, b) => byRank(a.rank, b.rank))
    .map(({ hit }) => hit);
  const more = hits.length > limit || best.some((result) => result.more);
  const hints = hits.length === 0 ? results : [];
  const didYouMean = hints.find((result) => result.didYouMean)?.didYouMean;
  return {
    json: { hits: hits.slice(0, limit), more, byWords, didYouMean },
    onlyUndone: hints.some((it) => it.onlyUndone),
  };
}

/** `here` is undefined outside any project. `unreadable` has the ids of sessions, and the folders of projects. */
export async function searchEveryProject(
  host: Host,
  here: Workspace | undefined,
  terms: readonly string[],
  options: Omit<SearchOptions, "sessions" | "file" | "offset">,
): Promise<SearchAnswer> {
  // Otherwise a bad pattern would be taken for a fault of each project.
  if (options.regex) regexQuery(terms);
  const { results, unreadable: lost } = await readEveryProject(host, here, ({ repository }) => ({
    ...search(repository, terms, options),
    project: projectFolder(repository.location),
  }));
  const unreadable = [...results.flatMap((result) => result.unreadable), ...lost];
  return { ...merged(results, options.limit ?? DEFAULT_HITS), unreadable };
}
