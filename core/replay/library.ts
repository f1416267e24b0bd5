/**
 * What `import … from "mendcode"` gives. Nothing that it loads may need Bun, git or a repository.
 *
 *     const recording = openRecording("session.jsonl");
 *     for (const line of recording.lines()) if (line.type === "event") console.log(line.event.type);
 *     const { turns, deterministic, liveMatch } = foldRecording(recording);
 */
export { UserError } from "../base/errors";
export type { Event, EventOf } from "../model/events";
export type { RecordingHeader } from "../model/recording-format";
export type { TurnRecord } from "../model/state";
export type { Item, Transcript } from "../model/transcript";
export { type Damage, foldRecording, type Replay, type ReplayedTurn, type SkippedEvent } from "./fold";
export { openRecording, parseRecording, type Recording, type RecordingLine } from "./recording";
export { type Head, type State, type Transition, update } from "./released-reducer";
