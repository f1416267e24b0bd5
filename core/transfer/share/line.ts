/**
 * A line is one way that a session went: its events, whatever commits they name. Two copies of a line can differ in
 * every commit id, as after `--no-files` or `purge`, so events are told apart by their outlines.
 */
import { damaged } from "../../../git/base/errors";
import type { ObjectStore } from "../../../git/objects/store";
import type { Event, EventOf } from "../../model/events";
import { sha256 } from "../../model/fingerprint";
import { readEvents } from "../../store/journal-events";

export interface Line {
  id: string;
  header: EventOf<"session_started">;
  /** Those after the header. */
  events: Event[];
  /** The journal's commits, from the header's on. Empty while the events have not been written. */
  commits: string[];
}

export function readLine(objects: ObjectStore, id: string, tip: string): Line {
  const entries = readEvents(objects, tip);
  const [header, ...events] = entries.map(({ event }) => event);
  if (header?.type !== "session_started" || header.id !== id)
    throw damaged(`The journal that is named ${id} is not that session's.`);
  return { id, header, events, commits: entries.map(({ commit }) => commit) };
}

/** What an event that only organises the session is about. Undefined for an event of work. */
export function subjectOf(event: Event): string | undefined {
  switch (event.type) {
    case "labelled":
      return `label ${event.number}`;
    case "archived":
    case "restored":
      return "archive";
    case "pinned":
    case "renamed":
    case "tagged":
    case "settle_rules_set":
    case "pull_request_linked":
    case "notes_written":
      return event.type;
    default:
      return undefined;
  }
}

/** By outline, in order. An outline holds no text and no commit id, and so is the same in every copy. */
export function byOutline(events: readonly Event[]): Map<string, Event> {
  const outlined = new Map<string, Event>();
  for (const event of events) {
    const turns = "turns" in event ? event.turns.map((turn) => (typeof turn === "string" ? turn : turn.turnId)) : [];
    const which = "turn" in event ? event.turn.turnId : "number" in event ? event.number : turns.join();
    let outline = `${event.type} ${event.at} ${which}`;
    while (outlined.has(outline)) outline += "+";
    outlined.set(outline, event);
  }
  return outlined;
}

export function workOf({ events }: Line): Map<string, Event> {
  return byOutline(events.filter((event) => !subjectOf(event)));
}

/** The session under whose id the line was first recorded. */
export function originOf({ id, parent }: Pick<Line["header"], "id" | "parent">): string {
  return parent?.diverged?.session ?? id;
}

function markOf(origin: string): string {
  return sha256(origin).slice(0, 4);
}

/** The same on every machine. Its end marks its origin, so that a session's lines are found without reading others. */
export function divergedId(origin: string, firstOwnOutline: string): string {
  return sha256([origin, firstOwnOutline]).slice(0, 8) + markOf(origin);
}

export function mayBeLineOf(origin: string): (id: string) => boolean {
  const mark = markOf(origin);
  return (id) => id === origin || id.endsWith(mark);
}
