import type { Repository } from "../../git/repository/repository";
import { preview } from "../base/text";
import { liveTurns, type SessionState, type TurnRecord, titleOf } from "../model/state";
import { totalTokens } from "../model/transcript";
import type { Journal } from "./journal";
import { isRevivedSince } from "./revived-turns";
import { listSessions } from "./sessions";

/** Nearest first. A fork remembers them all, so a family holds together when one in the middle is deleted. */
export function ancestorsOf({ parent }: Pick<SessionState, "parent">): string[] {
  return parent ? [parent.session, ...(parent.above ?? [])] : [];
}

/** The id of the session from which the whole family descends. */
export function familyRoot(member: Pick<SessionState, "id" | "parent">): string {
  return ancestorsOf(member).at(-1) ?? member.id;
}

/** For a fork to which the user has given no title. */
export function forkTitle(parent: SessionState): string {
  return preview(`${preview(titleOf(parent), 100)} (fork)`);
}

export function areRelated(a: SessionState, b: SessionState): boolean {
  return familyRoot(a) === familyRoot(b);
}

/** The session and all that it was forked from or with, oldest first. */
export function familyOf(repository: Repository, member: Journal): Journal[] {
  const members = listSessions(repository).sessions.filter(({ state }) => areRelated(state, member.state));
  return members.sort(
    (a, b) => ancestorsOf(a.state).length - ancestorsOf(b.state).length || a.state.createdAt - b.state.createdAt,
  );
}

/** The nearest ancestor that still exists. */
export function parentIn(family: readonly Journal[], { state }: Journal): Journal | undefined {
  return ancestorsOf(state).flatMap((id) => family.find((member) => member.id === id) ?? [])[0];
}

/** Leaves out the forks that the user has put away, unless all are. */
export function unlessSettled(forks: readonly Journal[]): readonly Journal[] {
  const active = forks.filter(({ state }) => !state.archived);
  return active.length > 0 ? active : forks;
}

/** The live turns that a session made itself, oldest first. */
export function ownTurns(journal: Journal): TurnRecord[] {
  const inherited = journal.state.parent?.atTurn ?? 0;
  return [...liveTurns(journal)].filter(({ number }) => number > inherited).reverse();
}

/**
 * The source's turns that the target has not got: as files, and as conversation. Those that the source inherited count
 * too, unless the target has had them and taken them back, and no fork has revived them since.
 */
export function unmergedTurns(source: Journal, target: Journal): { files: TurnRecord[]; context: TurnRecord[] } {
  const live = [...liveTurns(target)];
  // A target that was forked from the source has some of its turns as its own history.
  const shared = new Set(live.map(({ turnId }) => turnId));
  const merged = new Set(live.flatMap(({ merged }) => merged?.turns ?? []));
  const inherited = source.state.parent?.atTurn ?? 0;
  const lacking = [...liveTurns(source)].filter(({ turnId }) => !shared.has(turnId) && !merged.has(turnId)).reverse();
  const wasTakenBack = (turn: TurnRecord) => {
    const had = target.turn(turn.number);
    return had?.turnId === turn.turnId && !isRevivedSince(turn, had);
  };
  const files = lacking.filter((turn) => turn.number > inherited || !wasTakenBack(turn));
  const told = new Set(target.state.contextMerged);
  return { files, context: files.filter(({ turnId }) => !told.has(turnId)) };
}

export interface Effort {
  tokens: number;
  /** Time spent inside turns. */
  activeMs: number;
}

/** Of the session's own turns, undone ones included. */
export function effortOf({ state }: Journal, turns: readonly TurnRecord[]): Effort {
  const own = turns.filter(({ number }) => number > (state.parent?.atTurn ?? 0));
  return {
    tokens: totalTokens(state.usage),
    activeMs: own.reduce((sum, { at, endedAt }) => sum + Math.max(0, endedAt - at), 0),
  };
}
