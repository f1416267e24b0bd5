/** What has to be recorded without holding anyone up: at once if the lock can be had, or else later from the spool. */
import type { Signal } from "../agents/shared/adapter";
import type { Owner } from "../base/processes";
import type { Conversation } from "../model/conversation";
import type { Outcome } from "../model/transcript";
import type { Attempt, Told } from "../resident/protocol";
import type { Journal } from "../store/journal";
import type { LockedWorkspace } from "../store/workspace";

export interface SignalEvent {
  kind: "signal";
  agent: string;
  signal: Signal;
  /** Hooks are installed before tool calls as well as after them. */
  announcesCalls: boolean;
  /** When the hook began, before any wait for the lock. */
  receivedAt: number;
  /** The session and turn for which `send` has started the agent. */
  sending?: string;
  /** Only in the spool: the agent's process, the briefing that went with a prompt, and the turns in its digest. */
  spooled?: { owner?: Owner; briefing?: string; toldOf?: number[] };
}

/** What the watcher of a permission question saw. */
export interface WaitEvent {
  kind: "wait";
  agent: string;
  nativeId: string;
  sighting: Sighting;
}

export type Sighting =
  /** The files. If known, no call in `ids` had started by `waitingAt`. */
  | { of: "files"; waitingAt?: number; ids?: readonly string[] }
  /** These open commands had no process. */
  | { of: "idle_calls"; ids: readonly string[]; at: number };

/** The end of a turn of `run` or `turn begin`. */
export interface EndEvent {
  kind: "end";
  session: string;
  turnId: string;
  outcome: Outcome;
  conversation: Conversation;
}

export type HookEvent = SignalEvent | WaitEvent | EndEvent;

/** Makes an event take effect just once, however often a crash has it recorded again. */
export interface Receipt {
  /** The attempt by which the event is in this journal already. */
  findIn(journal: Journal): Attempt | undefined;
  /** Call it just before the commit by which the event takes effect. */
  note(journal: Journal, told: Told): void;
}

/** `earlier` is what `keep` was given in the attempts before this one. */
export function receiptOf(earlier: readonly Attempt[], keep: (attempt: Attempt) => void): Receipt {
  return {
    findIn: ({ stored }) => earlier.find(({ commit }) => commit === stored),
    note({ tip, stored }, told) {
      if (tip && tip !== stored) keep({ commit: tip, told });
    },
  };
}

export function commitEvent(writer: LockedWorkspace, journal: Journal, receipt?: Receipt, told: Told = {}): void {
  receipt?.note(journal, told);
  journal.commit(writer);
}

type Packed = { event: HookEvent; attachments: { name: string; base64: string }[] };

/** As plain JSON, which has no bytes for the attachments. */
export function packEvent(event: HookEvent): Packed {
  if (event.kind !== "signal" || !event.signal.conversation) return { event, attachments: [] };
  const { attachments, ...rest } = event.signal.conversation;
  return {
    event: { ...event, signal: { ...event.signal, conversation: { ...rest, attachments: [] } } },
    attachments: attachments.map(({ name, content }) => ({ name, base64: content.toBase64() })),
  };
}

export function unpackEvent(packed: unknown): HookEvent {
  const { event, attachments } = packed as Packed;
  const conversation = event.kind === "signal" ? event.signal.conversation : undefined;
  for (const { name, base64 } of attachments)
    conversation?.attachments.push({ name, content: Buffer.from(base64, "base64") });
  return event;
}
