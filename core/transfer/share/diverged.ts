/** A line that has parted from the receiver's after `common` events of work becomes a fork of it. */

import { preview } from "../../base/text";
import type { Event } from "../../model/events";
import { titleOf } from "../../model/state";
import { fold } from "../../model/update";
import { ancestorsOf } from "../../store/family";
import { byOutline, divergedId, type Line, originOf, workOf } from "./line";

/** The fork has all of the sender's events, so its undone turns, numbers and redo stay as they are. */
export function asFork(sender: Line, parent: Line, common: number): Line {
  const work = [...workOf(sender)];
  const origin = originOf(sender.header);
  const id = divergedId(origin, work[common]?.[0] ?? "");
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
      diverged: { session: origin, after: common },
    },
  };
  return { id, header, events: sender.events, commits: [] };
}

/** The parent's own copies of the events that both had before they parted. */
export function sharedEvents(parent: Line, sender: Line, common: number): Event[] {
  const sent = byOutline(sender.events);
  const firstOwn = [...workOf(parent).keys()][common];
  const shared: Event[] = [];
  for (const [outline, event] of byOutline(parent.events)) {
    if (outline === firstOwn) break;
    if (sent.has(outline)) shared.push(event);
  }
  return shared;
}
