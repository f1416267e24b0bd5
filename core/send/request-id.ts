/** Recognising a retry of a prompt that is queued, or has been sent. */

import { UserError } from "../base/errors";
import { sha256 } from "../model/fingerprint";
import type { UserMessage } from "../model/messages";
import { withoutSecrets } from "../secrets/unnumbered";
import { type QueuedPrompt, readQueue, sessionQueue } from "../store/queue-state";
import type { Workspace } from "../store/workspace";

export function requestOf(requestId: string | undefined, message: UserMessage): QueuedPrompt["request"] {
  const files = message.attachments.map(({ content }) => Bun.hash(content).toString(36));
  const content = sha256(JSON.stringify([withoutSecrets(message.text), files])).slice(0, 16);
  return requestId === undefined ? undefined : { id: sha256(requestId).slice(0, 32), content };
}

/** Looks in every session: the first attempt may have made a new one, or the current one may have changed since. */
export function findRequest({ repository }: Workspace, request: QueuedPrompt["request"], only: string | undefined) {
  if (!request) return undefined;
  for (const session of only ? [only] : sessionQueue.keys(repository)) {
    const { entries, receipts } = readQueue(repository, session);
    const found = [...entries, ...receipts].find((known) => known.request?.id === request.id);
    if (!found) continue;
    if (found.request?.content === request.content) return { session, id: found.id };
    throw new UserError(
      "conflict",
      "That request id was used for another prompt.",
      "Give each prompt an id of its own.",
    );
  }
  return undefined;
}
