/** The rows that a state calls for, kept until the state or the history changes. */

import { userErrorOrThrow } from "../../core/base/errors";
import { IDLE, type Presence } from "../../core/model/presence";
import { presencesOf } from "../../core/query/presence";
import { describeRunningTurn, progressMark } from "../../core/query/show-running";
import { openWorkspace } from "../../core/record/lock";
import { ancestorsOf } from "../../core/store/family";
import type { Journal } from "../../core/store/journal";
import type { Workspace } from "../../core/store/workspace";
import { Forest, versionOf } from "./forest";
import type { Live } from "./preview";
import type { Results } from "./results";
import { type Row, treeRows, turnRows } from "./rows";
import type { State } from "./state";

const HITS_A_PAGE = 100;

export interface Scope {
  /** The session whose family comes first, unfolded. */
  session: string | undefined;
  /** Only that session's turns are listed. */
  isTurnsOnly?: boolean;
}

export class RowList {
  forest: Forest;
  rows: Row[] = [];
  more = false;
  /** By session id, for those with an open turn. */
  presences: ReadonlyMap<string, Presence> = new Map();
  /** By session id, the states of the forks below it that have an open turn. */
  forkStates: ReadonlyMap<string, Presence["state"][]> = new Map();
  /** By session id, a text that changes whenever its running turn has more to show. */
  progress: ReadonlyMap<string, string> = new Map();
  /** Why the query cannot be answered. */
  problem: string | undefined;
  /** How far the index is, in percent, while a query waits for it. */
  indexed: number | undefined;
  /** The query that the rows answer. */
  query = "";
  private madeFor: Pick<State, "query" | "filter" | "opened"> | undefined;
  private limit = HITS_A_PAGE;

  constructor(
    private workspace: Workspace,
    private readonly scope: Scope,
  ) {
    this.forest = new Forest(workspace.repository, scope.session);
  }

  private isFor({ query, filter, opened }: State): boolean {
    return this.madeFor?.query === query && this.madeFor.filter === filter && this.madeFor.opened === opened;
  }

  async follow(state: State): Promise<void> {
    if (this.isFor(state) && this.indexed === undefined) return;
    if (this.query !== state.query) this.limit = HITS_A_PAGE;
    this.problem = undefined;
    const results: Results = state.query ? await this.found(state) : { rows: this.whole(state), more: false };
    this.rows = results.rows;
    this.more = results.more;
    this.indexed = results.indexed;
    this.query = state.query;
    this.madeFor = state;
  }

  /** The next `follow` finds another page. */
  extend(): void {
    this.limit += HITS_A_PAGE;
    this.madeFor = undefined;
  }

  /** Takes in whatever has been recorded or changed since, here or by another process. */
  async refresh(): Promise<void> {
    if (versionOf(this.workspace.repository) !== this.forest.version) {
      this.workspace = await openWorkspace(this.workspace.host);
      this.forest = new Forest(this.workspace.repository, this.scope.session);
      this.madeFor = undefined;
    }
    const journals = Array.from(this.forest.nodes.values(), ({ journal }) => journal);
    const running = journals.filter(({ state }) => state.running);
    this.presences = await presencesOf(running);
    this.progress = new Map(running.map((journal) => [journal.id, progressMark(journal)]));
    const forkStates = new Map<string, Presence["state"][]>();
    for (const { id, state } of running) {
      const doing = this.presences.get(id)?.state ?? "idle";
      for (const above of ancestorsOf(state)) forkStates.set(above, [...(forkStates.get(above) ?? []), doing]);
    }
    this.forkStates = forkStates;
  }

  liveOf(journal: Journal): Live {
    const { running } = journal.state;
    return {
      presence: this.presences.get(journal.id) ?? IDLE,
      readRunning: running && (() => describeRunningTurn(this.workspace, journal, running)),
    };
  }

  private whole(state: State): Row[] {
    if (!this.scope.isTurnsOnly) return treeRows(this.forest, state);
    const node = this.forest.nodes.get(this.scope.session ?? "");
    return node ? turnRows(node.journal) : [];
  }

  private async found({ query, filter }: State): Promise<Results> {
    const { find } = await import("./results");
    const within = this.scope.isTurnsOnly ? this.scope.session : undefined;
    try {
      return await find(this.workspace, this.forest, { query, filter, limit: this.limit, within });
    } catch (error) {
      const refusal = userErrorOrThrow(error);
      this.problem = `${refusal.message} ${refusal.hint}`;
      return { rows: [], more: false };
    }
  }
}
