/** What a query finds: sessions as `sessions` would, and turns as `search` would. */
import { search } from "../../core/index/search";
import { findSessions } from "../../core/organise/list";
import { splitQuery } from "../../core/organise/query";
import type { Progress } from "../../core/progress";
import type { Workspace } from "../../core/workspace";
import { type Forest, recordOf } from "./forest";
import { flatRow, passes, type Row } from "./rows";
import type { Filter } from "./state";

export interface Results {
  rows: Row[];
  /** A higher limit would find more. */
  more: boolean;
}

export interface Request {
  query: string;
  filter: Filter;
  limit: number;
  /** Only the turns of this session. */
  within?: string;
  progress: Progress;
}

/** The index has neither a turn's number nor its label. */
function namedTurns(forest: Forest, { query, within = forest.current, filter }: Request): Row[] {
  const journal = forest.branches.get(within ?? "")?.journal;
  if (!journal) return [];
  const name = query.trim().toLowerCase();
  const rows: Row[] = [];
  const isNumber = /^\d{1,9}$/.test(name);
  for (let number = journal.head.nextNumber - 1; number > 0; number--) {
    const isNamed = isNumber ? number === Number(name) : recordOf(journal, number)?.label?.toLowerCase().includes(name);
    if (isNamed && recordOf(journal, number) && passes(journal, number, filter)) rows.push(flatRow(journal, number));
  }
  return rows;
}

export async function find(workspace: Workspace, forest: Forest, request: Request): Promise<Results> {
  const { query, filter, limit, within, progress } = request;
  const terms = splitQuery(query);
  const rowsOf = (session: string, turn?: number) => {
    const journal = forest.branches.get(session)?.journal;
    return journal ? [flatRow(journal, turn)] : [];
  };
  const matching = within ? [] : (await findSessions(workspace, { terms, readOnly: true })).sessions;
  const sessions = matching.flatMap(({ id }) => rowsOf(id));
  if (filter === "sessions") return { rows: sessions, more: false };
  const { hits, more } = search(workspace.repository, terms, {
    sessions: within ? [within] : undefined,
    undone: filter !== "live",
    limit: filter === "labelled" ? Number.MAX_SAFE_INTEGER : limit,
    progress,
  });
  const named = namedTurns(forest, request);
  const turns = hits
    .flatMap((found) => rowsOf(found.session, found.turn).map((row) => ({ ...row, found })))
    .filter((row) => passes(row.journal, row.number, filter) && !named.some(({ key }) => key === row.key));
  return { rows: [...named, ...sessions, ...turns], more };
}
