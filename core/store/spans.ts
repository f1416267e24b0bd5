/** Writes the commits that a turn is made of, whether it is recorded, imported or revised. */
import { FORMAT } from "../../git/base/stored-json";
import type { ObjectStore } from "../../git/objects/store";
import type { Conversation } from "../model/conversation";
import { withTranscriptHash } from "../model/fingerprint";
import type { Span, TurnKind, TurnRecord } from "../model/state";
import type { Transcript } from "../model/transcript";
import type { SessionTrailers } from "./commit-format";
import { type SessionCommit, writeSessionCommit } from "./turn-commit";

export interface NewSpan extends Pick<SessionCommit, "merged" | "at" | "snapshot" | "native" | "attachments"> {
  /** A turn's first span has the turn's own kind. */
  kind: TurnKind | "supplement" | "revision";
  turn: Pick<TurnRecord, "number" | "turnId">;
  base: string;
  steps?: string;
  /** False if `snapshot` only repeats the files of `base`. */
  hasSnapshot: boolean;
  transcript: Transcript;
  details?: Pick<SessionTrailers, "Agent" | "Model" | "Outcome" | "Head" | "Branch">;
}

export type TranscriptHeading = Pick<Transcript, "turnId" | "prompt" | "outcome" | "paths">;

/** `conversation` has been redacted already. */
export function transcriptOf(
  { turnId, prompt, outcome, paths }: TranscriptHeading,
  { error, model, usage, items, subAgents }: Conversation,
): Transcript {
  return { format: FORMAT, turnId, prompt, outcome, error, model, usage, items, subAgents, paths };
}

function subjectOfSpan({ kind, turn, transcript }: NewSpan): string {
  if (kind === "supplement") return `More of turn ${turn.number}`;
  if (kind === "revision") return `Revision of turn ${turn.number}`;
  return transcript.prompt;
}

export function writeSpan(objects: ObjectStore, span: NewSpan): Span {
  const { kind, turn, base, steps, hasSnapshot, at, transcript } = span;
  const commit = writeSessionCommit(objects, {
    parent: base,
    merged: span.merged,
    at,
    subject: subjectOfSpan(span),
    trailers: {
      Kind: kind,
      Turn: turn.number,
      "Turn-Id": turn.turnId,
      ...span.details,
      Snapshot: hasSnapshot ? undefined : "none",
    },
    snapshot: span.snapshot,
    transcript,
    native: span.native,
    attachments: span.attachments,
  });
  const written = withTranscriptHash({ base, steps, hasSnapshot, commit }, transcript);
  return kind === "revision" ? { ...written, revisedAt: at } : written;
}
