/**
 * Fingerprints cover listed fields only: none that depends on the machine, such as commit ids or paths.
 * A field added later must drop out of the JSON while it is unset, so that old fingerprints still match.
 */
import type { Head, TurnRecord } from "./state";
import type { Transcript, Usage } from "./transcript";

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

export function conversationDigest({ prompt, items }: Transcript): string {
  return sha256([
    prompt,
    items.map(({ itemId, kind, text, status, tool }) => [itemId, kind, text, status, tool?.name, tool?.input]),
  ]);
}

/** Adds a record to the combined hash, or takes it out again: the operation is its own inverse. */
export function toggleTurn(turnsHash: string, turn: TurnRecord): string {
  const { number, turnId, kind, previous, at, endedAt, preview, agent, model, outcome, undone, part, label } = turn;
  const facts = { number, turnId, kind, previous, at, endedAt, preview, agent, model, outcome, undone, part, label };
  const hash = sha256({
    ...facts,
    usage: tokens(turn.usage),
    digests: turn.spans.map(({ digest }) => digest),
    rewound: turn.rewound,
    merged: turn.merged && [turn.merged.session, turn.merged.turns],
  });
  return (BigInt(`0x${turnsHash}`) ^ BigInt(`0x${hash}`)).toString(16).padStart(64, "0");
}

export function fingerprint(head: Head): string {
  const { id, events, createdAt, updatedAt, title, firstPrompt, last, liveTurns, nextNumber, turnsHash } = head;
  return sha256({
    ...{ id, events, createdAt, updatedAt, title, firstPrompt, last, liveTurns, nextNumber, turnsHash },
    parent: head.parent && [head.parent.session, head.parent.atTurn],
    redo: head.redo.map(({ turns, part, keepFiles }) => [turns, part?.turn, part?.call, keepFiles]),
    usage: tokens(head.usage),
    pinned: head.pinned,
    readOnly: head.readOnly,
    isHandoff: head.isHandoff,
    digests: head.digests?.map(({ session, turn, turns }) => [session, turn, turns.map(({ text }) => text)]),
    contextMerged: head.contextMerged,
    isKept: head.isKept,
    tags: head.tags,
    color: head.color,
    archived: head.archived && [head.archived.at, head.archived.reason],
    wasRestored: head.wasRestored,
    settleRules: head.settleRules && [head.settleRules.idleDays, head.settleRules.pullRequestClosed],
    pullRequest: head.pullRequest && [head.pullRequest.url, head.pullRequest.state],
    notes: head.notes && [head.notes.version, head.notes.digest],
    origin: head.origin && [head.origin.format, head.origin.id],
  });
}
