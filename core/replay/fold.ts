/** Rebuilds a session from its recording alone, and says how far the result can be trusted. */

import { nestsDeeperThan } from "../../git/base/nesting";
import { UserError } from "../base/errors";
import { MAX_INPUT_LEVELS } from "../model/conversation";
import type { Event } from "../model/events";
import { commitsIn } from "../model/events";
import { fingerprint, matchesTranscriptHash, sha256 } from "../model/fingerprint";
import type { RecordingHeader } from "../model/recording-format";
import type { SessionState, TurnRecord } from "../model/state";
import { wholeTranscript } from "../model/state";
import type { Transcript } from "../model/transcript";
import { IllegalEvent } from "../model/update";
import type { Recording } from "./recording";
import { type State, update } from "./released-reducer";

/** `position` counts events from 1, and `line` the lines of the recording. */
export interface SkippedEvent {
  position: number;
  line: number;
  kind: string;
  reason: string;
}

export interface Damage {
  line?: number;
  problem: string;
}

export interface ReplayedTurn extends TurnRecord {
  /** Absent if the recording lacks part of it. */
  transcript?: Transcript;
}

export interface Replay {
  header?: RecordingHeader;
  /** The session's state. Absent if no event could be applied. */
  head?: SessionState;
  /** Oldest first, undone turns included. */
  turns: ReplayedTurn[];
  applied: number;
  skipped: SkippedEvent[];
  damage: Damage[];
  /** The line at which a second session starts. Only the first is folded. */
  nextSessionAt?: number;
  /** Whether two folds gave the same state. */
  deterministic: boolean;
  fingerprint?: string;
  /** The fingerprint with which the live session was sealed. */
  recordedFingerprint?: string;
  liveMatch: "yes" | "no" | "unknown";
}

interface PlacedEvent extends Omit<SkippedEvent, "reason"> {
  /** Absent for one from a later version. */
  event?: Event;
}

interface Contents extends Pick<Replay, "header" | "damage" | "nextSessionAt" | "recordedFingerprint"> {
  entries: PlacedEvent[];
  conversations: Map<string, Transcript>;
}

/** With more, the file is something else, and listing them would take many times its size. */
const MAX_MALFORMED_LINES = 10_000;

/** Format 1 stored inputs of any depth. One that was cut as it was read no longer fits its hash. */
function mayBeCut({ items }: Transcript): boolean {
  return items.some(({ tool }) => nestsDeeperThan(tool?.input, 2 * MAX_INPUT_LEVELS));
}

function notRecording(reason = ""): UserError {
  const hint = "Make one with `mendcode export --format jsonl`.";
  return new UserError("invalid_input", `This is not a recording${reason}.`, hint);
}

function readFirstSession(recording: Recording): Contents {
  const contents: Contents = { entries: [], damage: [], conversations: new Map() };
  const { entries, damage, conversations } = contents;
  let hasEvents = false;
  let malformed = 0;
  for (const read of recording.lines()) {
    const { line } = read;
    const startsAgain = read.type === "event" && read.event.type === "session_started" && hasEvents;
    if (startsAgain || (read.type === "header" && (hasEvents || contents.header)))
      return { ...contents, nextSessionAt: line };
    if (read.type === "malformed" && ++malformed > MAX_MALFORMED_LINES)
      throw notRecording(`: more than ${MAX_MALFORMED_LINES} of its lines are malformed`);
    if (read.type === "header") contents.header = read.header;
    else if (read.type === "malformed") damage.push({ line, problem: read.problem });
    else if (read.type === "fingerprint") contents.recordedFingerprint = read.sha256 ?? undefined;
    else if (read.type === "unknown") entries.push({ position: entries.length + 1, line, kind: read.kind });
    else {
      hasEvents = true;
      entries.push({ position: entries.length + 1, line, kind: read.event.type, event: read.event });
      for (const span of commitsIn(read.event).spans) {
        const { commit } = span;
        const found = Object.hasOwn(read.conversations, commit) ? read.conversations[commit] : undefined;
        if (found) conversations.set(commit, found);
        if (found && (matchesTranscriptHash(span, found) || mayBeCut(found))) continue;
        const problem = `the conversation in commit ${commit} ${found ? "does not match its digest" : "is missing"}`;
        damage.push({ line, problem });
      }
    }
  }
  if (hasEvents || contents.header) return contents;
  throw notRecording();
}

/** An event that cannot follow is damage, unless one that it may build on was skipped. */
function foldOnce(entries: readonly PlacedEvent[], reducer: typeof update) {
  const records = new Map<number, TurnRecord>();
  const turn = (number: number) => records.get(number);
  const skipped: SkippedEvent[] = [];
  const damage: Damage[] = [];
  let before: State | undefined;
  let applied = 0;
  let followers = 0;
  for (const { event, ...place } of entries) {
    if (!event) {
      skipped.push({ ...place, reason: "from a later mendcode" });
      continue;
    }
    try {
      const { head, turns } = reducer(before, event);
      for (const record of turns) records.set(record.number, record);
      before = { head, turn };
      applied++;
    } catch (error) {
      if (!(error instanceof IllegalEvent)) throw error;
      if (skipped.length > 0) skipped.push({ ...place, reason: `${error.message}, after a skipped event` });
      else if (damage.length > 0) followers++;
      else damage.push({ line: place.line, problem: `the event ${event.type} cannot be applied: ${error.message}` });
    }
  }
  // One lost event can put every later one out of order.
  if (damage[0] && followers > 0) damage[0].problem += `; nor can ${followers} of the later ones`;
  const turns = [...records.values()].sort((a, b) => a.number - b.number);
  // The hash covers the whole state, unlike a fingerprint. It is taken now, since the second fold could alter objects
  // that the two folds share.
  return { head: before?.head, turns, applied, skipped, damage, hash: sha256([before?.head, turns]) };
}

function liveMatchOf(recorded: string | undefined, replayed: string | undefined): Replay["liveMatch"] {
  if (recorded === undefined) return "unknown";
  return recorded === replayed ? "yes" : "no";
}

/**
 * Folds the same event objects twice, so that a reducer which alters its input shows up as well as one that reads a
 * clock. Give another `reducer` to see what a change to it does to old recordings.
 */
export function foldRecording(recording: Recording, reducer: typeof update = update): Replay {
  const { entries, conversations, ...read } = readFirstSession(recording);
  const { hash, ...folded } = foldOnce(entries, reducer);
  const state = folded.head;
  const print = state && fingerprint(state);
  const withTranscript = (turn: TurnRecord): ReplayedTurn =>
    turn.spans.every(({ commit }) => conversations.has(commit))
      ? { ...turn, transcript: wholeTranscript(turn, (commit) => conversations.get(commit) as Transcript) }
      : turn;
  const damage = [...read.damage, ...folded.damage].sort((a, b) => (a.line ?? 0) - (b.line ?? 0));
  if (!read.header) damage.unshift({ problem: "the recording has no header" });
  if (!state) damage.push({ problem: "the recording has no event that starts the session" });
  return {
    ...read,
    ...folded,
    turns: folded.turns.map(withTranscript),
    damage,
    deterministic: foldOnce(entries, reducer).hash === hash,
    fingerprint: print,
    liveMatch: liveMatchOf(read.recordedFingerprint, print),
  };
}
