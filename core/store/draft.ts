/** A session's draft: a parked prompt or a handoff's goal, or else the prompt that its latest undo gave back. */

import type { UserMessage } from "../model/messages";
import type { TurnRecord } from "../model/state";
import { type ItemAttachment, storageKey } from "../model/transcript";
import { ownName } from "./attachments";
import type { Journal } from "./journal";
import { sessionDraft, type Unsent } from "./local";
import { readAttachment, readTranscript } from "./turn-commit";
import { discardDraft, findOriginal, keepUnsent } from "./unsent";
import type { LockedWorkspace } from "./workspace";

/**
 * The turn whose prompt the latest undo gave back. This is read from the journal and not stored, so the draft is gone
 * by itself after a redo or a new turn.
 */
function undoneTurn(journal: Journal): TurnRecord | undefined {
  const group = journal.state.redo.at(-1);
  const turn = group?.part ? undefined : journal.turn(group?.turns[0] ?? 0);
  return turn?.kind === "turn" ? turn : undefined;
}

function storedDraft({ repository, id }: Journal): Unsent | undefined {
  const stored = sessionDraft.read(repository, id);
  return stored?.text === undefined ? undefined : { ...stored, text: stored.text };
}

function givenBack({ repository }: Journal, turn: TurnRecord): { text: string; attachments: ItemAttachment[] } {
  const { prompt, items } = readTranscript(repository.objects, turn);
  const answeredAt = items.findIndex(({ kind }) => kind !== "user_message" && kind !== "notice");
  const opening = items.slice(0, answeredAt < 0 ? undefined : answeredAt);
  return { text: prompt, attachments: opening.flatMap(({ attachments }) => attachments ?? []) };
}

/** Redacted, for showing. */
export function draftOf(journal: Journal): Unsent | undefined {
  const turn = undoneTurn(journal);
  return storedDraft(journal) ?? (turn && givenBack(journal, turn));
}

/** With its attachments, for sending. */
export function draftMessage(journal: Journal): UserMessage | undefined {
  return storedMessage(journal) ?? undoneMessage(journal);
}

export function storedMessage(journal: Journal): UserMessage | undefined {
  const stored = storedDraft(journal);
  return stored && (findOriginal(journal.repository, journal.id, stored) ?? { text: stored.text, attachments: [] });
}

/** An undone prompt is known only as it was recorded, without its secrets. */
export function undoneMessage(journal: Journal): UserMessage | undefined {
  const { objects } = journal.repository;
  const turn = undoneTurn(journal);
  if (!turn) return undefined;
  const { text, attachments } = givenBack(journal, turn);
  return {
    text,
    attachments: attachments.flatMap((file) => {
      const content = readAttachment(objects, turn, storageKey(file));
      return content ? [{ name: ownName(file), mime: file.mime, content }] : [];
    }),
  };
}

export function saveDraft(workspace: LockedWorkspace, session: string, message: UserMessage): Unsent {
  discardDraft(workspace, session);
  const draft = keepUnsent(workspace, session, message);
  sessionDraft.write(workspace, session, draft);
  return draft;
}
