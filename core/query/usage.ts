/** Tokens and their cost, added up over all sessions. Work that several sessions hold counts once. */
import { compareText } from "../../git/base/paths";
import type { Progress } from "../base/progress";
import { type Bill, type Charge, chargesOf } from "../cost/bill";
import { countOnce, type Held } from "../cost/count-once";
import { type Cost, costOf, type PricedCharge, pricing } from "../cost/price";
import { billsOf } from "../index/bills";
import { tipsBelow } from "../index/shards";
import { type SessionSummary, sessionSummaries } from "../index/summaries";
import { titleOf } from "../model/state";
import { addUsage, NO_USAGE, totalTokens, type Usage } from "../model/transcript";
import { ancestorsOf } from "../store/family";
import { projectFolder, registerProject } from "../store/projects";
import { type Host, nothingRecorded, type Workspace } from "../store/workspace";
import { readEveryProject } from "./projects";

export const GROUPINGS = ["day", "model", "agent", "project", "session"] as const;
export type Grouping = (typeof GROUPINGS)[number];

/** The key of the tokens for which the agent named no model. */
export const NO_MODEL = "unknown";

export interface UsageOptions {
  by?: Grouping;
  /** Only the turns that began at or after this time. */
  since?: number;
  /** Only what counts for the session with this id. */
  session?: string;
  allProjects?: boolean;
  /** Reports progress while the index catches up with new turns. */
  progress?: Progress;
}

export interface UsageRow extends Usage, Cost {
  /** A local day as 2026-03-14, a model, an agent, a project's folder or a session's id. */
  key: string;
  /** Only for a session. */
  title?: string;
  project?: string;
}

/** The fields that it has beyond a row's say what the cost leaves out. */
export interface UsageTotal extends Usage, Cost {
  unpricedModels: string[];
  /** Turns whose agent reported no tokens, as with `mendcode run`. */
  turnsWithoutTokens: number;
  unrecordedSubAgents: number;
  runningTurns: number;
}

export interface UsageJson {
  by: Grouping;
  /** Days are oldest first, and all else dearest first. */
  rows: UsageRow[];
  total: UsageTotal;
}

export interface UsageReport {
  json: UsageJson;
  /** What could not be read: the ids of sessions, and the folders of projects. */
  unreadable: string[];
}

interface Holder {
  summary: SessionSummary;
  project: string;
  bills: Bill[];
  /** By its project's config. */
  price(charge: Charge): PricedCharge;
}

interface Project {
  holders: Holder[];
  unreadable: string[];
}

type Entry = Held<Holder> & PricedCharge;

async function readProject({ repository, config }: Workspace, progress: Progress | undefined): Promise<Project> {
  const { sessions, unreadable: damaged } = sessionSummaries(repository, progress);
  const { bills, unreadable } = await billsOf(repository, tipsBelow(repository), progress);
  if (sessions.length > 0) registerProject(repository);
  const project = projectFolder(repository.location);
  const price = pricing(config.prices);
  return {
    holders: sessions.map((summary) => ({ summary, project, bills: bills.get(summary.id) ?? [], price })),
    unreadable: [...new Set([...damaged, ...unreadable])],
  };
}

/** A shared turn counts for the first: a parent before its forks, and a session where it ran before a fetched copy. */
function byClaim({ summary: a, project }: Holder, { summary: b, project: other }: Holder): number {
  return (
    ancestorsOf(a.state).length - ancestorsOf(b.state).length ||
    a.state.createdAt - b.state.createdAt ||
    Number(b.home !== undefined) - Number(a.home !== undefined) ||
    compareText(a.id + project, b.id + other)
  );
}

function localDayOf(at: number): string {
  const date = new Date(at);
  const pair = (value: number) => String(value).padStart(2, "0");
  return `${date.getFullYear()}-${pair(date.getMonth() + 1)}-${pair(date.getDate())}`;
}

const KEYS: Record<Grouping, (entry: Entry) => string> = {
  day: ({ bill }) => localDayOf(bill.at),
  model: ({ model }) => model ?? NO_MODEL,
  agent: ({ bill }) => bill.agent,
  project: ({ holder }) => holder.project,
  session: ({ holder }) => holder.summary.id,
};

function figuresOf(entries: readonly Entry[]): Usage & Cost {
  return { ...entries.map(({ usage }) => usage).reduce(addUsage, NO_USAGE), ...costOf(entries) };
}

function rowsOf(entries: readonly Entry[], by: Grouping): UsageRow[] {
  const rows = Array.from(Map.groupBy(entries, KEYS[by]), ([key, group]): UsageRow => {
    const holder = by === "session" ? group[0]?.holder : undefined;
    return { key, ...figuresOf(group), title: holder && titleOf(holder.summary.state), project: holder?.project };
  });
  rows.sort((a, b) => compareText(a.key, b.key));
  return by === "day" ? rows : rows.sort((a, b) => (b.cost ?? -1) - (a.cost ?? -1) || totalTokens(b) - totalTokens(a));
}

function totalOf(turns: readonly Held<Holder>[], entries: readonly Entry[], holders: readonly Holder[]): UsageTotal {
  const figures = figuresOf(entries);
  const unpriced = entries.filter(({ dollars }) => dollars === undefined);
  return {
    ...figures,
    cost: turns.length === 0 ? 0 : figures.cost,
    unpricedModels: [...new Set(unpriced.map(KEYS.model))].sort(compareText),
    turnsWithoutTokens: turns.filter(({ bill }) => bill.spans.length === 0).length,
    unrecordedSubAgents: turns.reduce((sum, { bill }) => sum + (bill.unrecordedSubAgents ?? 0), 0),
    runningTurns: holders.filter(({ summary }) => summary.state.running).length,
  };
}

async function readProjects(
  host: Host,
  here: Workspace | undefined,
  { allProjects, progress }: UsageOptions,
): Promise<Project> {
  if (!allProjects && !here) throw nothingRecorded(host);
  if (!allProjects && here) return readProject(here, progress);
  const { results, unreadable } = await readEveryProject(host, here, (workspace) => readProject(workspace, progress));
  return {
    holders: results.flatMap(({ holders }) => holders),
    unreadable: [...results.flatMap((project) => project.unreadable), ...unreadable],
  };
}

/** `here` is undefined outside any project, where only `allProjects` has an answer. */
export async function queryUsage(
  host: Host,
  here: Workspace | undefined,
  options: UsageOptions = {},
): Promise<UsageReport> {
  const { by = "day", since = Number.NEGATIVE_INFINITY, session } = options;
  const { holders, unreadable } = await readProjects(host, here, options);
  const isWanted = ({ summary }: Holder) => session === undefined || summary.id === session;
  const held = holders.toSorted(byClaim).flatMap((holder) => holder.bills.map((bill) => ({ holder, bill })));
  const turns = countOnce(held).filter(({ holder, bill }) => bill.at >= since && isWanted(holder));
  const entries = turns.flatMap((turn) => chargesOf(turn.bill).map((it) => ({ ...turn, ...turn.holder.price(it) })));
  const total = totalOf(turns, entries, holders.filter(isWanted));
  return { json: { by, rows: rowsOf(entries, by), total }, unreadable };
}
