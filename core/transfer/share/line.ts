/**
 * A line is one way that a session went: its events, whatever commits they name. Two copies of a line can differ in
 * every commit id, as after `--no-files` or `purge`, so events are told apart by their outlines.
 */

import { damaged } from "../../../git/base/errors";
import type { ObjectStore } from "../../../git/objects/store";
import type { Event, EventOf } from "../../model/events";
import { eventKey, isWork } from "../../model/events";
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

/** The events in their order, each under its `eventKey`. A key that repeats gets a `+` for each repeat. */
export function byOutline(events: readonly Event[]): Map<string, Event> {
  const keyed = new Map<string, Event>();
  for (const event of events) {
    let key = eventKey(event);
    while (keyed.has(key)) key += "+";
    keyed.set(key, event);
  }
  return keyed;
}

export function workOf({ events }: Line): Map<string, Event> {
  return byOutline(events.filter(isWork));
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
