/**
 * Fingerprints cover listed fields only: none that depends on the machine, such as commit ids or paths.
 * A field added later must drop out of the JSON while it is unset, so that old fingerprints still match.
 */
import type { SessionState, Span, TurnRecord } from "./state";
import type { Item, Transcript, Usage } from "./transcript";

export const NO_TURNS_HASH = "0".repeat(64);

export function sha256(value: unknown): string {
  const json = JSON.stringify(value);
  // The library also runs in Node. Under Bun, a hook is spared the loading of `node:crypto`.
  if (typeof Bun === "undefined") return process.getBuiltinModule("node:crypto").hash("sha256", json, "hex");
  return Bun.CryptoHasher.hash("sha256", json, "hex");
}

function tokens({ input, output, cacheRead, cacheWrite }: Usage): number[] {
  return [input, output, cacheRead, cacheWrite];
}

function hashedItems(items: readonly Item[]): unknown[] {
  return items.map(({ itemId, kind, text, status, tool }) => [itemId, kind, text, status, tool?.name, tool?.input]);
}

export function transcriptHash({ prompt, items, subAgents = [] }: Transcript): string {
  const delegated = subAgents.map((log) => [log.id, tokens(log.usage), hashedItems(log.items)]);
  return sha256([prompt, hashedItems(items), ...delegated]);
}

/** Format 1 stores this hash, and that of the notes, under the key `digest`. Only this file uses the key. */
export function withTranscriptHash<T>(span: T, transcript: Transcript): T & Pick<Span, "digest"> {
  return { ...span, digest: transcriptHash(transcript) };
}

export function matchesTranscriptHash(span: Span, transcript: Transcript): boolean {
  return span.digest === transcriptHash(transcript);
}

/** What the state says of the session's notes once they have been replaced with `text`. */
export function nextNotes({ notes }: SessionState, text: string): SessionState["notes"] {
  return { version: (notes?.version ?? 0) + 1, digest: sha256(text) };
}

export function matchesNotesHash({ notes }: SessionState, text: string): boolean {
  return notes ? notes.digest === sha256(text) : text === "";
}

/** Adds a record to the combined hash, or takes it out again: the operation is its own inverse. */
export function toggleTurn(turnsHash: string, turn: TurnRecord): string {
  const { number, turnId, kind, previous, at, endedAt, preview, agent, model, outcome, undone, part, label } = turn;

  const hash = sha256({
    number,
    turnId,
    kind,
    previous,
    at,
    endedAt,
    preview,
    agent,
    model,
    outcome,
    undone,
    part,
    label,
    usage: tokens(turn.usage),
    digests: turn.spans.map(({ digest }) => digest),
    rewound: turn.rewound,
    merged: turn.merged && [turn.merged.session, turn.merged.turns],
  });
  return (BigInt(`0x${turnsHash}`) ^ BigInt(`0x${hash}`)).toString(16).padStart(64, "0");
}

export function fingerprint(state: SessionState): string {
  const { id, events, createdAt, updatedAt, title, firstPrompt, last, liveTurns, nextNumber, turnsHash } = state;
  return sha256({
    id,
    events,
    createdAt,
    updatedAt,
    title,
    firstPrompt,
    last,
    liveTurns,
    nextNumber,
    turnsHash,
    parent: state.parent && [state.parent.session, state.parent.atTurn],
    redo: state.redo.map(({ turns, part, keepFiles }) => [turns, part?.turn, part?.call, keepFiles]),
    usage: tokens(state.usage),
    pinned: state.pinned,
    readOnly: state.readOnly,
    isHandoff: state.isHandoff,
    digests: state.digests?.map(({ session, turn, turns }) => [session, turn, turns.map(({ text }) => text)]),
    contextMerged: state.contextMerged,
    isKept: state.isKept,
    tags: state.tags,
    color: state.color,
    archived: state.archived && [state.archived.at, state.archived.reason],
    wasRestored: state.wasRestored,
    settleRules: state.settleRules && [state.settleRules.idleDays, state.settleRules.pullRequestClosed],
    pullRequest: state.pullRequest && [state.pullRequest.url, state.pullRequest.state],
    notes: state.notes && [state.notes.version, state.notes.digest],
    origin: state.origin && [state.origin.format, state.origin.id],
  });
}
