/** What a listing needs of every session, cached by the tips of its refs. No conversation is read for it. */
import type { Database } from "bun:sqlite";
import { GitError } from "../../git/base/errors";
import { compareText } from "../../git/base/paths";
import type { Repository } from "../../git/repository/repository";
import type { Progress } from "../base/progress";
import type { SessionState } from "../model/state";
import { JOURNALS, Journal } from "../store/journal";
import { type Home, sessionHome } from "../store/local";
import { sessionReview } from "../store/reviews";
import { type Cache, withCache, writing } from "./database";
import { derivedFrom, FOLDERS_SCHEMA } from "./local-state";
import { countUnreviewed, type ReviewFacts, reviewFactsOf, type StoredReviews } from "./reviews";
import { recordsOf, shardsOf, tipsBelow } from "./shards";

export const SUMMARIES: Cache = {
  name: "sessions",
  version: 3,
  schema: `CREATE TABLE summaries (session TEXT PRIMARY KEY, tips TEXT, summary TEXT, shards TEXT); ${FOLDERS_SCHEMA}`,
};

interface StoredSummary extends ReviewFacts {
  id: string;
  state: SessionState;
  /** When the session's last own turn ran, or else when the session was made. Labels and pins do not count. */
  workedAt: number;
  /** The agents and models of all its turns, each once, with the most recently used last. */
  agents: string[];
  models: string[];
  /** The branches on which its own turns began or ended, and the one on which the newest left the project. */
  branches: string[];
  branch?: string;
  /** The number of the newest of its own turns that an agent ran or is running, or 0. */
  newestTurn: number;
  /** Where it was last recorded on this machine. */
  home?: Pick<Home, "worktree" | "directory">;
}

export interface SessionSummary extends StoredSummary {
  unreviewed: number;
}

interface ShardFacts extends ReviewFacts {
  tree: string;
  endedAt: number;
  agents: string[];
  models: string[];
  branches: string[];
  /** The newest of the session's own turns that an agent ran. */
  newest?: { number: number; branch?: string };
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
  const newest = own.findLast(({ kind }) => kind === "turn");
  return {
    tree,
    ...reviewFactsOf(turns),
    branches: distinct(own.flatMap(({ project, projectAfter }) => [project.branch, projectAfter.branch])),
    newest: newest && { number: newest.number, branch: newest.projectAfter.branch },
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
  const { running } = state;
  const newest = running
    ? { number: running.number, branch: running.project.branch }
    : facts.findLast((it) => it.newest)?.newest;
  const summary: StoredSummary = {
    id,
    state,
    workedAt: state.running ? state.updatedAt : Math.max(0, ...facts.map(({ endedAt }) => endedAt)) || state.createdAt,
    agents: distinct([...facts.flatMap(({ agents }) => agents), state.running?.agent]),
    models: distinct(facts.flatMap(({ models }) => models)),
    branches: distinct([...facts.flatMap(({ branches }) => branches), newest?.branch]),
    branch: newest?.branch,
    newestTurn: newest?.number ?? 0,
    reviewable: facts.flatMap(({ reviewable }) => reviewable),
    undone: facts.flatMap(({ undone }) => undone),
    home: home && { worktree: home.worktree, directory: home.directory },
  };
  return { summary, facts };
}

/** The ids of the sessions that are wanted. Undefined for all. */
type Scope = readonly string[] | undefined;

function tipsIn(repository: Repository, scope: Scope): Map<string, string> {
  return scope ? new Map(scope.map((id) => [id, repository.refs.read(JOURNALS + id) ?? ""])) : tipsBelow(repository);
}

function rowsIn(database: Database, scope: Scope): Row[] {
  const select = "SELECT session, tips, summary FROM summaries";
  if (!scope) return database.query<Row, []>(select).all();
  return scope.flatMap((id) => database.query<Row, [string]>(`${select} WHERE session = ?`).all(id));
}

/** Compares the rows with the refs. `wanted` has each session's tips, and `current` the rows that still match them. */
function survey(repository: Repository, database: Database, scope: Scope) {
  const journals = tipsIn(repository, scope);
  const homeOf = (id: string) => {
    const text = sessionHome.text(repository, id);
    return text && Bun.hash(text).toString(36);
  };
  const homes = scope ? undefined : derivedFrom(repository, database, sessionHome, homeOf);
  const wanted = new Map(Array.from(journals, ([id, tip]) => [id, `${tip} ${homes ? homes.get(id) : homeOf(id)}`]));
  const rows = rowsIn(database, scope);
  const current = new Map(rows.filter((row) => wanted.get(row.session) === row.tips).map((row) => [row.session, row]));
  return { journals, wanted, rows, current };
}

function catchUp(
  repository: Repository,
  database: Database,
  scope: Scope,
  progress?: Progress,
): Summaries<StoredSummary> {
  const { journals, wanted, rows, current } = survey(repository, database, scope);
  const found: Summaries<StoredSummary> = { sessions: parsed([...current.values()]), unreadable: [] };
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

function parsed(rows: readonly Row[]): StoredSummary[] {
  return rows.map(({ summary }) => JSON.parse(summary));
}

export interface Summaries<Summary = SessionSummary> {
  /** Most recently worked on first. */
  sessions: Summary[];
  /** The ids of damaged sessions. They are reported here, so that one of them does not fail the whole listing. */
  unreadable: string[];
}

function upToDate(
  repository: Repository,
  database: Database,
  scope: Scope,
  progress?: Progress,
): Summaries<StoredSummary> {
  const { wanted, rows, current } = survey(repository, database, scope);
  if (current.size === wanted.size && current.size === rows.length) return { sessions: parsed(rows), unreadable: [] };
  return writing(database, () => catchUp(repository, database, scope, progress));
}

function withUnreviewed(summaries: readonly StoredSummary[], reviews: StoredReviews): SessionSummary[] {
  return summaries.map((it) => Object.assign(it, { unreviewed: countUnreviewed(it.state, it, reviews) }));
}

export function sessionSummaries(repository: Repository, progress?: Progress): Summaries {
  const found = withCache(repository, SUMMARIES, (database): Summaries => {
    const { sessions, unreadable } = upToDate(repository, database, undefined, progress);
    const reviews = derivedFrom(repository, database, sessionReview, (id) => sessionReview.read(repository, id));
    return { sessions: withUnreviewed(sessions, (id) => reviews.get(id)), unreadable };
  });
  found.sessions.sort((a, b) => b.workedAt - a.workedAt || compareText(a.id, b.id));
  return found;
}

/** Those of these sessions that can be read, at a cost that does not grow with the number of others. */
export function summariesOf(repository: Repository, ids: readonly string[]): SessionSummary[] {
  const { sessions } = withCache(repository, SUMMARIES, (database) => upToDate(repository, database, ids));
  return withUnreviewed(sessions, (id) => sessionReview.read(repository, id));
}
