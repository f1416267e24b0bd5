/**
 * How mendcode's commits say what they are: their messages, and the names of their files. No other file spells these
 * out. docs/storage.md describes the same format for users.
 */
import { parseShallow } from "../../git/base/nesting";
import { preview } from "../base/text";
import type { TurnKind } from "../model/state";
import type { Outcome } from "../model/transcript";

/** In a commit that holds a span, beside the snapshot. */
export const SPAN_FILES = { transcript: "turn.json", nativeRows: "native.jsonl", attachments: "attachments" } as const;

/** In an edits commit, beside the snapshot. */
export const EDITS_FILE = "edits.json";

/** In a step, beside the snapshot. */
export const STEP_FILE = "step.json";

/** In a journal commit, counted from 1. */
export function eventsFile(number: number): string {
  return `events-${number}.jsonl`;
}

/** In a journal commit, beside its events. */
export const JOURNAL_FILES = {
  format1Event: "event.json",
  steps: "steps",
  runningSteps: "running-steps",
  state: "head.json",
  turns: "turns",
  runningPrompt: "prompt.txt",
  notes: "notes.md",
} as const;

/** In a commit of the restore log that holds a plan. */
export const RESTORE_FILES = { plan: "plan.json", before: "before", after: "after" } as const;

/** Each is stored as `Mendcode-Name: value`. Those that are undefined are left out. */
export interface SessionTrailers {
  Kind?: TurnKind | "start" | "edits" | "supplement" | "revision";
  Turn?: number;
  "Turn-Id"?: string;
  Agent?: string;
  Model?: string;
  Outcome?: Outcome;
  /** The project's HEAD and branch when the turn began. */
  Head?: string;
  Branch?: string;
  /** No snapshot was taken, and the commit repeats its parent's files. */
  Snapshot?: "none";
}

const SESSION_TRAILERS = [
  "Kind",
  "Turn",
  "Turn-Id",
  "Agent",
  "Model",
  "Outcome",
  "Head",
  "Branch",
  "Snapshot",
] as const satisfies (keyof SessionTrailers)[];

/** The trailers whose values come from the user or an agent, and so may hold something to purge. */
const RECORDED_TRAILERS = /^(Mendcode-(?:Agent|Model|Branch): )(.*)$/gm;
const TRAILER_LENGTH = 250;

const SUBJECTS = {
  step: "mendcode: step",
  local: "mendcode: local state",
  tombstone: "mendcode: deleted session",
  plan: "mendcode: restore",
  done: "mendcode: restore done",
  rolledBack: "mendcode: restore rolled back",
} as const;

const RESTORE_STAGES = ["plan", "done", "rolledBack"] as const;
export type RestoreStage = (typeof RESTORE_STAGES)[number];

export type CommitMessage =
  /** A start, edits between turns, or a span of a turn. */
  | { type: "session"; subject: string; trailers: SessionTrailers }
  /** The type and `position` are those of its last event, counted from 1. `seal` is the state's fingerprint, and is absent while a turn runs. */
  | { type: "journal"; eventType: string; position: number; seal?: string }
  | { type: "step" | "local"; json: string }
  | { type: "tombstone"; conversationKeys: string[] }
  | { type: "restore"; stage: RestoreStage };

/** The first line of a prompt, as short as a subject has to be. */
export function subjectFor(prompt: string): string {
  return preview(prompt.trimStart().split(/[\r\n]/, 1)[0] ?? "");
}

/** Recorded text is flattened to one line wherever it enters a message, so that it cannot pose as a trailer. */
function trailerLines(name: string, value: string | number | undefined): string[] {
  return value === undefined ? [] : [`Mendcode-${name}: ${preview(String(value), TRAILER_LENGTH)}`];
}

function joined(subject: string, body: readonly string[] = []): string {
  return `${[subject, "", ...body].join("\n").trimEnd()}\n`;
}

export function encodeMessage(message: CommitMessage): string {
  switch (message.type) {
    case "session":
      return joined(
        subjectFor(message.subject) || "(no prompt)",
        SESSION_TRAILERS.flatMap((name) => trailerLines(name, message.trailers[name])),
      );
    case "journal":
      return joined(message.eventType, [
        ...trailerLines("Event", message.position),
        ...trailerLines("Fingerprint", message.seal),
      ]);
    case "step":
    case "local":
      return joined(SUBJECTS[message.type], [message.json]);
    case "tombstone":
      return joined(SUBJECTS.tombstone, message.conversationKeys);
    case "restore":
      return joined(SUBJECTS[message.stage]);
  }
}

export function subjectOf(message: string): string {
  return message.split("\n", 1)[0] ?? "";
}

export function bodyOf(message: string): string {
  return message.slice(message.indexOf("\n\n") + 2).trimEnd();
}

/** The subject is never searched, since it is a prompt and can say anything. */
function trailersOf(message: string): Map<string, string> {
  const found = message.matchAll(/\nMendcode-([\w-]+): ?(.*)/g);
  return new Map(Array.from(found, ([, name = "", value = ""]) => [name, value]));
}

function sessionTrailers(stored: ReadonlyMap<string, string>): SessionTrailers {
  const texts = SESSION_TRAILERS.filter((name) => stored.has(name)).map((name) => [name, stored.get(name)]);
  const turn = stored.get("Turn") ?? "";
  return { ...Object.fromEntries(texts), Turn: /^\d+$/.test(turn) ? Number(turn) : undefined };
}

/** Undefined for a commit that is not one of mendcode's. */
export function decodeMessage(message: string): CommitMessage | undefined {
  const subject = subjectOf(message);
  const trailers = trailersOf(message);
  if (trailers.has("Event") || trailers.has("Fingerprint")) {
    const position = Number(trailers.get("Event"));
    const seal = trailers.get("Fingerprint")?.match(/^\w+$/)?.[0];
    return { type: "journal", eventType: subject, position, seal };
  }
  // Before the fixed subjects, since a prompt can read like one of them.
  if (trailers.size > 0) return { type: "session", subject, trailers: sessionTrailers(trailers) };
  if (subject === SUBJECTS.step) return { type: "step", json: bodyOf(message) };
  if (subject === SUBJECTS.local) return { type: "local", json: bodyOf(message) };
  if (subject === SUBJECTS.tombstone) return { type: "tombstone", conversationKeys: message.match(/^\w{64}$/gm) ?? [] };
  const stage = RESTORE_STAGES.find((candidate) => message === joined(SUBJECTS[candidate]));
  return stage && { type: "restore", stage };
}

export function saysNoSnapshot(message: string): boolean {
  return trailersOf(message).get("Snapshot") === "none";
}

/** Like `mapRecordedText`, it edits the message as text, so that the trailers of a later version stay. */
export function withNoSnapshot(message: string): string {
  return [message.trimEnd(), ...trailerLines("Snapshot", "none")].join("\n");
}

export interface TextMapping {
  subject(text: string): string;
  trailer(text: string): string;
  /** For the JSON in a step's body. */
  json(value: unknown): unknown;
}

/** The message of a session commit or a step, with each part that can hold recorded text mapped. */
export function mapRecordedText(message: string, mapping: TextMapping): string {
  const body = bodyOf(message);
  const mapped = body.startsWith("{")
    ? JSON.stringify(mapping.json(parseShallow(body)))
    : body.replace(RECORDED_TRAILERS, (_, name, value) => name + mapping.trailer(value));
  return joined(mapping.subject(subjectOf(message)), [mapped]);
}

/** The content of a `.jsonl` file. */
export function encodeRows(rows: readonly unknown[]): string {
  return rows.map((row) => `${JSON.stringify(row)}\n`).join("");
}

export function decodeRows(content: Buffer): unknown[] {
  const lines = content.toString().trimEnd().split("\n");
  return lines.map((line): unknown => parseShallow(line));
}
