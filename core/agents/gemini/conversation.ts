import type { Conversation } from "../../model/conversation";
import { addUsage, type Item, NO_USAGE } from "../../model/transcript";
import { compactionNotice } from "../shared/item-builder";
import { detach } from "./attachments";
import type { History } from "./history";
import { isCancellation, itemsOf, usageOf } from "./items";
import { isPrompt, type Message, type Operation, textOf } from "./rows";

/**
 * Gemini CLI may fire no hook when a request is cancelled or fails. It logs a remark, or takes the prompt out again,
 * or both. Headless it makes no remarks, and only a prompt that is taken out before any reply shows a failure.
 */
export function endingOf(operations: readonly Operation[]): Pick<Conversation, "outcome" | "error"> {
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
    if (isPrompt(message)) {
      prompt = message.id;
      isUnanswered = true;
    } else if (message.type === "gemini") isUnanswered = false;
    if (isPrompt(message) || (message.type === "gemini" && !message.toolCalls && message.model)) ending = {};
    else if (isCancellation(message)) ending = { outcome: "interrupted" };
    else if (message.type === "error" && text.includes("API Error"))
      ending = { outcome: "failed", error: { code: "api_error", message: text } };
  }
  return ending;
}

/** One turn. `history` has had its operations applied, and `counted` is a reply whose usage is recorded already. */
export function conversationFrom(
  operations: readonly Operation[],
  history: History,
  counted?: string,
): { conversation: Conversation; lastReply: string | undefined } {
  const messages = new Map<string, Message>();
  const items = new Map<string, Item>();
  for (const operation of operations) {
    if (operation.type === "compaction") {
      const itemId = `compaction:${operation.messages.at(-1)?.id}`;
      items.set(itemId, compactionNotice(itemId));
    }
    if (operation.type !== "message") continue;
    messages.set(operation.message.id, operation.message);
    for (const item of itemsOf(operation.message)) items.set(item.itemId, item);
  }
  const replies = [...messages.values()].filter(({ type, model, tokens }) => type === "gemini" && (model || tokens));
  const rows = history.rows().map(detach);
  const files = [...rows, detach([...messages.values()])].flatMap((row) => row.files);
  const conversation: Conversation = {
    items: [...items.values()],
    native: rows.map(({ row }) => row),
    attachments: [...new Map(files.map(({ name, content }) => [name, { name, content }])).values()],
    // A reply is logged again, with its tokens, when its calls end.
    usage: replies
      .filter(({ id }) => id !== counted)
      .map(usageOf)
      .reduce(addUsage, NO_USAGE),
    model: replies.findLast(({ model }) => model)?.model ?? undefined,
    promptId: [...messages.values()].find(isPrompt)?.id,
    ...endingOf(operations),
  };
  return { conversation, lastReply: replies.at(-1)?.id };
}
