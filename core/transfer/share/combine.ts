/** Joins two copies of one log, of which either may lack the other's newest events, files or purged text. */

import type { ObjectStore } from "../../../git/objects/store";
import type { Repository } from "../../../git/repository/repository";
import { sameSnapshot } from "../../../git/snapshot/snapshot";
import { snapshotOf } from "../../../git/snapshot/view";
import type { Event } from "../../model/events";
import { commitsIn, mapCommits } from "../../model/events";
import { Journal } from "../../store/journal";
import { isChain } from "../../store/steps";
import { hasSnapshot } from "../../store/turn-commit";
import { reparentingRewriter, withoutSnapshots } from "./commits";
import { byEventKey, commitsUpTo, type EventLog } from "./event-log";
import { reconcilingEvents } from "./organising";

function snapshotsIn(objects: ObjectStore, event: Event): number {
  const { commits, steps } = commitsIn(event);
  return steps.length + commits.filter((id) => hasSnapshot(objects, id)).length;
}

/** Whether two copies of an event differ by more than one of them lacking its files. */
function wasPurged(objects: ObjectStore, a: Event, b: Event): boolean {
  const withoutCommits = (event: Event) => withoutSnapshots(event, () => "");
  if (!Bun.deepEquals(withoutCommits(a), withoutCommits(b))) return true;
  const others = commitsIn(b).commits;
  return commitsIn(a).commits.some((id, position) => {
    const pair = [id, others[position] ?? id] as const;
    const isComparable = pair[0] !== pair[1] && pair.every((commit) => hasSnapshot(objects, commit));
    return isComparable && !sameSnapshot(snapshotOf(objects, pair[0]), snapshotOf(objects, pair[1]));
  });
}

export interface Combined {
  log: EventLog;
  /** One side has purged something that the other still holds. */
  differsByPurge: boolean;
}

/**
 * The state depends on the order of the events, so all copies must come to one order. A sender that has all of the
 * receiver's events and more has already joined the two, and its order stands. Of two orders of the same events, both
 * sides choose the one that has the older event where they first differ.
 */
function takesSendersOrder(held: ReadonlyMap<string, Event>, sent: ReadonlyMap<string, Event>): boolean {
  if (held.keys().some((key) => !sent.has(key))) return false;
  if (sent.size > held.size) return true;
  const ours = [...held];
  for (const [position, [key, event]] of [...sent].entries()) {
    const [ownKey, own] = ours[position] ?? [key, event];
    if (key !== ownKey) return event.at === own.at ? key < ownKey : event.at < own.at;
  }
  return false;
}

/**
 * The events of both sides. Of an event that both have, the receiver keeps its own copy, so that what it has purged
 * stays out, unless the sender's differs only in having the files or `replaces` is set.
 */
export function combine(objects: ObjectStore, receiver: EventLog, sender: EventLog, replaces: boolean): Combined {
  const held = byEventKey(receiver.events);
  const sent = byEventKey(sender.events);
  const pairs = Array.from(held, ([key, own]) => ({ key, own, other: sent.get(key) ?? own }));
  const differing = new Set(pairs.filter(({ own, other }) => !Bun.deepEquals(own, other)));
  const differsByPurge = differing.values().some(({ own, other }) => wasPurged(objects, own, other));
  const rewriter = reparentingRewriter(objects);
  const reparented = {
    commit: rewriter.rewrite,
    steps: (id: string) => (isChain(objects, id) ? rewriter.rewrite(id) : id),
  };
  const joined = new Map<string, Event>();
  for (const pair of pairs) {
    const { key, own, other } = pair;
    const addsFiles = differing.has(pair) && !differsByPurge && snapshotsIn(objects, other) > snapshotsIn(objects, own);
    const event = mapCommits(replaces || addsFiles ? other : own, reparented);
    const { commits } = commitsIn(event);
    for (const copy of [own, other])
      for (const [position, id] of commitsIn(copy).commits.entries()) rewriter.substitute(id, commits[position] ?? id);
    joined.set(key, event);
  }
  for (const [key, event] of sent) if (!held.has(key)) joined.set(key, mapCommits(event, reparented));
  const order = takesSendersOrder(held, sent) ? sent : joined;
  const events = [...order.keys()].flatMap((key) => joined.get(key) ?? []);
  events.push(...reconcilingEvents(receiver.events, sender.events));
  // A fork made inside an agent gets its parent as its first turn ends, and may have been sent before that.
  const hasJoinedFamily = receiver.id === sender.id && !receiver.header.parent && sender.header.parent;
  const known = hasJoinedFamily ? sender.header : receiver.header;
  const header = replaces ? { ...known, title: sender.header.title } : known;
  return { log: { ...receiver, header, events, commits: new Map() }, differsByPurge };
}

/** Stages a log's journal. Where one of `sources` begins with the same events, its commits are reused. */
export function writeEventLog(repository: Repository, log: EventLog, sources: readonly EventLog[] = [log]): Journal {
  const wanted = [log.header, ...log.events];
  let reused: { tip?: string; count: number } = { count: 0 };
  for (const source of sources) {
    const events = [source.header, ...source.events];
    const firstDifference = events.findIndex((event, position) => !Bun.deepEquals(event, wanted[position]));
    const [tip, count = 0] =
      [...commitsUpTo(source, firstDifference < 0 ? events.length : firstDifference)].at(-1) ?? [];
    if (count > reused.count) reused = { tip, count };
  }
  const journal = new Journal(repository, log.id, reused.tip);
  for (const event of wanted.slice(reused.count)) journal.append(event);
  return journal;
}
