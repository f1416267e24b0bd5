/** Turns a journal into the lines of a recording. */
import * as z from "zod/mini";
import type { ObjectStore } from "../../git/objects/store";
import { parseStored } from "../../git/stored-json";
import { version } from "../../package.json";
import type { Config } from "../config/schema";
import { asUserError } from "../errors";
import type { Event } from "../model/events";
import { redactValue } from "../secrets/redact";
import type { Journal } from "../store/journal";
import { sessionHome } from "../store/local";
import { readTranscriptAt } from "../store/turn-commit";
import { journalCommits } from "../upkeep/journal-events";
import type { Workspace } from "../workspace";
import {
  parseEvent,
  RECORDING_FORMAT,
  type RecordingHeader,
  type StoredEvent,
  type StoredFingerprint,
  spansOf,
} from "./format";

const HIDDEN = "‹secret›";

/** Kept whole, so that what a later version wrote reaches the file unchanged. */
const AnyEvent = z.looseObject({ type: z.string(), at: z.number() });

interface Entry {
  stored: StoredEvent;
  /** Undefined if this version cannot read it. */
  event?: Event;
}

function readEntries(objects: ObjectStore, tip: string): { entries: Entry[]; seal?: string } {
  const commits = journalCommits(objects, tip);
  let begun: number | undefined;
  const entries = commits.map(({ commit, eventJson }): Entry => {
    const { type: kind, at, ...data } = parseStored(AnyEvent, eventJson(), `The event in ${commit}`);
    const event = parseEvent({ at, kind, data }).data;
    if (event?.type === "turn_begun") begun = event.turn.number;
    const isOfBegun = ["turn_begun", "tool_stepped", "turn_ended"].includes(kind);
    const turn = isOfBegun ? begun : event && "number" in event ? event.number : undefined;
    return { stored: { at, kind, turn: turn ?? null, data }, event };
  });
  return { entries, seal: commits.at(-1)?.seal };
}

function headerOf(entries: readonly Entry[]): RecordingHeader {
  const events = entries.flatMap(({ event }) => event ?? []);
  const started = events.find((event) => event.type === "session_started");
  const inherited = events.find((event) => event.type === "history_inherited")?.turns ?? [];
  const results = events.flatMap((event): { model?: string }[] =>
    event.type === "turns_imported" ? event.turns : "model" in event ? [event] : [],
  );
  return {
    kind: "header",
    format: RECORDING_FORMAT,
    session: started?.id ?? "",
    startedAt: started?.at ?? 0,
    model: results.find(({ model }) => model)?.model,
    history: {
      project: inherited.at(-1)?.projectAfter ?? events.find((event) => event.type === "turn_begun")?.turn.project,
      parent: started?.parent && { session: started.parent.session, atTurn: started.parent.atTurn },
      origin: started?.origin,
      turns: inherited.map(({ number, turnId, preview }) => ({ number, turnId, preview })),
    },
  };
}

/** A conversation that is lost is left out: a damaged session is just what a bug report is for. */
function conversationsOf(objects: ObjectStore, event: Event | undefined): StoredEvent["conversations"] {
  const found = (event ? spansOf(event) : []).flatMap(({ commit }) => {
    try {
      return [[commit, readTranscriptAt(objects, commit)] as const];
    } catch (error) {
      if (asUserError(error)?.code !== "damaged") throw error;
      return [];
    }
  });
  return found.length > 0 ? Object.fromEntries(found) : undefined;
}

/** The recording of the journal that ends at `tip`. `about` is what only this machine can add to the header. */
export function* storedLines(
  objects: ObjectStore,
  tip: string,
  about: Pick<RecordingHeader, "version" | "directory" | "config"> = {},
): Generator<RecordingHeader | StoredEvent | StoredFingerprint> {
  const { entries, seal } = readEntries(objects, tip);
  yield { ...headerOf(entries), ...about };
  for (const { stored, event } of entries) yield { ...stored, conversations: conversationsOf(objects, event) };
  yield { kind: "fingerprint", sha256: seal ?? null };
}

/** Arguments and addresses can hold keys of any shape, so only programs and hosts are kept. */
function redactConfig(config: Config): unknown {
  const acp = Object.entries(config.acp).map(([name, argv]) => [name, argv.map((word, at) => (at ? HIDDEN : word))]);
  const providers = Object.entries(config.engine.providers).map(([name, provider]) => [
    name,
    { ...provider, baseUrl: provider.baseUrl && URL.parse(provider.baseUrl)?.origin },
  ]);
  const engine = { ...config.engine, providers: Object.fromEntries(providers) };
  return redactValue({ ...config, acp: Object.fromEntries(acp), engine }, () => HIDDEN);
}

/** What `export --format jsonl` writes: one line at a time, each with its line end. */
export function* recordingLines({ repository, config }: Workspace, journal: Journal): Generator<string> {
  const directory = sessionHome.read(repository, journal.id)?.directory ?? repository.root;
  const about = { version, directory, config: redactConfig(config) };
  for (const line of storedLines(repository.objects, journal.tip ?? "", about)) yield `${JSON.stringify(line)}\n`;
}
