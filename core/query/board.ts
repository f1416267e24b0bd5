/**
 * The list of sessions, for looking at again and again. A project is listed anew only when its refs or local state have
 * changed. In between, only the sessions with an open turn are looked at, since an answer or a crash records nothing.
 */
import type { Location } from "../../git/base/location";
import { userErrorOrThrow } from "../base/errors";
import { stampOf } from "../base/stamp";
import type { SessionSummary } from "../index/summaries";
import { JOURNALS, Journal } from "../store/journal";
import { sessionDraft, sessionHome, worktreeState } from "../store/local";
import { knownProjects, projectFolder } from "../store/projects";
import { hasRunner, readQueue } from "../store/queue-state";
import { sessionReview } from "../store/reviews";
import { type Host, type Workspace, workspaceAt } from "../store/workspace";
import { isNews, type Sighting } from "./board-news";
import { type SessionEntry, withPresence } from "./entry";
import { type ListOptions, listProject, selection } from "./list";

/** How often to look for new projects. */
const PROJECTS_MS = 5000;
/** How often to list a project in any case, for a file system on which a folder's time does not follow its files. */
const RELIST_MS = 60_000;

interface ListedProject {
  workspace: Workspace;
  stamp: string | undefined;
  listedAt: number;
  entries: Map<string, SessionEntry>;
  summaries: Map<string, SessionSummary>;
  /** The ids of the sessions with an open turn. */
  open: string[];
  unreadable: string[];
}

export interface BoardView {
  /** The pinned and active sessions, and any settled one that is at work. */
  sessions: SessionEntry[];
  /** Those that have begun to wait or have finished, since the last look. */
  news: SessionEntry[];
  /** The ids of sessions, and the folders of projects. */
  unreadable: string[];
}

function stampOfProject({ repository }: Workspace): string | undefined {
  const { historyDir, local } = repository;
  const refs = [JOURNALS, "packed-refs", "reftable"].map((name) => `${historyDir}/${name}`);
  const states = [sessionHome, worktreeState, sessionReview, sessionDraft].map(({ folder }) => local.path(folder));
  return stampOf([...refs, ...states]);
}

export class Board {
  private readonly projects = new Map<string, ListedProject>();
  private readonly seen = new Map<string, Sighting>();
  private readonly select: (sessions: SessionEntry[]) => SessionEntry[];
  private others = { locations: [] as Location[], foundAt: Number.NEGATIVE_INFINITY };
  private view: BoardView | undefined;
  private readonly openedAt: number;

  /** `here` is undefined outside any project. */
  constructor(
    private readonly host: Host,
    private readonly here: Location | undefined,
    private readonly options: ListOptions,
  ) {
    this.select = selection(options);
    this.openedAt = host.now();
  }

  /** While nothing changes, `sessions` stays the very same list. */
  async look(): Promise<BoardView> {
    const locations = this.locations();
    const unreadable: string[] = [];
    let hasChanged = false;
    for (const location of locations) {
      try {
        hasChanged = (await this.follow(location)) || hasChanged;
        unreadable.push(...(this.projects.get(location.commonDir)?.unreadable ?? []));
      } catch (error) {
        userErrorOrThrow(error);
        hasChanged = this.projects.delete(location.commonDir) || hasChanged;
        unreadable.push(projectFolder(location));
      }
    }
    for (const key of this.projects.keys()) {
      if (!locations.some(({ commonDir }) => commonDir === key)) hasChanged = this.projects.delete(key);
    }
    if (this.view && !hasChanged) return { sessions: this.view.sessions, news: [], unreadable };
    const projects = [...this.projects.values()];
    const news = new Set(projects.flatMap((project) => this.newsIn(project)));
    const chosen = this.select(projects.flatMap(({ entries }) => [...entries.values()]));
    this.view = {
      sessions: chosen.filter(({ group, running }) => group !== "settled" || running),
      news: this.view ? chosen.filter((session) => news.has(session)) : [],
      unreadable,
    };
    return this.view;
  }

  private locations(): Location[] {
    const { here, host, options } = this;
    if (options.allProjects && performance.now() - this.others.foundAt > PROJECTS_MS) {
      const locations = knownProjects(host.env).filter(({ commonDir }) => commonDir !== here?.commonDir);
      this.others = { locations, foundAt: performance.now() };
    }
    return here ? [here, ...this.others.locations] : this.others.locations;
  }

  /** Returns whether anything may have changed. */
  private async follow(location: Location): Promise<boolean> {
    const known = this.projects.get(location.commonDir);
    const isFresh = known?.stamp !== undefined && performance.now() - known.listedAt < RELIST_MS;
    if (known && isFresh && known.stamp === stampOfProject(known.workspace)) return this.followOpenTurns(known);
    const workspace = await workspaceAt(this.host, location);
    const stamp = stampOfProject(workspace);
    const { sessions, summaries, unreadable } = await listProject(workspace, undefined);
    const isHere = location === this.here;
    this.projects.set(location.commonDir, {
      workspace,
      stamp,
      listedAt: performance.now(),
      entries: new Map(sessions.map((it) => [it.id, isHere ? it : { ...it, current: false }])),
      summaries: new Map(summaries.map((it) => [it.id, it])),
      open: summaries.filter(({ state }) => state.running).map(({ id }) => id),
      unreadable,
    });
    return true;
  }

  private async followOpenTurns({ workspace, entries, open }: ListedProject): Promise<boolean> {
    let hasChanged = false;
    for (const id of open) {
      const before = entries.get(id);
      const journal = Journal.open(workspace.repository, id);
      if (!before || !journal) continue;
      const after = withPresence(before, await (await import("./presence")).presenceOf(journal));
      if (Bun.deepEquals(before, after)) continue;
      entries.set(id, after);
      hasChanged = true;
    }
    return hasChanged;
  }

  private newsIn({ workspace, entries, summaries }: ListedProject): SessionEntry[] {
    return [...entries.values()].filter(({ id, project, state, waitingFor, workedAt }) => {
      const key = `${project} ${id}`;
      const now: Sighting = { state, askedAt: waitingFor?.since, turn: summaries.get(id)?.newestTurn ?? 0 };
      // A session that comes by a fetch or an import has its turns behind it.
      const unseen: Sighting = { state: "idle", turn: workedAt < this.openedAt ? now.turn : 0 };
      const before = this.seen.get(key) ?? unseen;
      this.seen.set(key, { ...now, askedAt: now.askedAt ?? before.askedAt });
      if (!isNews(before, now)) return false;
      const queue = readQueue(workspace.repository, id);
      return state === "waiting" || queue.entries.length === 0 || !hasRunner(queue);
    });
  }
}
