import type { Repository } from "../../git/repository/repository";
import type { Hit, SearchOptions } from "../index/search";
import { search } from "../index/search";

export interface SearchJson {
  /** Best first. */
  hits: Hit[];
  /** A higher limit would find more. */
  more: boolean;
  /** No turn has the words in a row, so the hits are the turns that have them all. */
  byWords: SearchFindings["byWords"];
}

type SearchFindings = ReturnType<typeof search>;

export interface SearchAnswer extends Pick<SearchFindings, "onlyUndone" | "unreadable"> {
  json: SearchJson;
}

export function querySearch(repository: Repository, terms: readonly string[], options?: SearchOptions): SearchAnswer {
  const { hits, more, byWords, onlyUndone, unreadable } = search(repository, terms, options);
  return { json: { hits, more, byWords }, onlyUndone, unreadable };
}
