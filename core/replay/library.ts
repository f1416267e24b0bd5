/**
 * What `import … from "mendcode"` gives. Nothing that it loads may need Bun, git or a repository.
 *
 *     const recording = openRecording("session.jsonl");
 *     for (const line of recording.lines()) if (line.type === "event") console.log(line.event.type);
 *     const { turns, deterministic, liveMatch } = foldRecording(recording);
 *
 * Programs depend on every name here. That is why a session's state is called `head` in this file.
 */
import type { Event } from "../model/events";
import type { SessionState, TurnRecord } from "../model/state";
import { update as updateSession } from "../model/update";

export { UserError } from "../base/errors";
export type { Event, EventOf } from "../model/events";
export type { RecordingHeader } from "../model/recording-format";
export type { TurnRecord } from "../model/state";
export type { Item, Transcript } from "../model/transcript";
export { type Damage, foldRecording, type Replay, type ReplayedTurn, type SkippedEvent } from "./fold";
export { openRecording, parseRecording, type Recording, type RecordingLine } from "./recording";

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

/** The reducer: applies one event, and throws if it cannot follow the state. */
export function update(before: State | undefined, event: Event): Transition {
  const { state, turns } = updateSession(
    before && { state: before.head, turn: (number) => before.turn(number) },
    event,
  );
  return { head: state, turns };
}
