/** Labels, tags and the like never make a session diverge. Where both sides changed the same one, this decides. */

import type { Event } from "../../model/events";
import { organisedSubject } from "../../model/events";
import { byOutline } from "./line";

/** The newest event on each subject, of those that `others` has or lacks. */
function latest(events: readonly Event[], others: readonly Event[], isShared: boolean): Map<string, Event> {
  const known = byOutline(others);
  const found = new Map<string, Event>();
  for (const [outline, event] of byOutline(events)) {
    const subject = organisedSubject(event);
    if (subject && known.has(outline) === isShared) found.set(subject, event);
  }
  return found;
}

/** Tags and notes keep what both sides added. Of anything else, the later change stands. */
function settle(earlier: Event, later: Event, before: Event | undefined): Event {
  const at = later.at + 1;
  if (earlier.type === "tagged" && later.type === "tagged") {
    const [first, second] = [new Set(earlier.tags), new Set(later.tags)];
    const old = before?.type === "tagged" ? before : undefined;
    const stays = (tag: string) => !old?.tags.includes(tag) || (first.has(tag) && second.has(tag));
    const color = later.color === old?.color ? earlier.color : later.color;
    return { ...later, at, tags: [...first.union(second)].filter(stays), color };
  }
  if (earlier.type === "notes_written" && later.type === "notes_written" && !later.text.includes(earlier.text))
    return { ...later, at, text: `${earlier.text.trimEnd()}\n\n${later.text}` };
  return { ...later, at };
}

/** The events that follow those of both sides. They are the same whichever side works them out. */
export function settlements(ours: readonly Event[], theirs: readonly Event[]): Event[] {
  const [shared, incoming] = [latest(ours, theirs, true), latest(theirs, ours, false)];
  return [...latest(ours, theirs, false)].flatMap(([subject, own]) => {
    const other = incoming.get(subject);
    if (!other) return [];
    return own.at <= other.at ? settle(own, other, shared.get(subject)) : settle(other, own, shared.get(subject));
  });
}
