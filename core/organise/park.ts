/** Keeping a prompt as a session's draft, to be sent later. */
import { UserError } from "../base/errors";
import { preview } from "../base/text";
import type { UserMessage } from "../model/messages";
import { writeSession } from "../record/open-session";
import { saveDraft } from "../store/draft";
import { currentSessionId, sessionDraft, type Unsent } from "../store/local";
import { discardDraft } from "../store/unsent";
import type { Workspace } from "../store/workspace";
import { createSession } from "./create";

export interface Parking {
  /** Without one, the worktree's current session, or a new one if it has none. */
  session?: string;
  isNew?: boolean;
  /** The session's draft may be overwritten. */
  replaces?: boolean;
}

/** What `send --park` and `send --discard` print with `--json`. The text is redacted. */
export interface DraftJson extends Pick<Unsent, "attachments"> {
  session: string;
  draft: string | null;
  /** The text of the draft that was removed. */
  discarded?: string;
}

export function parkPrompt(workspace: Workspace, message: UserMessage, parking: Parking): DraftJson {
  const { repository } = workspace;
  if (message.text.trim() === "")
    throw new UserError("invalid_input", "The prompt is empty.", "`mendcode send --discard` removes the draft.");
  const known = parking.isNew ? undefined : (parking.session ?? currentSessionId(repository));
  return writeSession(workspace, known ?? createSession(workspace).id, ({ id }, _, writer) => {
    const stored = sessionDraft.read(repository, id)?.text;
    if (stored && !parking.replaces)
      throw new UserError(
        "conflict",
        `Session ${id} has a draft already: "${preview(stored, 50)}". Nothing was parked.`,
        "Add --draft to replace its text, or --new to park this prompt in a session of its own.",
      );
    const draft = saveDraft(writer, id, message);
    sessionDraft.write(writer, id, { ...draft, isParked: true });
    return { session: id, draft: draft.text, attachments: draft.attachments };
  });
}

/** Returns the text that it had, redacted. An undone prompt is not stored, and so cannot be discarded. */
export function discardStoredDraft(workspace: Workspace, name: string | undefined): { session: string; text: string } {
  return writeSession(workspace, name, ({ id }, _, writer) => {
    const text = sessionDraft.read(writer.repository, id)?.text;
    if (text === undefined)
      throw new UserError(
        "not_found",
        `Session ${id} has no saved draft.`,
        "A prompt that `undo` gave back goes by itself, with a redo or the next turn.",
      );
    discardDraft(writer, id);
    return { session: id, text };
  });
}

/** For a parked draft that has entered the queue. One that was parked since `sent` was read stays. */
export function unparkSent(workspace: Workspace, session: string, sent: Partial<Unsent>): void {
  writeSession(workspace, session, (_, __, writer) => {
    if (Bun.deepEquals(sessionDraft.read(writer.repository, session), sent)) discardDraft(writer, session);
  });
}
