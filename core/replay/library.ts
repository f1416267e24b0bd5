/**
 * What `import … from "mendcode"` gives. Nothing that it loads may need Bun, git or a repository.
 *
 *     const recording = openRecording("session.jsonl");
 *     for (const line of recording.lines()) if (line.type === "event") console.log(line.event.type);
 *     const { turns, deterministic, liveMatch } = foldRecording(recording);
 */
export { UserError } from "../errors";
export type { Event, EventOf } from "../model/events";
export type { Head, State, TurnRecord } from "../model/state";
export type { Item, Transcript } from "../model/transcript";
export { type Transition, update } from "../model/update";
export { type Damage, foldRecording, type Replay, type ReplayedTurn, type SkippedEvent } from "./fold";
export type { RecordingHeader } from "./format";
export { openRecording, parseRecording, type Recording, type RecordingLine } from "./recording";
