import { UserError } from "../base/errors";
import type { NotesJson } from "../query/attached";
import type { Workspace } from "../store/workspace";
import { changeSession, redacted } from "./change";

export const MAX_NOTES = 16_000;

/**
 * Replaces the notes, unless someone has written them since `draft.version`. Returns them as stored, with secrets
 * redacted.
 */
export function writeNotes(
  workspace: Workspace,
  name: string | undefined,
  draft: Omit<NotesJson, "session">,
): NotesJson {
  const { length } = Array.from(draft.text);
  if (length > MAX_NOTES)
    throw new UserError(
      "too_large",
      `Notes hold up to ${MAX_NOTES} characters, and these have ${length}.`,
      "Shorten them.",
    );
  let text = "";
  const { state } = changeSession(workspace, name, (journal, at) => {
    const version = journal.state.notes?.version ?? 0;
    if (version !== draft.version) {
      throw new UserError(
        "conflict",
        `The notes of session ${journal.id} are at version ${version}, not ${draft.version}. Nothing was written.`,
        `Read them again, work your change in, and write it naming version ${version}.`,
      );
    }
    text = redacted(journal, draft.text);
    return { type: "notes_written", at, text };
  });
  return { session: state.id, text, version: draft.version + 1 };
}
