/** What a listing needs of every session, cached by the tips of its refs. No conversation is read for it. */
import type { Database } from "bun:sqlite";
import { GitError } from "../../git/base/errors";
import { compareText } from "../../git/base/paths";
import type { Repository } from "../../git/repository/repository";
import type { Progress } from "../base/progress";
import type { SessionState } from "../model/state";
import { Journal } from "../store/journal";
import { type Home, sessionHome } from "../store/local";
import { type Cache, withCache, writing } from "./database";
import { recordsOf, shardsOf, tipsBelow } from "./shards";

export const SUMMARIES: Cache = {
  name: "sessions",
  version: 2,
  schema: "CREATE TABLE summaries (session TEXT PRIMARY KEY, tips TEXT, summary TEXT, shards TEXT)",
};

export interface SessionSummary {
  id: string;
  state: SessionState;
  /** When the session's last own turn ran, or else when the session was made. Labels and pins do not count. */
  workedAt: number;
  /** The agents and models of all its turns, each once, with the most recently used last. */
  agents: string[];
  models: string[];
  /** Where it was last recorded on this machine. */
  home?: Pick<Home, "worktree" | "directory">;
}

interface ShardFacts {
  tree: string;
  endedAt: number;
  agents: string[];
  models: string[];
}

interface Row {
  session: string;
  tips: string;
  summary: string;
}

/** Keeps the last of each name: a, b, a gives b, a. */
function distinct(names: readonly (string | undefined)[]): string[] {
  return [...new Set(names.toReversed())].filter((name) => name !== undefined).reverse();
}

function factsOf(journal: Journal, shard: number, tree: string): ShardFacts {
  const turns = [...recordsOf(journal.repository.objects, shard, tree).keys()].flatMap((it) => journal.turn(it) ?? []);
  const own = turns.filter(({ number }) => number > (journal.state.parent?.atTurn ?? 0));
  return {
    tree,
    endedAt: Math.max(0, ...own.map(({ endedAt }) => endedAt)),
    agents: distinct(turns.filter(({ kind }) => kind === "turn").map(({ agent }) => agent)),
    models: distinct(turns.map(({ model }) => model)),
  };
}

function summarise(repository: Repository, id: string, tip: string, known: readonly ShardFacts[]) {
  const shards = shardsOf(repository.objects, tip);
  const journal = new Journal(repository, id, tip);
  const { state } = journal;
  const facts = Array.from(
    shards,
    ([shard, tree]) => known.find((it) => it.tree === tree) ?? factsOf(journal, shard, tree),
  );
  const home = sessionHome.read(repository, id);
  const summary: SessionSummary = {
    id,
    state,
    workedAt: state.running ? state.updatedAt : Math.max(0, ...facts.map(({ endedAt }) => endedAt)) || state.createdAt,
    agents: distinct([...facts.flatMap(({ agents }) => agents), state.running?.agent]),
    models: distinct(facts.flatMap(({ models }) => models)),
    home: home && { worktree: home.worktree, directory: home.directory },
  };
  return { summary, facts };
}

/** Compares the rows with the refs. `wanted` has each session's tips, and `current` the rows that still match them. */
function survey(repository: Repository, database: Database) {
  const journals = tipsBelow(repository);
  const homeOf = (id: string) => Bun.hash(sessionHome.text(repository, id) ?? "");
  const wanted = new Map(Array.from(journals, ([id, tip]) => [id, `${tip} ${homeOf(id)}`]));
  const rows = database.query<Row, []>("SELECT session, tips, summary FROM summaries").all();
  const current = new Map(rows.filter((row) => wanted.get(row.session) === row.tips).map((row) => [row.session, row]));
  return { journals, wanted, rows, current };
}

function catchUp(repository: Repository, database: Database, progress?: Progress): Summaries {
  const { journals, wanted, rows, current } = survey(repository, database);
  const found: Summaries = { sessions: parsed([...current.values()]), unreadable: [] };
  const known = new Map<string, ShardFacts[]>();
  const take = database.query<{ shards: string }, [string]>("DELETE FROM summaries WHERE session = ? RETURNING shards");
  for (const { session } of rows) {
    if (!current.has(session)) known.set(session, JSON.parse(take.all(session)[0]?.shards ?? "[]"));
  }
  for (const [id, tips] of wanted) {
    if (current.has(id)) continue;
    try {
      const { summary, facts } = summarise(repository, id, journals.get(id) ?? "", known.get(id) ?? []);
      database
        .query("INSERT INTO summaries VALUES (?, ?, ?, ?)")
        .run(id, tips, JSON.stringify(summary), JSON.stringify(facts));
      found.sessions.push(summary);
    } catch (error) {
      if (!(error instanceof GitError)) throw error;
      found.unreadable.push(id);
    }
    progress?.(found.sessions.length + found.unreadable.length, wanted.size);
  }
  return found;
}

function parsed(rows: readonly Row[]): SessionSummary[] {
  return rows.map(({ summary }) => JSON.parse(summary));
}

export interface Summaries {
  /** Most recently worked on first. */
  sessions: SessionSummary[];
  /** The ids of damaged sessions. They are reported here, so that one of them does not fail the whole listing. */
  unreadable: string[];
}

export function sessionSummaries(repository: Repository, progress?: Progress): Summaries {
  const found = withCache(repository, SUMMARIES, (database): Summaries => {
    const { wanted, rows, current } = survey(repository, database);
    if (current.size === wanted.size && current.size === rows.length) return { sessions: parsed(rows), unreadable: [] };
    return writing(database, () => catchUp(repository, database, progress));
  });
  found.sessions.sort((a, b) => b.workedAt - a.workedAt || compareText(a.id, b.id));
  return found;
}
