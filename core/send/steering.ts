/**
 * Prompts that join a running turn. An agent is handed them while a call is open, and reads them only after it, so
 * they stay in the queue's state until then.
 */

import type { Repository } from "../../git/repository/repository";
import type { Conversation } from "../model/conversation";
import type { UserMessage } from "../model/messages";
import { withoutNumbers } from "../secrets/markers";
import type { Journal } from "../store/journal";
import {
  canJoin,
  changeQueue,
  type QueuedPrompt,
  readQueue,
  sessionQueue,
  withSent,
  withUnread,
} from "../store/queue-state";
import { readTranscript } from "../store/turn-commit";
import { findOriginal, forgetOriginal } from "../store/unsent";
import type { LockedWorkspace } from "../store/workspace";

export function readyToJoin(repository: Repository, session: string): { entry: QueuedPrompt; message: UserMessage }[] {
  const queue = readQueue(repository, session);
  return (queue.stop ? [] : queue.entries).flatMap((entry) => {
    const message = canJoin(entry, queue) && findOriginal(repository, session, entry.prompt);
    return message ? [{ entry, message }] : [];
  });
}

export function beginJoining(workspace: LockedWorkspace, session: string, turn: number) {
  const ready = readyToJoin(workspace.repository, session);
  const entries = ready.map(({ entry }) => entry);
  changeQueue(workspace, session, (queue) => ({
    ...withSent(queue, entries, turn),
    joining: [...(queue.joining ?? []), ...entries],
  }));
  return ready;
}

/** Queues the unread prompts again. The others have been sent for good. */
export function endJoining(workspace: LockedWorkspace, session: string, isUnread = (_: QueuedPrompt) => false): void {
  // As it is stored: `readQueue` counts them all as unread once the runner is gone.
  const queue = sessionQueue.read(workspace.repository, session);
  if (!queue?.joining) return;
  const unread = queue.joining.filter(isUnread);
  sessionQueue.write(workspace, session, { ...queue, ...withUnread(queue, unread) });
  for (const entry of queue.joining)
    if (!unread.includes(entry)) forgetOriginal(workspace.repository, session, entry.prompt);
}

/** After a crash, once the turn is closed. Some agents add a message to their conversation as they are ended. */
export function recoverJoining(workspace: LockedWorkspace, journal: Journal): void {
  const { repository, id: session } = journal;
  endJoining(workspace, session, ({ id, prompt }) => {
    const receipt = sessionQueue.read(repository, session)?.receipts.find((sent) => sent.id === id);
    const turn = receipt && journal.turn(receipt.turn);
    const items = turn ? readTranscript(repository.objects, turn).items : [];
    const joined = items.slice(items.findLastIndex(({ kind }) => kind === "tool") + 1 || items.length);
    return !joined.some(
      ({ kind, status, text }) =>
        kind === "user_message" && status === "completed" && withoutNumbers(text).includes(prompt.text.trim()),
    );
  });
}

/** Takes the messages that a turn ended without reading out of its conversation, and queues them again. */
export function requeueUnread(workspace: LockedWorkspace, session: string, conversation: Conversation): Conversation {
  const { repository } = workspace;
  const items = [...conversation.items];
  endJoining(workspace, session, ({ prompt }) => {
    const text = findOriginal(repository, session, prompt)?.text;
    const at = items.findLastIndex((it) => it.kind === "user_message" && it.status === "cancelled" && it.text === text);
    if (at >= 0) items.splice(at, 1);
    return at >= 0;
  });
  return { ...conversation, items };
}
