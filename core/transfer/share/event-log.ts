/**
 * An event log is one course that a session took: its events, whatever commits they name. Two copies of a log can
 * differ in every commit id, as after `--no-files` or `purge`, so events are compared by `eventKey`.
 */

import { damaged } from "../../../git/base/errors";
import type { ObjectStore } from "../../../git/objects/store";
import type { Event, EventOf } from "../../model/events";
import { eventKey, isWork } from "../../model/events";
import { sha256 } from "../../model/fingerprint";
import { readEvents } from "../../store/journal-events";

export interface EventLog {
  id: string;
  header: EventOf<"session_started">;
  /** The events after the header. */
  events: Event[];
  /**
   * The journal's commits, from the header's on, each with the number of events that it and the earlier ones hold,
   * counting the header. The newest events may not have been written yet.
   */
  commits: Map<string, number>;
}

export function readEventLog(objects: ObjectStore, id: string, tip: string): EventLog {
  const entries = readEvents(objects, tip);
  const [header, ...events] = entries.map(({ event }) => event);
  if (header?.type !== "session_started" || header.id !== id)
    throw damaged(`The journal that is named ${id} is not that session's.`);
  return { id, header, events, commits: new Map(entries.map(({ commit }, position) => [commit, position + 1])) };
}

/** The commits that hold nothing but the log's first `count` events, counting the header. */
export function commitsUpTo({ commits }: EventLog, count: number): Map<string, number> {
  return new Map([...commits].filter(([, events]) => events <= count));
}

/** The events in their order, each under its `eventKey`. A key that repeats gets a `+` for each repeat. */
export function byEventKey(events: readonly Event[]): Map<string, Event> {
  const keyed = new Map<string, Event>();
  for (const event of events) {
    // Two clones can each reconcile one change with another of their own. Both events then have the same time.
    let key = event.reconciles ? `${eventKey(event)} ${event.reconciles}` : eventKey(event);
    while (keyed.has(key)) key += "+";
    keyed.set(key, event);
  }
  return keyed;
}

export function workOf({ events }: EventLog): Map<string, Event> {
  return byEventKey(events.filter(isWork));
}

/** The session under whose id the log was first recorded. */
export function originalIdOf({ id, parent }: Pick<EventLog["header"], "id" | "parent">): string {
  return parent?.diverged?.session ?? id;
}

function suffixFor(originalId: string): string {
  return sha256(originalId).slice(0, 4);
}

/**
 * The id for a diverged fork, the same on every machine. Its last four characters come from the original id, so that a
 * session's diverged forks can be found without reading every session.
 */
export function divergedId(originalId: string, firstOwnKey: string): string {
  return sha256([originalId, firstOwnKey]).slice(0, 8) + suffixFor(originalId);
}

/** Judges by the id alone, so it can give a false yes. `originalIdOf` tells for sure. */
export function mayBeCopyOf(originalId: string): (id: string) => boolean {
  const suffix = suffixFor(originalId);
  return (id) => id === originalId || id.endsWith(suffix);
}
