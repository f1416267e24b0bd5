/**
 * What becomes of a session that is sent to a side. Push and fetch are the same operation, with the sides swapped.
 * Only events of work decide the case. In what follows the sender has 1 2 3:
 *
 *   1. New. The receiver has no such session, and takes it as it is, unless it has deleted it.
 *   2. Behind, with 1 2. The receiver gains 3.
 *   3. Level or ahead, with 1 2 3 or 1 2 3 4. Nothing changes.
 *   4. Diverged, with 1 2 3'. The receiver keeps its session, and the sender's arrives as a fork of it.
 *   5. Diverged before. A line is found by its events and not its id, so cases 2 and 3 hold between that fork and the
 *      session that it copies, both ways. No line arrives twice, and each side keeps the original id for its own.
 *   6. Organised apart. In cases 2 and 3 each side gains the other's labels, tags, title and notes.
 *   7. The sender's turn is running. It is left out, and what came before it is sent.
 *   8. The receiver's turn is running. That is work which the sender lacks: case 3 or 4.
 *   9. One side has no files. The cases are the same. The receiver keeps the files that it has, and gains the others.
 *  10. One side has purged. The receiver keeps its own copy of the turns that it has, and new ones go on top.
 *  11. A later version wrote an event on either side. The session is refused, since it cannot be checked.
 *  12. The session is in use in a worktree, whose files lack the new turns. They are left alone, and undo, which
 *      compares each file with the turn first, finds it already back or in conflict.
 *  13. Both sides have numbered secrets. A line goes on from its own count, and a diverged fork starts without its
 *      parent's table, so one number never stands for two values.
 */
import type { Repository } from "../../../git/repository/repository";
import { Journal } from "../../store/journal";
import { combine, writeLine } from "./combine";
import { asFork, sharedEvents } from "./diverged";
import { type Line, mayBeLineOf, originOf, readLine, workOf } from "./line";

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

/** Case 7. */
export function untilIdle(repository: Repository, line: Line): Line {
  const commits = [...line.commits];
  while (new Journal(repository, line.id, commits.at(-1)).state.running) commits.pop();
  return { ...line, commits, events: line.events.slice(0, commits.length - 1) };
}

interface Comparison {
  line: Line;
  /** How many events of work they have in common. */
  common: number;
  hasMore: boolean;
  isSameLine: boolean;
}

function compare(line: Line, sender: Line, sent: readonly string[]): Comparison {
  const held = [...workOf(line).keys()];
  const parts = held.findIndex((outline, position) => outline !== sent[position]);
  const common = parts < 0 ? held.length : parts;
  // Under another id, it has to share what made the fork a line of its own.
  const isPastFork = [line, sender].every(({ header }) => common > (header.parent?.diverged?.after ?? -1));
  const isSameLine = common === Math.min(held.length, sent.length) && (line.id === sender.id || isPastFork);
  return { line, common, hasMore: common < held.length, isSameLine };
}

/** Stages what the receiver is to hold, and notes it among the receiver's tips. No ref moves. */
export function deliver(repository: Repository, sender: Line, receiver: Side, replaces = false): Delivery {
  const origin = originOf(sender.header);
  const [isKin, sent] = [mayBeLineOf(origin), [...workOf(sender).keys()]];
  const kin = [...receiver.tips]
    .filter(([id]) => id === sender.id || isKin(id))
    .map(([id, tip]) => readLine(repository.objects, id, tip))
    .filter(({ id, header }) => id === sender.id || originOf(header) === origin)
    .map((line) => compare(line, sender, sent))
    .sort((a, b) => b.common - a.common || Number(b.line.id === sender.id) - Number(a.line.id === sender.id));

  const stage = (status: Delivery["status"], line: Line, old?: Line): Delivery => {
    const { id } = line;
    // A session that was deleted here may have gone to the remote as a diverged fork, under another id.
    if (!old && [id, origin].some((it) => receiver.hasDeleted?.(it))) return { status: "deleted", id, newTurns: 0 };
    const journal = writeLine(repository, line, old ? [old, sender] : [sender]);
    journal.stored = receiver.tips.get(id);
    if (!journal.tip || journal.tip === journal.stored) return { status: "up_to_date", id, newTurns: 0 };
    const before = journal.stored ? new Journal(repository, id, journal.stored).state.nextNumber : undefined;
    const inherited = status === "forked" ? (line.header.parent?.atTurn ?? 0) : 0;
    receiver.tips.set(id, journal.tip);
    return { status, id, journal, newTurns: journal.state.nextNumber - (before ?? inherited + 1) };
  };

  const same = kin.find(({ isSameLine }) => isSameLine);
  if (same) {
    const { line, differsByPurge } = combine(repository.objects, same.line, sender, replaces);
    const delivery = stage("updated", line, same.line);
    return { ...delivery, differsByPurge, status: !delivery.journal && same.hasMore ? "ahead" : delivery.status };
  }
  const parent = receiver.tips.has(sender.id)
    ? kin.find(({ common, hasMore }) => hasMore && common < sent.length)
    : undefined;
  if (!parent) return stage("new", sender);
  const fork = asFork(sender, parent.line, parent.common);
  // What the two lines share stays as the receiver has it, as in cases 9 and 10.
  const shared = { ...fork, events: sharedEvents(parent.line, sender, parent.common) };
  const { line, differsByPurge } = combine(repository.objects, shared, fork, replaces);
  return { ...stage("forked", line), differsByPurge };
}
