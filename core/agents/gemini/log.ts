import type { LogCursor } from "../../model/state";
import { addUsage, type Item, NO_USAGE } from "../../model/transcript";
import type { Conversation } from "../../record/conversation";
import type { LogRange } from "../adapter";
import { startOfLog } from "../log-lines";
import { detach } from "./attachments";
import { History } from "./history";
import { isCancellation, itemsOf, usageOf } from "./items";
import { isPrompt, type Message, type Operation, readOperations, textOf } from "./rows";

const TAIL_BYTES = 256 << 10;

/** The conversation as it stood at an offset. It reads the whole log: hooks ask only on a first turn or a rewind. */
export function historyBefore(log: string, offset: number): History {
  const history = new History();
  for (const operation of readOperations(log, startOfLog(log))?.operations ?? [])
    if (operation.start < offset) history.apply(operation);
  return history;
}

/**
 * Gemini CLI may fire no hook when a request is cancelled or fails. It logs a remark, or takes the prompt out again,
 * or both. Headless it makes no remarks, and only a prompt that is taken out before any reply shows a failure.
 */
function endingOf(operations: readonly Operation[]): Pick<Conversation, "outcome" | "error"> {
  let ending: Pick<Conversation, "outcome" | "error"> = {};
  let prompt: string | undefined;
  let isUnanswered = false;
  for (const operation of operations) {
    if (operation.type === "compaction") continue;
    if (operation.type !== "message") {
      const isRolledBack = operation.type === "rewind" || operation.ids.includes(prompt ?? "");
      if (isRolledBack && !ending.outcome) ending = { outcome: isUnanswered ? "failed" : "interrupted" };
      continue;
    }
    const { message } = operation;
    const text = textOf(message.content);
    if (isPrompt(message)) [prompt, isUnanswered] = [message.id, true];
    else if (message.type === "gemini") isUnanswered = false;
    if (isPrompt(message) || (message.type === "gemini" && !message.toolCalls && message.model)) ending = {};
    else if (isCancellation(message)) ending = { outcome: "interrupted" };
    else if (message.type === "error" && text.includes("API Error"))
      ending = { outcome: "failed", error: { code: "api_error", message: text } };
  }
  return ending;
}

/** A prompt is logged only after its hook has returned, so all that is past the cursor belongs to one turn. */
export function readLog(log: string, { from, withHistory }: LogRange): Conversation | undefined {
  const read = readOperations(log, from);
  if (!read) return undefined;
  const { operations, end } = read;
  const history = withHistory && from?.log === end.log ? historyBefore(log, from.offset) : new History();
  const messages = new Map<string, Message>();
  const items = new Map<string, Item>();
  const dropped: string[] = [];
  for (const operation of operations) {
    if (operation.type === "rewind" && !history.has(operation.to) && from?.log === end.log) {
      const taken = historyBefore(log, operation.start).apply(operation);
      dropped.push(...taken.filter(isPrompt).map(({ id }) => id));
    }
    history.apply(operation);
    if (operation.type === "compaction") {
      const itemId = `compaction:${operation.messages.at(-1)?.id}`;
      items.set(itemId, {
        itemId,
        kind: "notice",
        text: "Conversation compacted",
        status: "completed",
        source: "compaction",
      });
    }
    if (operation.type !== "message") continue;
    messages.set(operation.message.id, operation.message);
    for (const item of itemsOf(operation.message)) items.set(item.itemId, item);
  }
  const replies = [...messages.values()].filter(({ type, model, tokens }) => type === "gemini" && (model || tokens));
  const rows = history.rows().map(detach);
  const files = [...rows, detach([...messages.values()])].flatMap((row) => row.files);
  const found = {
    items: [...items.values()],
    native: rows.map(({ row }) => row),
    attachments: [...new Map(files.map(({ name, content }) => [name, { name, content }])).values()],
    // A reply is logged again, with its tokens, when its calls end.
    usage: replies
      .filter(({ id }) => id !== end.message)
      .map(usageOf)
      .reduce(addUsage, NO_USAGE),
    model: replies.findLast(({ model }) => model)?.model ?? undefined,
    promptId: [...messages.values()].find(isPrompt)?.id,
    cursor: { ...end, message: replies.at(-1)?.id ?? end.message },
    dropped,
  };
  return { ...found, ...endingOf(operations) };
}

export function hasEnded(log: string, cursor: LogCursor | undefined): boolean {
  return endingOf(readOperations(log, cursor, TAIL_BYTES)?.operations ?? []).outcome !== undefined;
}

/** The model's newest reply, or the prompt that still waits for one. A row can be as long as a file that it writes. */
export function newestExchange(log: string): Message | undefined {
  for (const tail of [TAIL_BYTES, TAIL_BYTES << 5]) {
    const found = readOperations(log, startOfLog(log), tail)?.operations.findLast(
      (operation) =>
        operation.type === "message" && (operation.message.type === "gemini" || isPrompt(operation.message)),
    );
    if (found?.type === "message") return found.message;
  }
  return undefined;
}
