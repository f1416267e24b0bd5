/** A recording as it is stored: a header line, a line for each event, and the fingerprint. */
import * as is from "../../git/base/schema";
import { type Event, eventSchema } from "./events";
import { ImportSource, ProjectHead } from "./state";

export const RECORDING_FORMAT = "mendcode-recording@1";

export const RecordingHeader = is.looseObject({
  kind: is.literal("header"),
  format: is.string(),
  /** Of the mendcode that wrote the file. */
  version: is.optional(is.string()),
  session: is.string(),
  startedAt: is.number(),
  /** The first that the session's own turns name. */
  model: is.optional(is.string()),
  directory: is.optional(is.string()),
  config: is.optional(is.unknown()),
  /** What the session began from: the project's commit, a fork's parent and its turns, or an import's source. */
  history: is.looseObject({
    project: is.optional(ProjectHead),
    parent: is.optional(is.object({ session: is.string(), atTurn: is.number() })),
    origin: is.optional(ImportSource),
    turns: is.array(is.object({ number: is.number(), turnId: is.string(), preview: is.string() })),
  }),
});
export type RecordingHeader = is.Infer<typeof RecordingHeader>;

/** An event of any version. `kind` is its type, and `data` its other fields. */
export const StoredEvent = is.object({
  at: is.number(),
  kind: is.string(),
  turn: is.nullish(is.number()),
  data: is.record(is.unknown()),
  /** The `turn.json` of each span that the event names, by the span's commit. */
  conversations: is.optional(is.record(is.unknown())),
});
export type StoredEvent = is.Infer<typeof StoredEvent>;

/** Stands for an event that could not be read from the journal, or for all before one. */
export const StoredLoss = is.object({ kind: is.literal("lost"), problem: is.string() });
export type StoredLoss = is.Infer<typeof StoredLoss>;

/** `sha256` is null if a turn was still running. */
export const StoredFingerprint = is.object({
  kind: is.literal("fingerprint"),
  sha256: is.union([is.string(), is.literal(null)]),
});
export type StoredFingerprint = is.Infer<typeof StoredFingerprint>;

const EVENT = eventSchema();

export function parseEvent({ kind, at, data }: StoredEvent): is.Parsed<Event> {
  return EVENT.safeParse({ ...data, type: kind, at });
}
