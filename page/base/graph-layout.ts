/** Lays a family out as git draws branches: a row for each session's start and each turn, and a lane for each session. */
import type { GraphSession, GraphTurn } from "../../core/query/family-graph";

export interface GraphRow {
  lane: number;
  session: GraphSession;
  /** Absent in the row at which the session starts. */
  turn?: GraphTurn;
}

export interface GraphEdge {
  /** Positions among the rows. */
  from: number;
  to: number;
  /** A `gap` stands for turns that are not drawn. */
  kind: "line" | "gap" | "fork" | "merge";
}

export function layOut(family: readonly GraphSession[]): { rows: GraphRow[]; edges: GraphEdge[] } {
  // A clock may have been set back, and an imported turn is older than its session. No row may come before its source.
  const times = new Map<GraphRow, number>();
  const find = (among: Iterable<GraphRow>, id: string, turn: number) =>
    [...among].find((row) => row.session.id === id && (row.turn?.number ?? 0) === turn);
  for (const [lane, session] of family.entries()) {
    const source = session.from && find(times.keys(), session.from.session, session.from.turn);
    let time = Math.max(
      Math.min(session.createdAt, session.turns[0]?.at ?? session.createdAt),
      (source && times.get(source)) ?? 0,
    );
    times.set({ lane, session }, time);
    for (const turn of session.turns) {
      time = Math.max(time, turn.at);
      times.set({ lane, session, turn }, time);
    }
  }
  const rows = [...times].sort(([, a], [, b]) => a - b).map(([row]) => row);

  const edges: GraphEdge[] = [];
  const latest = new Map<string, number>();
  for (const [to, { session, turn }] of rows.entries()) {
    const source = !turn && session.from && find(rows, session.from.session, session.from.turn);
    const previous = latest.get(session.id);
    const merged = turn?.merged === undefined ? undefined : latest.get(turn.merged);
    if (source) edges.push({ from: rows.indexOf(source), to, kind: "fork" });
    if (previous !== undefined) edges.push({ from: previous, to, kind: turn?.skipped ? "gap" : "line" });
    if (merged !== undefined) edges.push({ from: merged, to, kind: "merge" });
    latest.set(session.id, to);
  }
  return { rows, edges };
}
