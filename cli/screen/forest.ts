/**
 * Every family of sessions, built from the sessions' states alone. `familyTree` reads each turn, which is too slow for
 * a long session. Here a turn is only a number until it comes into view.
 */
import { unlessUserError } from "../../core/base/errors";
import type { TurnRecord } from "../../core/model/state";
import { isEmpty } from "../../core/query/settle-rules";
import { ancestorsOf, areRelated } from "../../core/store/family";
import { JOURNALS, type Journal } from "../../core/store/journal";
import { currentSessionId } from "../../core/store/local";
import { listSessions } from "../../core/store/sessions";
import type { Repository } from "../../git/repository/repository";

export interface ForestNode {
  journal: Journal;
  /** The session under which this one is drawn, and the turn there from which it hangs, or 0 for none. */
  stem?: { node: ForestNode; turn: number };
  forks: ForestNode[];
}

/** The number of the newest turn that a session has from its parent. */
export function inheritedBy({ state }: Journal): number {
  return state.parent?.atTurn ?? 0;
}

/** Undefined for a turn that is still running, or damaged. */
export function recordOf(journal: Journal, number: number): TurnRecord | undefined {
  return unlessUserError(() => journal.turn(number));
}

/** Changes whenever there is something new to show. */
export function versionOf(repository: Repository): string {
  return [currentSessionId(repository), ...repository.refs.list(JOURNALS).values()].join();
}

export class Forest {
  readonly version: string;
  readonly current: string | undefined;
  readonly unreadable: string[];
  readonly nodes: ReadonlyMap<string, ForestNode>;
  /** The family of the session that was asked for, then pinned ones, active ones and settled ones. */
  readonly roots: ForestNode[];
  private readonly focus: Journal | undefined;

  constructor(
    readonly repository: Repository,
    focus: string | undefined,
  ) {
    this.version = versionOf(repository);
    this.current = currentSessionId(repository);
    const { sessions, unreadable } = listSessions(repository);
    this.unreadable = unreadable;
    const listed = sessions.filter(({ id, state }) => id === focus || !isEmpty(state));
    this.nodes = new Map(listed.map((journal) => [journal.id, { journal, forks: [] }]));
    this.focus = this.nodes.get(focus ?? "")?.journal;
    const all = [...this.nodes.values()];
    for (const node of all.toSorted((a, b) => a.journal.state.createdAt - b.journal.state.createdAt)) {
      node.stem = this.stemOf(node.journal);
      node.stem?.node.forks.push(node);
    }
    const rank = ({ journal }: ForestNode) => {
      if (this.isInFocus(journal)) return 0;
      if (journal.state.archived) return 3;
      return journal.state.pinned ? 1 : 2;
    };
    this.roots = all.filter(({ stem }) => !stem).sort((a, b) => rank(a) - rank(b));
  }

  isInFocus({ state }: Journal): boolean {
    return this.focus !== undefined && areRelated(state, this.focus.state);
  }

  /** A fork hangs from the turn at which it was cut, in the session that made that turn, if that still exists. */
  private stemOf(fork: Journal): ForestNode["stem"] {
    const turn = inheritedBy(fork);
    const ancestors = ancestorsOf(fork.state).flatMap((id) => this.nodes.get(id) ?? []);
    const maker = ancestors.find(
      ({ journal }) => turn > inheritedBy(journal) && recordOf(journal, turn)?.turnId === recordOf(fork, turn)?.turnId,
    );
    return maker ? { node: maker, turn } : ancestors[0] && { node: ancestors[0], turn: 0 };
  }
}
