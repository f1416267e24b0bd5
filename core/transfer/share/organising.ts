/** Labels, tags and the like never make a session diverge. Where both sides changed the same one, this decides. */

import type { Event } from "../../model/events";
import { organisedSubject } from "../../model/events";
import { byEventKey } from "./event-log";

/** The newest of `events` on each subject: among those that `others` has too, or else among those that it lacks. */
function latest(events: readonly Event[], others: readonly Event[], isShared: boolean): Map<string, Event> {
  const known = byEventKey(others);
  const found = new Map<string, Event>();
  for (const [key, event] of byEventKey(events)) {
    const subject = organisedSubject(event);
    if (subject && known.has(key) === isShared) found.set(subject, event);
  }
  return found;
}

/** Tags and notes keep what both sides added. Of anything else, the later change stands. */
function reconcile(earlier: Event, later: Event, before: Event | undefined): Event {
  const at = later.at + 1;
  if (earlier.type === "tagged" && later.type === "tagged") {
    const first = new Set(earlier.tags);
    const second = new Set(later.tags);
    const old = before?.type === "tagged" ? before : undefined;
    const stays = (tag: string) => !old?.tags.includes(tag) || (first.has(tag) && second.has(tag));
    const color = later.color === old?.color ? earlier.color : later.color;
    return { ...later, at, tags: [...first.union(second)].filter(stays), color };
  }
  if (earlier.type === "notes_written" && later.type === "notes_written" && !later.text.includes(earlier.text))
    return { ...later, at, text: `${earlier.text.trimEnd()}\n\n${later.text}` };
  return { ...later, at };
}

/**
 * One event for each subject that both sides changed, to follow the events of both. Either side works out the same
 * ones.
 */
export function reconcilingEvents(ours: readonly Event[], theirs: readonly Event[]): Event[] {
  const shared = latest(ours, theirs, true);
  const incoming = latest(theirs, ours, false);
  return [...latest(ours, theirs, false)].flatMap(([subject, own]) => {
    const other = incoming.get(subject);
    if (!other) return [];
    return own.at <= other.at ? reconcile(own, other, shared.get(subject)) : reconcile(other, own, shared.get(subject));
  });
}
