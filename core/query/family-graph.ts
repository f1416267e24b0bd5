/** A family for drawing. Unlike `familyTree`, it reads only a few turns of each session, however long that is. */
import type { Presence } from "../model/presence";
import { type TurnRecord, titleOf } from "../model/state";
import { ancestorsOf, familyOf } from "../store/family";
import { turnsBetween } from "../store/find-turn";
import type { Journal } from "../store/journal";
import { presenceOf } from "./presence";

/** Of each session, this many of its newest turns are drawn, and those at which it was forked. */
const NEWEST_TURNS = 12;

export interface GraphTurn extends Pick<TurnRecord, "number" | "at" | "preview" | "undone" | "label"> {
  /** How many turn numbers before it are not drawn. */
  skipped: number;
  /** For a merge: the fork that it brought. */
  merged?: string;
}

export interface GraphSession extends Presence {
  id: string;
  title: string;
  createdAt: number;
  settled: boolean;
  /** For a fork: the session that made the newest turn which it inherits. With no such turn, `turn` is 0. */
  from?: { session: string; turn: number };
  /** Its own, oldest first. */
  turns: GraphTurn[];
}

function inheritedBy({ state }: Journal): number {
  return state.parent?.atTurn ?? 0;
}

/** The turn may be one that the parent has inherited in its turn. */
function branchPointOf(family: readonly Journal[], fork: Journal): GraphSession["from"] {
  const turn = inheritedBy(fork);
  const ancestors = ancestorsOf(fork.state).flatMap((id) => family.find((member) => member.id === id) ?? []);
  const maker = ancestors.find((ancestor) => inheritedBy(ancestor) < turn);
  if (maker) return { session: maker.id, turn };
  return ancestors[0] && { session: ancestors[0].id, turn: 0 };
}

function drawnTurns(journal: Journal, forkedAt: readonly number[]): GraphTurn[] {
  const first = inheritedBy(journal) + 1;
  const last = journal.state.nextNumber - 1;
  const newest = first <= last ? turnsBetween(journal, last, first).take(NEWEST_TURNS) : [];
  const numbers = new Set([...Array.from(newest, ({ number }) => number), ...forkedAt]);
  const turns = [...numbers].sort((a, b) => a - b).flatMap((number) => journal.turn(number) ?? []);
  return turns.map(({ number, at, preview, undone, label, merged }, position) => ({
    number,
    at,
    preview,
    undone,
    label,
    merged: merged?.session,
    skipped: number - (turns[position - 1]?.number ?? first - 1) - 1,
  }));
}

/** Each session comes after its parent. */
export function queryFamilyGraph(member: Journal): Promise<GraphSession[]> {
  const family = familyOf(member.repository, member);
  const branchPoints = family.map((journal) => branchPointOf(family, journal));
  return Promise.all(
    family.map(async (journal, position) => {
      const { id, state } = journal;
      const forkedAt = branchPoints.flatMap((from) => (from?.session === id && from.turn > 0 ? from.turn : []));
      return {
        id,
        title: titleOf(state),
        createdAt: state.createdAt,
        settled: state.archived !== undefined,
        ...(await presenceOf(journal)),
        from: branchPoints[position],
        turns: drawnTurns(journal, forkedAt),
      };
    }),
  );
}
