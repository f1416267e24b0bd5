/** A log that differs from the receiver's after `common` events of work becomes a fork of the receiver's session. */

import { preview } from "../../base/text";
import type { Event } from "../../model/events";
import { titleOf } from "../../model/state";
import { fold } from "../../model/update";
import { ancestorsOf } from "../../store/family";
import { byEventKey, divergedId, type EventLog, originalIdOf, workOf } from "./event-log";

/** The fork has all of the sender's events, so its undone turns, numbers and redo stay as they are. */
export function asFork(sender: EventLog, parent: EventLog, common: number): EventLog {
  const work = [...workOf(sender)];
  const originalId = originalIdOf(sender.header);
  const id = divergedId(originalId, work[common]?.[0] ?? "");
  const shared = fold([sender.header, ...work.slice(0, common).map(([, event]) => event)]);
  const whole = fold([sender.header, ...sender.events]);
  const header = {
    ...sender.header,
    id,
    title: `${preview(whole ? titleOf(whole.state) : "", 100)} (diverged)`,
    parent: {
      session: parent.id,
      atTurn: shared?.state.last ?? 0,
      above: ancestorsOf(parent.header),
      diverged: { session: originalId, after: common },
    },
  };
  return { id, header, events: sender.events, commits: new Map() };
}

/** The parent's own copies of the events that both had before they parted. */
export function sharedEvents(parent: EventLog, sender: EventLog, common: number): Event[] {
  const sent = byEventKey(sender.events);
  const firstOwn = [...workOf(parent).keys()][common];
  const shared: Event[] = [];
  for (const [key, event] of byEventKey(parent.events)) {
    if (key === firstOwn) break;
    if (sent.has(key)) shared.push(event);
  }
  return shared;
}
