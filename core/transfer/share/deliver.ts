/**
 * What becomes of a session that is sent to a side. Push and fetch are the same operation, with the sides swapped.
 * Only events of work decide the case. In what follows the sender has 1 2 3:
 *
 *   1. New. The receiver has no such session, and takes it as it is, unless it has deleted it.
 *   2. Behind, with 1 2. The receiver gains 3.
 *   3. Level or ahead, with 1 2 3 or 1 2 3 4. Nothing changes.
 *   4. Diverged, with 1 2 3'. The receiver keeps its session, and the sender's arrives as a fork of it.
 *   5. Diverged before. A log is matched by its events, not its id, so cases 2 and 3 hold between that fork and the
 *      session that it copies, both ways. No log arrives twice, and each side keeps the original id for its own.
 *   6. Organised apart. In cases 2 and 3 each side gains the other's labels, tags, title and notes, and both
 *      come to the same order of events.
 *   7. The sender's turn is running. It is left out, and what came before it is sent.
 *   8. The receiver's turn is running. That is work which the sender lacks: case 3 or 4.
 *   9. One side has no files. The cases are the same. The receiver keeps the files that it has, and gains the others.
 *  10. One side has purged. The receiver keeps its own copy of the turns that it has, and new ones go on top.
 *  11. A later version wrote an event on either side. The session is refused, since it cannot be checked.
 *  12. The session is in use in a worktree, whose files lack the new turns. They are left alone, and undo, which
 *      compares each file with the turn first, finds it already back or in conflict.
 *  13. Both sides have numbered secrets. A log goes on from its own count, and a diverged fork starts without its
 *      parent's table, so one number never stands for two values.
 */
import type { Repository } from "../../../git/repository/repository";
import { Journal } from "../../store/journal";
import { combine, writeEventLog } from "./combine";
import { asFork, sharedEvents } from "./diverged";
import { commitsUpTo, type EventLog, mayBeCopyOf, originalIdOf, readEventLog, workOf } from "./event-log";

/** This repository, or the remote. */
export interface Side {
  /** The newest journal commit of each session, by id. */
  tips: Map<string, string>;
  hasDeleted?(id: string): boolean;
}

export interface Delivery {
  status: "new" | "updated" | "up_to_date" | "ahead" | "forked" | "deleted";
  /** The session's id on the receiving side. */
  id: string;
  /** To be committed or pushed. Undefined if there is nothing to write. */
  journal?: Journal;
  newTurns: number;
  differsByPurge?: boolean;
}

/** Case 7: the log without the events of a turn that is still running. */
export function untilIdle(repository: Repository, log: EventLog): EventLog {
  if (!writeEventLog(repository, log).state.running) return log;
  const begun = log.events.findLastIndex(({ type }) => type === "turn_begun");
  return { ...log, commits: commitsUpTo(log, begun + 1), events: log.events.slice(0, begun) };
}

interface Comparison {
  log: EventLog;
  /** How many events of work they have in common. */
  common: number;
  /** The receiver's log has further events of work. */
  hasMore: boolean;
  /** One log is the start of the other: case 2 or 3. */
  isSameLog: boolean;
}

function compare(log: EventLog, sender: EventLog, sent: readonly string[]): Comparison {
  const held = [...workOf(log).keys()];
  const firstDifference = held.findIndex((key, position) => key !== sent[position]);
  const common = firstDifference < 0 ? held.length : firstDifference;
  // Logs with different ids are the same only if both have the event at which the fork diverged.
  const isPastFork = [log, sender].every(({ header }) => common > (header.parent?.diverged?.after ?? -1));
  const isSameLog = common === Math.min(held.length, sent.length) && (log.id === sender.id || isPastFork);
  return { log, common, hasMore: common < held.length, isSameLog };
}

/** Stages what the receiver is to hold, and notes it among the receiver's tips. No ref moves. */
export function deliver(repository: Repository, sender: EventLog, receiver: Side, replaces = false): Delivery {
  const originalId = originalIdOf(sender.header);
  const mayBeCopy = mayBeCopyOf(originalId);
  const sent = [...workOf(sender).keys()];
  const copies = [...receiver.tips]
    .filter(([id]) => id === sender.id || mayBeCopy(id))
    .map(([id, tip]) => readEventLog(repository.objects, id, tip))
    .filter(({ id, header }) => id === sender.id || originalIdOf(header) === originalId)
    .map((log) => compare(log, sender, sent))
    .sort((a, b) => b.common - a.common || Number(b.log.id === sender.id) - Number(a.log.id === sender.id));

  const stage = (status: Delivery["status"], log: EventLog, old?: EventLog): Delivery => {
    const { id } = log;
    // A session that was deleted here may have gone to the remote as a diverged fork, under another id.
    if (!old && [id, originalId].some((it) => receiver.hasDeleted?.(it))) return { status: "deleted", id, newTurns: 0 };
    const journal = writeEventLog(repository, log, old ? [old, sender] : [sender]);
    journal.stored = receiver.tips.get(id);
    if (!journal.tip || journal.tip === journal.stored) return { status: "up_to_date", id, newTurns: 0 };
    const before = journal.stored ? new Journal(repository, id, journal.stored).state.nextNumber : undefined;
    const inherited = status === "forked" ? (log.header.parent?.atTurn ?? 0) : 0;
    receiver.tips.set(id, journal.tip);
    return { status, id, journal, newTurns: journal.state.nextNumber - (before ?? inherited + 1) };
  };

  const same = copies.find(({ isSameLog }) => isSameLog);
  if (same) {
    // Cases 2, 3, 5 and 6.
    const { log, differsByPurge } = combine(repository.objects, same.log, sender, replaces);
    const delivery = stage("updated", log, same.log);
    return { ...delivery, differsByPurge, status: !delivery.journal && same.hasMore ? "ahead" : delivery.status };
  }
  const parent = receiver.tips.has(sender.id)
    ? copies.find(({ common, hasMore }) => hasMore && common < sent.length)
    : undefined;
  // Case 1.
  if (!parent) return stage("new", sender);
  // Case 4.
  const fork = asFork(sender, parent.log, parent.common);
  // What the two logs share stays as the receiver has it, as in cases 9 and 10.
  const shared = { ...fork, events: sharedEvents(parent.log, sender, parent.common) };
  const { log, differsByPurge } = combine(repository.objects, shared, fork, replaces);
  return { ...stage("forked", log), differsByPurge };
}
