/** Where a fork leaves its parent, and what it takes along. */
import { liveTurnsAfter } from "../history/undo";
import { lastCommitOf, liveTurns, type ProjectHead, type Session, type TurnRecord } from "../model/state";
import { fold } from "../model/update";
import { findTurn } from "../store/find-turn";
import type { Journal } from "../store/journal";
import { readEvents } from "../store/journal-events";
import { keptTurns } from "./applied-turns";

export interface ForkPointOptions {
  turn?: string;
  before?: boolean;
  /** A folder, or true for one beside this worktree. */
  worktree?: string | true;
  /** For a new worktree: a commit on top of the parent's tip to start from, in place of a turn's. */
  edits?: string;
}

export interface ForkPoint extends Inheritance {
  turn?: TurnRecord;
  atTurn: number;
  tip: string;
  /** The commit that holds the files at that point. */
  files: string;
  project: ProjectHead;
}

interface Inheritance {
  /** The turns that led to the point, oldest first. The parent may have undone them since. */
  line: TurnRecord[];
  /** The turns whose files the parent had kept by then. */
  kept: TurnRecord[];
}

/** `whole` is a turn that the fork gets all of, even if the parent has taken part of it back. */
function inheritLive(parent: Journal, atTurn: number, whole?: TurnRecord): Inheritance {
  const line = [...liveTurns(parent, atTurn)].reverse();
  const kept = keptTurns(parent);
  const later = kept.length > 0 ? liveTurnsAfter(parent, atTurn) : [];
  const firstLeftOut = later.reduce((first, { at }) => Math.min(first, at), Number.POSITIVE_INFINITY);
  return {
    line: line.map((turn) => (turn === whole ? { ...turn, part: undefined } : turn)),
    kept: kept.filter(({ at }) => at < firstLeftOut),
  };
}

/** The session as it was when the turn began, or if the turn began elsewhere, when the session got its history. */
function sessionBefore({ repository, tip = "" }: Journal, { turnId }: TurnRecord): Session | undefined {
  const events = readEvents(repository.objects, tip).map(({ event }) => event);
  const begun = events.findIndex((event) => event.type === "turn_begun" && event.turn.turnId === turnId);
  const inherited = events.findIndex(({ type }) => type === "history_inherited");
  return fold(events.slice(0, begun < 0 ? inherited + 1 : begun));
}

/** Since it undid the turn, the parent may have taken back part of an earlier one, or kept the files of others. */
function inheritUndone(parent: Journal, atTurn: number, undone: TurnRecord): Inheritance {
  const then = sessionBefore(parent, undone);
  const keptThen = new Set(then?.state.keptTurns);
  const partThen = (turn: TurnRecord) => (turn.number === undone.number ? undefined : then?.turn(turn.number)?.part);
  return {
    line: [...liveTurns(parent, atTurn)].reverse().map((turn) => ({ ...turn, part: partThen(turn) })),
    kept: keptTurns(parent).filter(({ turnId, at }) => keptThen.has(turnId) && at <= undone.at),
  };
}

export function forkPointOf(parent: Journal, { turn: name, before, edits, worktree }: ForkPointOptions): ForkPoint {
  if (edits) {
    const atTurn = parent.state.last;
    return { atTurn, tip: edits, files: edits, project: parent.repository.refs.head(), ...inheritLive(parent, atTurn) };
  }
  const turn = findTurn(parent, name);
  const atTurn = before ? turn.previous : turn.number;
  const inheritance = turn.undone
    ? inheritUndone(parent, atTurn, turn)
    : inheritLive(parent, atTurn, worktree ? turn : undefined);
  const { base, commit } = turn.spans[0];
  if (before) return { turn, atTurn, tip: base, files: base, project: turn.project, ...inheritance };
  return { turn, atTurn, tip: commit, files: lastCommitOf(turn), project: turn.projectAfter, ...inheritance };
}
