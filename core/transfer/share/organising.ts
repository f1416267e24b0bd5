/** Labels, tags and the like never make a session diverge. Where both sides changed the same one, this decides. */

import type { Event } from "../../model/events";
import { organisedSubject } from "../../model/events";
import { sha256 } from "../../model/fingerprint";
import { byEventKey } from "./event-log";

/** An event as a change to the subject that it organises. */
interface Change {
  key: string;
  event: Event;
}

/** A new turn reopens an archived session, so it competes with the other side's archiving as `restored` would. */
function asOrganising(event: Event): Event {
  return event.type === "turn_begun" && !event.turn.continues ? { type: "restored", at: event.at } : event;
}

/** The newest change to each subject, among the events whose keys pass the test. */
function latest(events: ReadonlyMap<string, Event>, counts: (key: string) => boolean): Map<string, Change> {
  const found = new Map<string, Change>();
  for (const [key, original] of events) {
    const event = asOrganising(original);
    const subject = organisedSubject(event);
    if (subject && counts(key)) found.set(subject, { key, event });
  }
  return found;
}

/** A paragraph that both texts have is kept once. */
function joinNotes(earlier: string, later: string): string {
  if (later.includes(earlier)) return later;
  const paragraphs = earlier.trimEnd().split("\n\n");
  const known = new Set(paragraphs);
  const added = later.split("\n\n").filter((paragraph) => !known.has(paragraph.trimEnd()));
  return [...paragraphs, ...added].join("\n\n");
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
  if (earlier.type === "notes_written" && later.type === "notes_written")
    return { ...later, at, text: joinNotes(earlier.text, later.text) };
  return { ...later, at };
}

/** One event for each subject that both sides changed, to follow the events of both. */
export function reconcilingEvents(ourEvents: readonly Event[], theirEvents: readonly Event[]): Event[] {
  const ours = byEventKey(ourEvents);
  const theirs = byEventKey(theirEvents);
  const shared = latest(ours, (key) => theirs.has(key));
  const incoming = latest(theirs, (key) => !ours.has(key));
  return [...latest(ours, (key) => !theirs.has(key))].flatMap(([subject, own]) => {
    const other = incoming.get(subject);
    if (!other) return [];
    const [earlier, later] = own.event.at <= other.event.at ? [own, other] : [other, own];
    const before = shared.get(subject);
    const reconciles = sha256([earlier.key, later.key, before?.key]).slice(0, 16);
    return { ...reconcile(earlier.event, later.event, before?.event), reconciles };
  });
}
