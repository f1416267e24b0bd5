/** Events with made-up ids, for tests of the reducer. */
import type { Event, EventOf } from "../../../core/model/events";
import type { RunningTurn, Session, Span, UndoGroup } from "../../../core/model/state";
import { fold } from "../../../core/model/update";

export const USAGE = { input: 10, output: 5, cacheRead: 2, cacheWrite: 1 };
export const STARTED: EventOf<"session_started"> = { type: "session_started", at: 1, format: 1, id: "s" };

export function span(number: number): Span {
  return { base: `commit-${number - 1}`, commit: `commit-${number}`, hasSnapshot: true, digest: `digest ${number}` };
}

export function begun(number: number, fields: Partial<RunningTurn> = {}): EventOf<"turn_begun"> {
  const prompt = `Prompt ${number}`;
  const names = { number, turnId: `turn-${number}`, kind: "turn", preview: prompt, agent: "test" } as const;
  const start = { at: number * 10, project: {}, base: span(number).base, hasSnapshot: true, continues: false };
  const turn: RunningTurn = { ...names, ...start, activity: { watch: "ends", open: [] }, ...fields };
  return { type: "turn_begun", at: turn.at, prompt, turn };
}

export function ended(number: number): EventOf<"turn_ended"> {
  return {
    type: "turn_ended",
    at: number * 10 + 5,
    span: span(number),
    usage: USAGE,
    outcome: "completed",
    project: {},
  };
}

export function undone(turns: number[], fields: Partial<UndoGroup> = {}): EventOf<"undone"> {
  const group = { turns, keepFiles: false, tip: `commit-${turns.at(-1)}`, ...fields };
  return { type: "undone", at: 100, group, tip: turns[0] ? span(turns[0]).base : group.tip };
}

/** A session's start, and this many whole turns. */
export function history(turns: number): Event[] {
  return [STARTED, ...Array.from({ length: turns }, (_, at) => [begun(at + 1), ended(at + 1)]).flat()];
}

export function stateAfter(...events: Event[]): Session {
  const session = fold(events);
  if (!session) throw new Error("there are no events");
  return session;
}
