/**
 * A message that is typed while Claude Code works waits in a queue, whose changes are logged as `queue-operation` rows.
 *
 *     enqueue ─┬─ dequeue            it becomes a prompt, with a row of its own
 *              ├─ popAll, popOne     the user takes it back
 *              └─ remove             it goes to the model within the running turn
 *
 * After a `remove`, current versions log the message as a `queued_command` attachment. Older ones, such as 2.1.42, log
 * nothing more, so that attachment is made here.
 */
import { isFields } from "../../../git/base/schema";
import { type Fields, fieldsOf, stringOf } from "../shared/fields";
import { ourCommand } from "../shared/our-command";
import { parseRow, type Row, textOf, typedPrompt, userRowKind } from "./rows";

/** Background tasks report through the same queue. */
const MACHINE_MADE = /^(?:<[a-z]+-notification>|\{"task_id")/;
const GIVEN_TO_MODEL = "absorbed_mid_turn";
/** In a made row's attachment. Claude Code ignores it. */
const MADE_FROM = "queue-operation";

/** The `uuid` of a row that was made here. Undefined for a row of the log's own. */
export function idIfMade(row: unknown): string | undefined {
  const { uuid, attachment } = fieldsOf(row);
  return fieldsOf(attachment).madeFrom === MADE_FROM ? stringOf(uuid) : undefined;
}

function queuedTextOf(row: unknown): string | undefined {
  const { attachment } = fieldsOf(row);
  return isFields(attachment) && attachment.type === "queued_command" ? textOf(attachment.prompt) : undefined;
}

class Queue {
  /** The content of each waiting message, oldest first. */
  private waiting: unknown[] = [];
  /** The `remove` rows since the model's last reply, each with its message's content. */
  private removed: Fields[] = [];
  /** A `queued_command` has been logged since the model's last reply, so this version logs them all. */
  private logsMessages = false;
  private hasAttachments = false;
  /** What has left the queue to become a prompt, since the model's last reply. */
  private dequeued: unknown[] = [];
  private lastMessage = "";

  /** Takes the log's next row, and returns the rows that are missing before it. */
  next(value: Fields): Row[] {
    if (value.isSidechain) return [];
    if (value.type === "queue-operation") this.change(value);
    if (value.type === "attachment") {
      this.hasAttachments = true;
      this.logsMessages ||= queuedTextOf(value) !== undefined;
    }
    if (value.type !== "user" && value.type !== "assistant") return [];
    const isIdle = this.waiting.length + this.removed.length === 0;
    const made = isIdle ? [] : this.missingBefore(parseRow(value));
    if (value.type === "assistant") {
      this.logsMessages = false;
      this.dequeued = [];
    }
    this.lastMessage = stringOf(value.uuid) ?? this.lastMessage;
    return made;
  }

  /** The rows that are missing at the log's end. A version that logs attachments may be about to write them. */
  end(): Row[] {
    return this.hasAttachments ? [] : this.takeRemoved();
  }

  private change(row: Fields): void {
    const { operation, content, reason = GIVEN_TO_MODEL } = row;
    if (operation === "enqueue") this.waiting.push(content);
    if (operation === "popAll") this.waiting = [];
    if (operation === "popOne") this.take(content, -1);
    if (operation === "dequeue") this.dequeued.push(this.take(content, 0));
    if (operation !== "remove") return;
    const message = this.take(content, 0);
    if (reason === GIVEN_TO_MODEL) this.removed.push({ ...row, content: message });
  }

  /** Takes a message out of the queue: the one with this content, or if the row names none, the one at `place`. */
  private take(content: unknown, place: 0 | -1): unknown {
    if (!content) return this.waiting.splice(place, 1)[0];
    const at = this.waiting.findIndex((waiting) => textOf(waiting) === textOf(content));
    return at < 0 ? content : this.waiting.splice(at, 1)[0];
  }

  /** A message follows the results of the calls that ran while it waited, so it is due only at a reply or a prompt. */
  private missingBefore(row: Row | undefined): Row[] {
    const kind = row && userRowKind(row);
    if (!row || kind === "result" || kind === "meta") return [];
    if (kind === "prompt") this.forgetLost(textOf(row.message?.content));
    const prompt = typedPrompt(row);
    this.removed = this.removed.filter(({ content }) => textOf(content) !== prompt);
    return this.takeRemoved();
  }

  /**
   * The queue is lost without a row when Claude Code ends. The next prompt shows that: either it did not have to wait,
   * or it left the queue ahead of messages that we still hold.
   */
  private forgetLost(prompt: string): void {
    const isPrompt = (content: unknown) => textOf(content) === prompt;
    if (this.dequeued.length === 0) this.waiting = [];
    else if (!this.dequeued.some(isPrompt)) this.waiting.splice(0, this.waiting.findIndex(isPrompt) + 1);
  }

  private takeRemoved(): Row[] {
    const removed = this.removed.splice(0);
    if (this.logsMessages) return [];
    return removed.flatMap(({ content, timestamp }, position) => {
      const text = textOf(content);
      // Our hook answers our own commands, and the model never gets them.
      if (text === "" || MACHINE_MADE.test(text) || ourCommand(text)) return [];
      // The same in every reading of the log.
      const uuid = Bun.randomUUIDv5(`${this.lastMessage} ${position}`, "oid");
      const attachment = { type: "queued_command", prompt: content, commandMode: "prompt", madeFrom: MADE_FROM };
      return [{ type: "attachment", uuid, timestamp: stringOf(timestamp), attachment }];
    });
  }
}

/**
 * The lines of a log, and a line for each message that only the queue holds. That takes its neighbour's place.
 *
 * The queue's rows are written at once and the others a little later, so a `remove` can even precede the call that it
 * waited for. The lines from a made row on are therefore held back for one reply, in case the log's own row follows.
 */
export function* withQueuedMessages<Line extends { value: unknown }>(lines: Iterable<Line>): Generator<Line> {
  const queue = new Queue();
  const held: Line[] = [];
  let heldReply: unknown;
  let last: Line | undefined;
  for (const line of lines) {
    const row = fieldsOf(line.value);
    const reply = row.type === "assistant" ? (fieldsOf(row.message).id ?? row.uuid) : undefined;
    if (held.length > 0 && reply !== undefined && reply !== heldReply) yield* held.splice(0);
    const logged = queuedTextOf(row);
    const twin = logged ? held.findIndex(({ value }) => idIfMade(value) && queuedTextOf(value) === logged) : -1;
    if (twin >= 0) held.splice(twin, 1);
    for (const value of queue.next(row)) {
      held.push({ ...line, value });
      heldReply = reply;
    }
    if (held.length > 0) held.push(line);
    else yield line;
    last = line;
  }
  yield* held;
  if (last) for (const value of queue.end()) yield { ...last, value };
}
