/** Reads a recording, from a file or straight from a journal, as checked lines. */

import { closeSync, openSync, readSync } from "node:fs";
import { StringDecoder } from "node:string_decoder";
import { parseShallow } from "../../git/base/nesting";
import * as is from "../../git/base/schema";
import { FORMAT } from "../../git/base/stored-json";
import { UserError } from "../base/errors";
import type { Event } from "../model/events";
import { isKnownEvent } from "../model/events";
import {
  parseEvent,
  RECORDING_FORMAT,
  RecordingHeader,
  StoredEvent,
  StoredFingerprint,
  StoredLoss,
} from "../model/recording-format";
import { Transcript } from "../model/transcript";

type Content =
  | { type: "header"; header: RecordingHeader }
  | { type: "event"; event: Event; turn: number | null; conversations: Record<string, Transcript> }
  /** An event from a later version. */
  | { type: "unknown"; kind: string }
  | { type: "fingerprint"; sha256: string | null }
  | { type: "malformed"; problem: string };

/** `line` counts from 1. Blank lines are counted, and left out. */
export type RecordingLine = Content & { line: number };

export interface Recording {
  /** Reads from the start, a line at a time. A bad line is reported as such, and reading goes on. */
  lines(): Iterable<RecordingLine>;
}

/** Just below the longest string that Node can hold. */
const MAX_LINE_MIB = 500;
const CHUNK_BYTES = 1 << 20;
const Kind = is.object({ kind: is.string(), format: is.optional(is.unknown()) });
const Conversations = is.record(Transcript);

function malformed(what: string, error: is.Flaw): Content {
  return { type: "malformed", problem: `${what} has a missing or wrong "${error.issues[0]?.path.join(".")}"` };
}

function fromLaterVersion(format: string): UserError {
  return new UserError("unsupported", `The recording is in ${format}, from a later mendcode.`, "Upgrade mendcode.");
}

function eventIn(value: unknown): Content {
  const stored = StoredEvent.safeParse(value);
  if (!stored.success) return malformed("the event", stored.error);
  const { kind, turn = null } = stored.data;
  const event = parseEvent(stored.data);
  if (!event.success) return malformed(`the event ${kind}`, event.error);
  if (event.data.type === "session_started" && event.data.format > FORMAT)
    throw fromLaterVersion(`format ${event.data.format}`);
  const conversations = Conversations.safeParse(stored.data.conversations ?? {});
  if (!conversations.success) return malformed("the conversation", conversations.error);
  return { type: "event", event: event.data, turn, conversations: conversations.data };
}

function contentOf(value: unknown): Content {
  const { kind, format } = Kind.safeParse(value).data ?? {};
  if (kind === undefined) return { type: "malformed", problem: 'it is no object with a "kind"' };
  if (kind === "fingerprint") {
    const { data, error } = StoredFingerprint.safeParse(value);
    return error ? malformed("the fingerprint", error) : { type: "fingerprint", sha256: data.sha256 };
  }
  if (kind === "lost") return { type: "malformed", problem: StoredLoss.safeParse(value).data?.problem ?? "it is lost" };
  if (kind !== "header") return isKnownEvent(kind) ? eventIn(value) : { type: "unknown", kind };
  if (format !== RECORDING_FORMAT && /^mendcode-recording@\d+$/.test(String(format)))
    throw fromLaterVersion(String(format));
  const { data, error } = RecordingHeader.safeParse(value);
  return error ? malformed("the header", error) : { type: "header", header: data };
}

/** Lines whose JSON has been parsed already. */
export function* checkedValues(values: Iterable<unknown>): Generator<RecordingLine> {
  let line = 0;
  for (const value of values) yield { line: ++line, ...contentOf(value) };
}

function* checkedTexts(texts: Iterable<string>): Generator<RecordingLine> {
  let line = 0;
  for (const text of texts) {
    line++;
    // This also takes off a byte-order mark.
    const json = text.trim();
    if (json === "") continue;
    let value: unknown;
    try {
      value = parseShallow(json);
    } catch {
      yield { line, type: "malformed", problem: "it is not valid JSON" };
      continue;
    }
    yield { line, ...contentOf(value) };
  }
}

function lineTooLong(): UserError {
  return new UserError(
    "too_large",
    `A line of this file is over the limit of ${MAX_LINE_MIB} MiB.`,
    "Check that it is a recording. In a clone that has the session, replay it by its id.",
  );
}

function* textsOf(file: string | URL | number): Generator<string> {
  const fd = typeof file === "number" ? file : openSync(file, "r");
  try {
    const chunk = Buffer.alloc(CHUNK_BYTES);
    const decoder = new StringDecoder();
    let open = "";
    for (let size = readSync(fd, chunk); size > 0; size = readSync(fd, chunk)) {
      if (open.length > MAX_LINE_MIB << 20) throw lineTooLong();
      const [first = "", ...rest] = decoder.write(chunk.subarray(0, size)).split("\n");
      const texts = [open + first, ...rest];
      open = texts.pop() ?? "";
      yield* texts;
    }
    yield open + decoder.end();
  } finally {
    if (fd !== file) closeSync(fd);
  }
}

/** The recording in a file that `mendcode export --format jsonl` wrote. A descriptor can be read only once. */
export function openRecording(file: string | URL | number): Recording {
  return { lines: () => checkedTexts(textsOf(file)) };
}

export function parseRecording(text: string): Recording {
  return { lines: () => checkedTexts(text.split("\n")) };
}
