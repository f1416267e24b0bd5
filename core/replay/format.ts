/** A recording as it is stored: a header line, a line for each event, and the fingerprint. */
import * as z from "zod/mini";
import { type Event, eventSchema } from "../model/events";
import { Origin, Project, type Span } from "../model/state";

export const RECORDING_FORMAT = "mendcode-recording@1";

export const RecordingHeader = z.looseObject({
  kind: z.literal("header"),
  format: z.string(),
  /** Of the mendcode that wrote the file. */
  version: z.optional(z.string()),
  session: z.string(),
  startedAt: z.number(),
  /** The first that the session's own turns name. */
  model: z.optional(z.string()),
  directory: z.optional(z.string()),
  config: z.optional(z.unknown()),
  /** What the session began from: the project's commit, a fork's parent and its turns, or an import's source. */
  history: z.looseObject({
    project: z.optional(Project),
    parent: z.optional(z.object({ session: z.string(), atTurn: z.number() })),
    origin: z.optional(Origin),
    turns: z.array(z.object({ number: z.number(), turnId: z.string(), preview: z.string() })),
  }),
});
export type RecordingHeader = z.infer<typeof RecordingHeader>;

/** An event of any version. `kind` is its type, and `data` its other fields. */
export const StoredEvent = z.object({
  at: z.number(),
  kind: z.string(),
  turn: z.nullish(z.number()),
  data: z.record(z.string(), z.unknown()),
  /** The `turn.json` of each span that the event names, by the span's commit. */
  conversations: z.optional(z.record(z.string(), z.unknown())),
});
export type StoredEvent = z.infer<typeof StoredEvent>;

/** Stands for an event that could not be read from the journal, or for all before one. */
export const StoredLoss = z.object({ kind: z.literal("lost"), problem: z.string() });
export type StoredLoss = z.infer<typeof StoredLoss>;

/** `sha256` is null if a turn was still running. */
export const StoredFingerprint = z.object({ kind: z.literal("fingerprint"), sha256: z.nullable(z.string()) });
export type StoredFingerprint = z.infer<typeof StoredFingerprint>;

const EVENT = eventSchema();
export const EVENT_TYPES: ReadonlySet<string> = new Set(
  EVENT.def.options.flatMap(({ shape }) => shape.type.def.values),
);

export function isKnownEvent(type: string): boolean {
  return EVENT_TYPES.has(type);
}

export function parseEvent({ kind, at, data }: StoredEvent): z.core.util.SafeParseResult<Event> {
  return EVENT.safeParse({ ...data, type: kind, at });
}

export function spansOf(event: Event): Span[] {
  if ("span" in event) return [event.span];
  return "turns" in event ? event.turns.flatMap((turn) => (typeof turn === "object" ? turn.spans : [])) : [];
}
