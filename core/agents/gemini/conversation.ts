import type { Conversation } from "../../model/conversation";
import { type Reading, readRows } from "../shared/reader/conversation";
import { distinctRows } from "../shared/reader/open-row";
import type { History, NativeRow } from "./history";
import { isCancellation, reader } from "./reader";
import { isPrompt, type Operation, textOf } from "./rows";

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
export function conversationFrom(operations: readonly Operation[], history: History, counted?: string): Reading {
  const written = operations.flatMap((operation): NativeRow[] => {
    if (operation.type === "compaction") return [{ compacted: operation.messages }];
    return operation.type === "message" ? [operation.message] : [];
  });
  const prompt = operations
    .filter((operation) => operation.type === "message")
    .find(({ message }) => isPrompt(message));
  // A reply is logged again, with its tokens, when its calls end.
  const reading = readRows(reader, distinctRows(reader, written), { counted, remaining: history.rows() });
  return { ...reading, promptId: prompt?.message.id, ...endingOf(operations) };
}
