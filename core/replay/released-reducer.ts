/** The reducer as the library gives it. Programs depend on these names, so a session's state is `head` here. */
import type { Event } from "../model/events";
import type { SessionState, TurnRecord } from "../model/state";
import { update as updateSession } from "../model/update";

export type Head = SessionState;

export interface State {
  head: Head;
  turn(number: number): TurnRecord | undefined;
}

/** The next state, and the turn records that are new or changed. */
export interface Transition {
  head: Head;
  turns: TurnRecord[];
}

/** Applies one event, and throws if it cannot follow the state. */
export function update(before: State | undefined, event: Event): Transition {
  const session = before && { state: before.head, turn: (number: number) => before.turn(number) };
  const { state, turns } = updateSession(session, event);
  return { head: state, turns };
}
