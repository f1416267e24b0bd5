import type { Conversation } from "../../model/conversation";
import type { LogCursor } from "../../model/state";
import type { LogRange } from "../shared/adapter";
import { startOfLog } from "../shared/log-lines";
import { TAIL_BYTES } from "../shared/recent-rows";
import { conversationFrom, endingOf } from "./conversation";
import { History } from "./history";
import { isPrompt, type Message, readOperations } from "./rows";
import { subAgentReader } from "./sub-agent-logs";

/**
 * The conversation as it stood at an offset. This reads the whole log, so hooks call it only on a first turn or a
 * rewind.
 */
export function historyBefore(log: string, offset: number): History {
  const history = new History();
  for (const operation of readOperations(log, startOfLog(log))?.operations ?? [])
    if (operation.start < offset) history.apply(operation);
  return history;
}

/** A prompt is logged only after its hook has returned, so all that is past the cursor belongs to one turn. */
export function readLog(log: string, { from, withHistory }: LogRange): Conversation | undefined {
  const read = readOperations(log, from);
  if (!read) return undefined;
  const { operations, end } = read;
  const history = withHistory && from?.log === end.log ? historyBefore(log, from.offset) : new History();
  const dropped: string[] = [];
  for (const operation of operations) {
    if (operation.type === "rewind" && !history.has(operation.to) && from?.log === end.log) {
      const taken = historyBefore(log, operation.start).apply(operation);
      dropped.push(...taken.filter(isPrompt).map(({ id }) => id));
    }
    history.apply(operation);
  }
  const reading = conversationFrom(operations, history, end.message);
  return { ...reading, readSubAgents: subAgentReader(log), cursor: { ...end, message: reading.lastCounted }, dropped };
}

export function hasEnded(log: string, cursor: LogCursor | undefined): boolean {
  return endingOf(readOperations(log, cursor, TAIL_BYTES)?.operations ?? []).outcome !== undefined;
}

/**
 * The model's newest reply, or the prompt that still waits for one. A reply that writes a file is as long as that file,
 * so a longer tail is tried if the first holds none.
 */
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
