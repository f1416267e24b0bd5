import { findSessions } from "../../core/query/list";
import { querySearch } from "../../core/query/search";
import { splitQuery } from "../../core/query/session-filter";
import type { Workspace } from "../../core/store/workspace";
import { type Forest, recordOf } from "./forest";
import { Indexer } from "./indexer";
import { marksOf } from "./marks";
import { flatRow, passes, type Row } from "./rows";
import type { RowFilter } from "./state";

export interface Results {
  rows: Row[];
  /** A higher limit would find more. */
  more: boolean;
  /** The index is only this far, in percent, so no turn has been searched yet. Ask again. */
  indexed?: number;
}

export interface SearchRequest {
  query: string;
  filter: RowFilter;
  limit: number;
  /** Only the turns of this session. */
  within?: string;
}

const indexer = new Indexer();

/**
 * Turns whose label holds the query, or whose number it is. The index knows neither. A number means a turn of the
 * current session.
 */
function namedTurns({ nodes, current }: Forest, { query, within, filter }: SearchRequest): Row[] {
  const name = query.trim().toLowerCase();
  const number = /^\d{1,9}$/.test(name) ? Number(name) : 0;
  return [...nodes.values()].flatMap(({ journal }) => {
    if (within && journal.id !== within) return [];
    const isNumbered = number > 0 && journal.id === (within ?? current) && recordOf(journal, number);
    const labelled = [...marksOf(journal).values()].filter((turn) => turn.label?.toLowerCase().includes(name));
    return [...new Set([...(isNumbered ? [number] : []), ...labelled.map((turn) => turn.number)])]
      .filter((named) => passes(journal, named, filter))
      .map((named) => flatRow(journal, named));
  });
}

export async function find(workspace: Workspace, forest: Forest, request: SearchRequest): Promise<Results> {
  const { query, filter, limit, within } = request;
  const terms = splitQuery(query);
  const rowsOf = (session: string, turn?: number) => {
    const journal = forest.nodes.get(session)?.journal;
    return journal ? [flatRow(journal, turn)] : [];
  };
  const matching = within ? [] : (await findSessions(workspace.host, workspace, { terms })).sessions;
  const sessions = matching.flatMap(({ id }) => rowsOf(id));
  if (filter === "sessions") return { rows: sessions, more: false };
  const searched = within ? [within] : undefined;
  const indexed = indexer.advance(workspace.repository, searched);
  if (indexed !== undefined) return { rows: sessions, more: false, indexed };
  const { hits, more } = querySearch(workspace.repository, terms, {
    sessions: searched,
    undone: filter !== "live",
    limit: filter === "labelled" ? Number.MAX_SAFE_INTEGER : limit,
  }).json;
  const named = namedTurns(forest, request);
  const turns = hits
    .flatMap((found) => rowsOf(found.session, found.turn).map((row) => ({ ...row, found })))
    .filter((row) => passes(row.journal, row.number, filter) && !named.some(({ key }) => key === row.key));
  return { rows: [...named, ...sessions, ...turns], more };
}
