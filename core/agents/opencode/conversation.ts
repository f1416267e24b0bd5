import type { Conversation } from "../../model/conversation";
import { readRows } from "../shared/reader/conversation";
import type { Failure, Message } from "./messages";
import { endingOfFailure, readerOf } from "./reader";

/**
 * Takes the files out of the messages. `history` came before anything was recorded: a resume needs it, but it is no part
 * of the turn. `error` is one that opencode has reported apart from any message.
 */
export function conversationFrom(
  messages: readonly Message[],
  { history, error, isHeadless }: { history?: readonly Message[]; error?: Failure; isHeadless: boolean },
): Conversation {
  const conversation = readRows(readerOf(isHeadless), messages, { history });
  // A reported error does not count if a finished reply follows it, as when opencode compacts after an overflow.
  if (conversation.outcome) return conversation;
  // A last reply that ends in a call means an interrupt: opencode stops there when the user refuses the permission.
  return { ...conversation, ...(error ? endingOfFailure(error) : { outcome: "interrupted" }) };
}
